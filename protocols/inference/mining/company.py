"""The company that items keep, and how well a name's company fits a column's.

The sample gives each pair of names a *lift*: how much more often they meet than by chance. An
item's *degree* is how many partners it has in all. Sampled fakes bring partners too, but by chance
alone, so a pair's count in the upload is about

    lift × real degree × real degree / Σ real degrees + fake degree × fake degree / Σ fake degrees.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from protocols.inference.mining.view import Floats, Ints, pair_counts
from protocols.mining.baskets import Rows

TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Company:
    """Some items' counts, their pairs' counts, and the lengths of the baskets that they are in."""

    counts: Floats
    pairs: Floats
    degrees: Floats
    length: Floats
    """The mean log length of an item's baskets, less that of all items."""
    length_variance: Floats

    @classmethod
    def of(cls, rows: Rows, width: int, items: Ints) -> Company:
        counts = rows.supports(width)[items] + 0.01
        pairs = pair_counts(rows, width, items)
        logs = np.log(np.repeat(rows.lengths, rows.lengths))
        length = np.bincount(rows.items, logs - logs.mean(), width)[items] / counts
        return cls(counts, pairs, pairs.sum(1) + 0.1, length, (logs.var() + 0.001) / counts)


def by_chance(degrees: Floats) -> Floats:
    """Pair counts with these degrees and no preferences. No item is its own partner."""
    weights = degrees / np.sqrt(degrees.sum() + TINY)
    for _ in range(5):
        weights = np.sqrt(weights * degrees / (weights.sum() - weights + TINY))
    pairs = np.outer(weights, weights)
    np.fill_diagonal(pairs, 0)
    return pairs


def length_fit(ours: Company, theirs: Company, real_share: Floats) -> Floats:
    """Some items are bought alone, others in the week's shopping. Fakes water that down."""
    noise = ours.length_variance
    spread = max(0.001, np.average(ours.length**2 - noise, weights=(noise + 0.02) ** -2))
    trust = (spread / (spread + noise))[:, None]
    mean = trust * ours.length[:, None] * real_share
    variance = spread * (1 - trust) * real_share**2 + (0.2 * (1 - real_share)) ** 2 + 0.001
    return _log_normal(theirs.length - mean, variance + theirs.length_variance) - _log_normal(
        theirs.length, spread + theirs.length_variance
    )


def _log_normal(error: Floats, variance: Floats) -> Floats:
    return -(error**2 / variance + np.log(variance)) / 2


class RealDegrees:
    """Each column's real degree under sampled fakes, for each name that it might be."""

    def __init__(self, ours: Company, theirs: Company, low: Ints, high: Ints, scale: float) -> None:
        known = ours.counts[:, None] * scale
        doubt, room = (known + scale) * (1 + scale), ((high - low) / 3.5 + 0.3) ** 2
        count = np.clip(known, low, high)
        count += ((low + high) / 2 - count) * doubt / (doubt + room)
        self.count_share: Floats = (count + 0.1) / (high + 0.1)
        partners = ours.degrees.sum() / ours.counts.sum()
        real = self.count_share * ((ours.degrees + 10) / (ours.counts + 10 / partners))[:, None]
        share = real / (real + (1 - self.count_share) * partners)
        self.totals = theirs.degrees
        self.mean = self.latest = self.totals * share
        self.variance = self.totals**2 * (
            1 / (1 / doubt + 1 / room) / high**2
            + (0.2 * share * (1 - share)) ** 2
            + (1 - self.count_share) / high
        )

    def expected(self, chances: Floats) -> Floats:
        weights = chances + 0.01 / len(chances)
        degrees: Floats = (weights * self.latest).sum(0) / weights.sum(0)
        return np.clip(degrees, 0.005 * self.totals, self.totals)

    def refit(self, assumed: Floats, slope: Floats, curvature: Floats) -> Floats:
        """The gain from letting the degrees leave `assumed`, where the fit has this parabola."""
        step = self.mean - assumed
        pull = slope - curvature * step
        precision = curvature + 1 / self.variance
        self.latest = self.mean + pull / precision
        gain: Floats = slope * step - curvature * step**2 / 2 + pull**2 / precision / 2
        gain -= np.log(precision * self.variance) / 2
        return gain


class PairFit:
    """The log-likelihood of a column's pair counts under each name, given beliefs on the rest."""

    def __init__(
        self, ours: Company, theirs: Company, scale: float, degrees: RealDegrees | None
    ) -> None:
        self.theirs, self.scale, self.degrees = theirs, scale, degrees
        chance = by_chance(ours.degrees)
        # Lifts have a gamma prior, whose variance is what the sample shows beyond Poisson's.
        weights = (1 + 0.1 * chance) ** -2
        excess = (((ours.pairs - chance) ** 2 - ours.pairs) * weights).sum()
        self.firmness = 1 / max(0.005, excess / ((weights * chance**2).sum() + TINY))
        self.lift = (ours.pairs + self.firmness) / (chance + self.firmness)

    def __call__(self, chances: Floats) -> Floats:
        from scipy.special import logsumexp

        totals = self.theirs.degrees
        degrees = self.degrees.expected(chances) if self.degrees else totals
        real, fake = by_chance(degrees), by_chance(totals - degrees)
        variance = real + fake + real**2 / (self.firmness + real / self.scale) + TINY
        variance += (0.03 * real) ** 2 + (0.05 * fake) ** 2
        weights = real / variance
        excess = (self.lift - 1) @ chances
        fit: Floats = np.log(self.lift) @ chances @ (weights * (self.theirs.pairs - fake))
        fit -= excess @ (weights * real)
        if self.degrees:
            shift = degrees / degrees.sum() - (totals - degrees) / ((totals - degrees).sum() + TINY)
            pull = shift / variance
            np.fill_diagonal(pull, 0)
            slope = ((self.theirs.pairs - fake - real) * pull).sum(1) - excess @ (real * pull).T
            fit += self.degrees.refit(degrees, slope, (pull * shift).sum(1))
        # A column that the model misjudges would otherwise draw every name to itself.
        fit -= np.logaddexp(0, logsumexp(fit, 0) - np.log(len(fit)))
        return fit
