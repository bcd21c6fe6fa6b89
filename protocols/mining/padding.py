"""What a scheme is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from protocols.bench import Randomness
from protocols.mining.baskets import Baskets, Rows
from protocols.mining.synopses import KeptFakes, Synopsis


@dataclass(frozen=True, eq=False)
class LaterBatch(Baskets):
    """Baskets that follow others. `names` has every item so far, so a support may be 0."""

    classes: NDArray[np.intp] | None
    """Items of one class have had equal counts in every upload. They stay hidden only if groups
    lie within classes. None where the scheme promised nothing, or has broken its promise."""


@dataclass(frozen=True, eq=False)
class NoiseTable:
    """How a scheme of the RobFrugal family came to each item's noise."""

    weights: NDArray[np.int64]
    groups: NDArray[np.intp]
    noise: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Padding:
    fakes: Rows
    """In the item ids of the baskets that the scheme was given."""
    synopsis: Synopsis
    k: int | None = None
    """The promise: each item has the same count as k − 1 others."""
    names_in_clear: bool = False
    noise_table: NoiseTable | None = None

    @classmethod
    def of(cls, fakes: Rows | Sequence[Sequence[int]], k: int | None = None) -> Padding:
        """Keeps the fakes themselves as the synopsis."""
        rows = fakes if isinstance(fakes, Rows) else Rows.from_lists(fakes)
        return cls(rows, KeptFakes(rows), k)


Scheme = Callable[[Baskets, Randomness], Padding]
"""A scheme whose options are bound."""
