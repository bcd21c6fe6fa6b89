"""What an attacker hands in to the referee."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from protocols.inference.view import View


class Slot(NamedTuple):
    """A frame that a scripted attacker held, and what could have been done with it."""

    sender: str
    receiver: str
    nth: int
    size: int
    label: str | None
    """The message's type, if it could be read."""
    fields: tuple[str, ...]
    unsealed: bool


@dataclass
class Loot:
    view: View
    guess: Any = None
    error: Exception | None = None
    """What its guessing method raised. That must not take down the run that it watched."""
    decoded: set[bytes] = field(default_factory=set)
    """Hashes of the messages that it read."""
    fingerprints: set[str] = field(default_factory=set)
    """Of the session keys that it holds."""
    changes: int = 0
    """Messages in whose place it sent something else."""
    slots: list[Slot] = field(default_factory=list)
