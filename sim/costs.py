"""What an actor spends, by phase. CPU time never enters virtual time or the digest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec

SETUP = "set-up"


class Cost(msgspec.Struct):
    messages: int = 0
    bytes: int = 0
    """Bytes sent."""
    rounds: int = 0
    """Times that it waited for a reply. Replies that travel side by side count once."""
    cpu_seconds: float = 0.0
    operations: dict[str, int] = {}

    @classmethod
    def total(cls, costs: Iterable[Cost]) -> Cost:
        total = cls()
        operations: Counter[str] = Counter()
        for cost in costs:
            total.messages += cost.messages
            total.bytes += cost.bytes
            total.rounds += cost.rounds
            total.cpu_seconds += cost.cpu_seconds
            operations.update(cost.operations)
        total.operations = dict(operations)
        return total


class Meter:
    def __init__(self) -> None:
        self.phases: defaultdict[str, Cost] = defaultdict(Cost)
        self.phase = SETUP
        self.cost = self.phases[SETUP]
        self.operations: Counter[str] = Counter()
        """Counted by the actor, and moved to the phase when that ends."""

    def enter(self, phase: str) -> None:
        if self.operations:
            self.cost.operations = dict(self.operations + Counter(self.cost.operations))
            self.operations.clear()
        self.phase, self.cost = phase, self.phases[phase]

    def charge(self, seconds: float, of_which_setup: float) -> None:
        self.cost.cpu_seconds += max(seconds - of_which_setup, 0.0)
        if of_which_setup:
            self.phases[SETUP].cpu_seconds += of_which_setup
