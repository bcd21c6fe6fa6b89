"""The `co-occurrence` method: an item keeps the same company in the sample and in the upload."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from protocols.bench import Randomness
from protocols.inference.mining.background import Background
from protocols.inference.mining.company import Company, PairFit, RealDegrees, length_fit
from protocols.inference.mining.counting import Shortlist
from protocols.inference.mining.matching import settle
from protocols.inference.mining.nested import stripped
from protocols.inference.mining.view import Floats, Ints, View
from protocols.mining.baskets import Rows

LEADERS = 300
ROUNDS = 15


def co_occurrence(
    uploads: Sequence[Rows], background: Background, random: Randomness
) -> dict[int, str]:
    view, real = stripped(View.of(uploads, random), background.facts)
    rows, sample = Rows.joined(view.batches), background.sample
    if not len(rows.items) or not len(sample.items):
        return {}
    real = real.total()
    low, high = real.ranges[-1].low[0], real.ranges[-1].high[0]
    counts = sample.supports(len(background.names))
    is_sampled = background.facts.fakes == "sampled"
    scale = len(rows) / len(sample)
    if is_sampled:
        scale = _scale_by_levels(counts, high, background.facts.k or 1)

    def error(known: Floats) -> Floats:
        return np.sqrt((1 + scale) / (known + scale) + background.noise**2)

    shortlist = Shortlist.of(counts[None] * scale, error, real, LEADERS)
    columns = shortlist.columns
    ours = Company.of(sample, len(counts), shortlist.names)
    theirs = Company.of(rows, len(view.ciphers), columns)
    degrees = RealDegrees(ours, theirs, low[columns], high[columns], scale) if is_sampled else None
    fit = shortlist.fit + length_fit(ours, theirs, degrees.count_share if degrees else np.ones(1))
    chances = settle(fit, PairFit(ours, theirs, scale, degrees), ROUNDS)
    return view.guess(shortlist.matching(chances), background.names)


def _scale_by_levels(counts: Ints, levels: Ints, k: int) -> float:
    """The owner's baskets for each of the sample's. The first item of a group is not padded."""
    counts, levels = np.sort(counts)[::-1], np.sort(levels)[::-1]
    ranks = np.arange(0, min(len(levels) // 2 + 1, 30 * k), k)
    ours = counts[ranks * min(len(counts), len(levels)) // len(levels)]
    return float(np.median(levels[ranks] / np.maximum(ours, 1)))
