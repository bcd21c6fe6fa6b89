"""Fake baskets in which item i occurs exactly `noise[i]` times."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from protocols import limits
from protocols.bench import Randomness
from protocols.errors import Refused
from protocols.mining.baskets import Rows

LONGEST_BLOCK = 8
"""A repeated fake of length L makes 2^L frequent itemsets."""

HEAVY_SHARE = 1 / 32
"""An item that is in more of the sampled fakes than this would often land in one twice."""


def check_fake_items(count: int) -> None:
    if count > limits.FAKE_ITEMS:
        raise Refused(
            f"the fake baskets would hold {count:,} items, past the limit of "
            f"{limits.FAKE_ITEMS:,}: lower k, change threshold or weights, or set robust = false"
        )


def block_length(baskets: Rows) -> int:
    """The mean basket length, rounded half up and capped."""
    mean = len(baskets.items) / max(len(baskets), 1)
    return min(max(int(mean + 0.5), 1), LONGEST_BLOCK)


def falling_order(values: NDArray[np.integer], shuffled: NDArray[np.intp]) -> NDArray[np.intp]:
    """Ties keep a shuffled order, since the order of ids tells of the file."""
    return shuffled[np.argsort(-values[shuffled], kind="stable")]


def noise_blocks(noise: NDArray[np.int64], length: int, random: Randomness) -> Rows:
    """The items that need noise, by falling noise, cut into blocks of this length."""
    order = falling_order(noise, random.permutation(len(noise)))[: np.count_nonzero(noise)]
    return Rows.from_pairs(np.arange(len(order)) // length, order, -(-len(order) // length))


def nested_fakes(blocks: Rows, noise: NDArray[np.int64]) -> Rows:
    """A block's j-th fake holds those of its items whose noise is at least j."""
    needed = noise[blocks.items]
    chains = -blocks.smallest(-needed)
    firsts = (np.cumsum(chains) - chains)[blocks.row_of_item]
    fakes = np.repeat(firsts - (np.cumsum(needed) - needed), needed)
    fakes += np.arange(len(fakes))
    return Rows.from_pairs(fakes, np.repeat(blocks.items, needed), int(chains.sum()))


def sampled_fakes(
    noise: NDArray[np.int64], histogram: NDArray[np.integer], random: np.random.Generator
) -> Rows:
    """Lengths follow the histogram, or are shorter if one item needs more fakes than that gives."""
    if not noise.any():
        return Rows.from_lists([])
    room = _draw_lengths(histogram, int(noise.sum()), int(noise.max()), random)
    size = len(room)
    order = falling_order(noise, random.permutation(len(noise)))
    heavy, light = np.split(order, [np.count_nonzero(noise > HEAVY_SHARE * size)])
    fakes = []
    for item in heavy:
        # The smallest of these keys are a sample without replacement, weighted by the room left.
        keys = random.standard_exponential(size) / (room + 1e-9)
        chosen = np.sort(np.argpartition(keys, noise[item] - 1)[: noise[item]])
        room[chosen] = np.maximum(room[chosen] - 1, 0)
        fakes.append(chosen.astype(np.int32))
    scattered = _scatter(np.repeat(light.astype(np.int32), noise[light]), room, random)
    placed = Rows.from_pairs(
        np.concatenate([*fakes, (scattered % size).astype(np.int32)]),
        np.concatenate([np.repeat(heavy, noise[heavy]), scattered // size], dtype=np.int32),
        size,
    )
    return Rows(np.unique(placed.offsets), placed.items)


def _draw_lengths(
    histogram: NDArray[np.integer], total: int, fewest: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """At least `fewest` lengths, and just enough to hold `total` items."""
    shares = histogram[1:] / histogram[1:].sum() if histogram[1:].any() else np.ones(1)
    lengths = np.zeros(0, np.int64)
    while lengths.sum() < total:
        more = random.choice(len(shares), max(fewest, len(lengths)), p=shares) + 1
        lengths = np.concatenate([lengths, more])
    return lengths[: max(fewest, int(np.searchsorted(np.cumsum(lengths), total)) + 1)]


def _scatter(
    items: NDArray[np.int32], room: NDArray[np.int64], random: np.random.Generator
) -> NDArray[np.int64]:
    """Distinct cells, item × fakes + fake. An item that lands twice in one fake is thrown again."""
    size = len(room)
    places = random.permutation(np.repeat(np.arange(size, dtype=np.int32), room))
    cells: NDArray[np.int64] = items * np.int64(size) + places[: len(items)]
    cells.sort()
    while len(repeats := np.flatnonzero(cells[1:] == cells[:-1])):
        cells[repeats] = cells[repeats] // size * size + random.integers(size, size=len(repeats))
        cells.sort(kind="stable")
    return cells
