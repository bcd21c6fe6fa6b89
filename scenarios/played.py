"""What the referee holds after one simulation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sim import Cost, Event, Transfer, Wire, digest

if TYPE_CHECKING:
    from parties.attacker.loot import Loot
    from parties.cast import Member
    from parties.party import Record, Stop
    from protocols.inference.view import View
    from protocols.messages import Message
    from sim.kernel import Mark


class Wait(NamedTuple):
    """How long a turn took: on the network, and in everyone's CPU time outside set-up."""

    network_seconds: float
    cpu_seconds: float


@dataclass
class Played:
    members: Mapping[str, Member]
    records: Mapping[str, Record]
    loot: Mapping[str, Loot]
    """What each attacker handed in, by the attack's name."""
    crashed: list[str]
    trace: list[Event]
    costs: Mapping[str, Mapping[str, Cost]]
    """By actor and phase."""
    turns: Mapping[int, Mark]
    busy_seconds: float
    wire: Wire[Message]

    @cached_property
    def results(self) -> dict[str, Any]:
        """What each party that finished returned."""
        return {name: record.result for name, record in self.records.items() if record.finished}

    @cached_property
    def stops(self) -> list[Stop]:
        stops = [stop for record in self.records.values() for stop in record.stops]
        return sorted(stops, key=lambda stop: stop.time)

    @cached_property
    def digest(self) -> str:
        return digest(self.trace)

    @cached_property
    def network_seconds(self) -> float:
        """When the last frame arrived."""
        arrivals = (event.arrival for event in self.trace if isinstance(event, Transfer))
        return max(filter(None, arrivals), default=0.0)

    def wait(self, turn: int) -> Wait:
        start = self.turns[turn]
        later = [mark for number, mark in self.turns.items() if number > turn]
        time, cpu = later[0] if later else (self.network_seconds, self.busy_seconds)
        return Wait(max(time - start.time, 0.0), cpu - start.cpu_seconds)

    def shows(self, view: View, secret: bytes | Message) -> bool:
        """Whether the secret stands in any frame or decoded message of the view."""
        wanted = secret if isinstance(secret, bytes) else self.wire.encode(secret)
        return any(wanted in frame.data for frame in view.traffic) or any(
            wanted in self.wire.encode(seen.message) for seen in view.seen
        )
