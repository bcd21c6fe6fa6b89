"""Ratings, their scale, and the catalogue of items."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import msgspec
import numpy as np
from numpy.typing import NDArray

from protocols.decimals import as_typed


class Scale(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The ratings that can be given. Inside, a rating is its number of steps above `low`."""

    low: float = 1
    high: float = 5
    step: float = 1

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.low, self.high, self.step))):
            raise ValueError("low, high and step must be finite")
        if self.step <= 0 or self.high <= self.low:
            raise ValueError("a scale needs low < high and step > 0")
        if self._steps_to(self.high).denominator != 1:
            raise ValueError("high must be a whole number of steps above low")

    @property
    def top(self) -> int:
        """The highest rating, in steps."""
        return int(self._steps_to(self.high))

    def to_steps(self, rating: float) -> int | None:
        """None for a rating that is off the scale or between steps."""
        if not self.low <= rating <= self.high:
            return None
        steps = self._steps_to(rating)
        return int(steps) if steps.denominator == 1 else None

    def to_rating(self, steps: float) -> float:
        return float(as_typed(self.low) + Fraction(steps) * as_typed(self.step))

    def _steps_to(self, rating: float) -> Fraction:
        return (as_typed(rating) - as_typed(self.low)) / as_typed(self.step)


@dataclass(frozen=True, eq=False)
class Ratings:
    """`users[user[i]]` rated `items[item[i]]` at `steps[i]`. No pair stands twice.

    `users` and `items` are sorted as text, so the order of a file's rows changes nothing.
    """

    users: tuple[str, ...]
    items: tuple[str, ...]
    user: NDArray[np.int32]
    item: NDArray[np.int32]
    steps: NDArray[np.int32]
    scale: Scale

    def __len__(self) -> int:
        return len(self.steps)


@dataclass(frozen=True)
class Catalogue:
    """Items, sorted by id as text, with what they are and what they do."""

    ids: tuple[str, ...]
    descriptions: tuple[str, ...]
    functionalities: tuple[tuple[str, ...], ...]
