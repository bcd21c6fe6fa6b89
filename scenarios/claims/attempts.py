"""How attacks came out, as the rules on security read it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from scenarios.result import Run
from scenarios.summary import by_cell, overall_outcome


class Attempt(NamedTuple):
    succeeded: bool
    score: float


Attempts = Mapping[str, Attempt]
"""By the attack's name."""


def attempts_in(runs: Iterable[Run]) -> Attempts:
    """Of the runs of one combination."""
    found = {}
    for (_, name), trials in by_cell(runs).items():
        if name:
            best = max(run.attack.score or 0 for run in trials if run.attack)
            found[name] = Attempt(overall_outcome(trials) == "succeeded", best)
    return found


def broken(attempts: Iterable[Attempt]) -> bool:
    return any(attempt.succeeded for attempt in attempts)


def scores(attempts: Attempts) -> str:
    return ", ".join(f"{name} {attempt.score:.0%}" for name, attempt in attempts.items())
