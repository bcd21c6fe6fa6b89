"""Folds a long run into a few rows. A folded row stands where its first message was sent."""

from __future__ import annotations

import copy
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from parties.cast import role_of
from scenarios.report.steps import Step
from sim import SETUP

_UNFOLDED_ROWS = 30
MOST_ROWS = 120

_PARTY_NAME = re.compile(r"(?<=\w):[^\s:]+")


def folded(steps: Sequence[Step], crowded: bool) -> list[Step]:
    """`crowded` says that some lane stands for many parties."""
    if len(steps) <= _UNFOLDED_ROWS and not crowded:
        return list(steps)
    phases = _shared_phases(steps)
    rows = _merged(steps, phases, keeps_order=True)
    return rows if len(rows) <= MOST_ROWS else _merged(steps, phases, keeps_order=False)


def shortened(rows: Sequence[Step]) -> list[Step]:
    """The first rows, after room has been made for the detection and the attacker's moves."""
    urgency = {"detection": 0, "move": 1}
    places = sorted(range(len(rows)), key=lambda place: urgency.get(rows[place].kind, 2))
    return [rows[place] for place in sorted(places[:MOST_ROWS])]


def _merged(steps: Sequence[Step], phases: Sequence[str], keeps_order: bool) -> list[Step]:
    """With `keeps_order`, rows take no more steps once other lanes have begun another phase."""
    rows: list[Step] = []
    growing: dict[Hashable, Step] = {}
    for step, phase in zip(steps, phases, strict=True):
        label = _PARTY_NAME.sub("", step.label) if step.is_note else step.label
        key = step.kind, step.source, step.target, step.other, label, phase, step.fault
        if row := growing.get((key, step.watched)):
            row.count += 1
            row.size += step.size
            continue
        if keeps_order and not step.is_note and len(rows) <= MOST_ROWS:
            growing = {
                known: row
                for known, row in growing.items()
                if row.is_note or row.phase == phase or _link(row) == _link(step)
            }
        rows.append(row := copy.copy(step))
        row.phase, growing[key, step.watched] = phase, row
    return rows


def _link(step: Step) -> set[str]:
    assert step.first
    return {role_of(step.first.source), role_of(step.first.target)}


def _shared_phases(steps: Sequence[Step]) -> list[str]:
    """A party that only answers has one phase of its own, so it takes that of the request."""
    own = defaultdict(set)
    for step in steps:
        if step.first and not step.first.forger and step.phase != SETUP:
            own[role_of(step.first.source)].add(step.phase)
    latest: dict[tuple[str, str], str] = {}
    phases: list[str] = []
    for step in steps:
        phase = phases[-1] if phases else step.phase
        if frame := step.first:
            asked = latest.get((frame.target, frame.source), SETUP)
            answers = len(own[role_of(frame.source)]) == 1 < len(own[role_of(frame.target)])
            if frame.forger:
                phase = latest.get((frame.source, frame.target), asked)
            else:
                phase = asked if answers and SETUP not in (asked, step.phase) else step.phase
                latest[frame.source, frame.target] = phase
        phases.append(phase)
    return phases
