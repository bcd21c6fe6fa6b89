"""A padding's working, step by step, as the paper sets it out."""

import numpy as np

from protocols.mining.baskets import Baskets
from protocols.mining.padding import NoiseTable, Padding
from protocols.table import Table

MOST_ITEMS = 30
MOST_DISTINCT_FAKES = 100


def padding_tables(baskets: Baskets, padding: Padding) -> list[Table]:
    """For the baskets that the scheme was given. Empty if they are too many to read."""
    if len(baskets.names) > MOST_ITEMS:
        return []
    tables = [] if padding.noise_table is None else _noise_tables(baskets, padding.noise_table)
    if len(padding.fakes):
        tables += [*_fake_table(baskets, padding), _matrix_table(baskets, padding)]
    return tables


def _noise_tables(baskets: Baskets, table: NoiseTable) -> list[Table]:
    names, supports, weights = baskets.names, baskets.supports.tolist(), table.weights.tolist()
    weighted = (baskets.supports + table.weights).tolist()
    groups, noise = table.groups.tolist(), table.noise.tolist()
    order = sorted(range(len(names)), key=lambda item: (-weighted[item], names[item]))
    return [
        Table(
            "Weighted support",
            ["Item", "Support", "Weight", "Weighted support"],
            [[names[item], supports[item], weights[item], weighted[item]] for item in order],
        ),
        Table(
            "Noise",
            ["Group", "Item", "Weighted support", "Noise", "Uploaded count"],
            [
                [groups[i] + 1, names[i], weighted[i], noise[i], supports[i] + noise[i]]
                for i in sorted(order, key=groups.__getitem__)
            ],
        ),
    ]


def _fake_table(baskets: Baskets, padding: Padding) -> list[Table]:
    fakes = padding.fakes
    masks = np.bincount(fakes.row_of_item, 2.0**fakes.items, len(fakes))
    _, firsts, copies = np.unique(masks, return_index=True, return_counts=True)
    if len(firsts) > MOST_DISTINCT_FAKES:
        return []
    named = Baskets(fakes.take(firsts), baskets.names).to_names()
    rows = sorted(zip((", ".join(sorted(fake)) for fake in named), copies.tolist(), strict=True))
    return [Table("Fake baskets", ["Items", "Copies"], [[items, count] for items, count in rows])]


def _matrix_table(baskets: Baskets, padding: Padding) -> Table:
    fakes, names = padding.fakes, baskets.names
    holds = np.zeros((len(names), len(fakes)), bool)
    holds[fakes.items, fakes.row_of_item] = True
    items = sorted(np.flatnonzero(fakes.supports()).tolist(), key=names.__getitem__)
    return Table(
        "Fake baskets that hold both items",
        ["Item", *(names[item] for item in items)],
        [[names[i], *(int(np.count_nonzero(holds[i] & holds[j])) for j in items)] for i in items],
    )
