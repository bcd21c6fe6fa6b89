"""The `differencing` method: a user asks about an item before and after another's update.

A prediction with no neighbours is the item's mean, S/n. Few whole numbers S, n and r fit two
means at once, so the pair gives away the rating r that came, changed or went.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from protocols.bench import Randomness
from protocols.inference.recommendation.scoring import Cell, Guess
from protocols.inference.view import View
from protocols.recommendation.layout import Layout
from protocols.recommendation.messages import Announcement, OwnPredictions

_FLOAT_ERROR = 1e-9


class _Mean(NamedTuple):
    """The mean, in steps, lies between these."""

    low: float
    high: float

    @classmethod
    def behind(cls, rating: float, layout: Layout) -> _Mean:
        """A prediction that ends at the announced precision may have been rounded down to it."""
        scale, unit = layout.terms.scale, 2.0**-layout.precision.rating_places
        steps = (rating - scale.low) / scale.step
        rounded = abs(math.remainder(steps, unit)) < _FLOAT_ERROR
        return cls(steps - _FLOAT_ERROR, steps + (unit if rounded else 2 * _FLOAT_ERROR))

    def totals(self, raters: int, top: int) -> range:
        """The sums of this many ratings that have this mean."""
        if not raters:
            return range(self.low <= top / 2 < self.high)
        return range(math.ceil(self.low * raters), math.ceil(self.high * raters))


def difference(view: View, background: None, random: Randomness) -> Guess:
    announcements = view.messages(Announcement)
    if not announcements:
        return {}
    layout = Layout.of(announcements[0])
    guess: dict[Cell, int] = {}
    last: dict[str, tuple[_Mean, dict[str, int]]] = {}
    for answer in view.messages(OwnPredictions):
        for item, rating in zip(answer.items, answer.ratings, strict=True):
            after = _Mean.behind(rating, layout)
            before, covered = last.get(item, (after, answer.covers))
            last[item] = after, answer.covers
            if before == after:
                continue
            for user, version in answer.covers.items():
                old = covered.get(user, 0)
                if version > old and f"user:{user}" not in view.insiders:
                    votes = _votes(before, after, len(covered), layout.top, is_new=not old)
                    if votes:
                        went, steps = max(votes, key=votes.__getitem__)
                        guess[Cell(user, old if went else version, item)] = steps
    return guess


def _votes(
    before: _Mean, after: _Mean, users: int, top: int, is_new: bool
) -> dict[tuple[bool, int], float]:
    """How likely each (whether it was withdrawn, rating) is. Ratings tend to lie near the mean."""
    near = [math.exp(-(((steps - before.low) / top * 3) ** 2) / 2) for steps in range(top + 1)]
    total = sum(near)
    votes: defaultdict[tuple[bool, int], float] = defaultdict(float)
    for raters, more, gain in _explanations(before, after, users, top):
        # With more raters, any one sum is less likely.
        weight = 1 / (raters + 1)
        if more == 1 and 0 <= gain <= top:
            votes[False, gain] += weight * near[gain]
        elif more == -1 and 0 <= -gain <= top and not is_new:
            votes[True, -gain] += weight * near[-gain]
        elif more == 0 and not is_new:
            for steps in range(max(gain, 0), min(top + gain, top) + 1):
                votes[False, steps] += weight * near[steps] * near[steps - gain] / total
    return votes


def _explanations(
    before: _Mean, after: _Mean, users: int, top: int
) -> Iterator[tuple[int, int, int]]:
    """Each (raters before, change in raters, change in their sum) that fits both means."""
    for raters in range(users + 1):
        for total in before.totals(raters, top):
            for more in (1, 0, -1) if raters else (1,):
                for new_total in after.totals(raters + more, top):
                    yield raters, more, new_total - total
