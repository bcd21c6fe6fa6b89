"""The guessing methods, by the names that scenarios use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from protocols.bench import Randomness
from protocols.inference.mining.background import Background, Part
from protocols.inference.mining.cooccurrence import co_occurrence
from protocols.inference.mining.counting import sift, strip, supports
from protocols.inference.mining.itemsets import itemsets
from protocols.inference.mining.known_baskets import known_baskets
from protocols.mining.baskets import Rows

Guess = Callable[[Sequence[Rows], Background, Randomness], dict[int, str]]
"""From the uploads that were seen, at least one, to a name for each of some cipher ids."""


@dataclass(frozen=True)
class Method:
    guess: Guess
    knows: tuple[Part, ...] = ()
    """The parts of its background that are filled in."""


METHODS: dict[str, Method] = {
    "supports": Method(supports, ("supports",)),
    "itemsets": Method(itemsets, ("supports", "itemsets")),
    "strip": Method(strip, ("supports",)),
    "sift": Method(sift, ("supports",)),
    "known-baskets": Method(known_baskets, ("supports", "baskets")),
    "co-occurrence": Method(co_occurrence, ("sample",)),
}
