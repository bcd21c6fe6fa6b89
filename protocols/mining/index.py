"""Compiled operations on many short rows, such as itemsets. Importing this loads numba."""

import numpy as np
from numpy.typing import NDArray

from protocols.mining.baskets import Rows
from protocols.mining.kernels import lookup


class Index:
    """Finds rows by their items, exactly. A row that is absent is -1."""

    def __init__(self, rows: Rows) -> None:
        table = np.full(2 << len(rows).bit_length(), lookup.EMPTY, np.int32)
        self._arrays = (table, rows.offsets, rows.items)
        self.has_repeats = lookup.enter(*self._arrays) > 0

    def find(self, wanted: Rows) -> NDArray[np.int32]:
        found = np.empty(len(wanted), np.int32)
        lookup.find(*self._arrays, wanted.offsets, wanted.items, found)
        return found

    def subsets(self) -> NDArray[np.int32]:
        """For each entry of the rows' `items`, the row that is its own row without it."""
        found = np.empty_like(self._arrays[2])
        lookup.find_subsets(*self._arrays, found)
        return found


def gathered(
    rows: Rows,
    chosen: NDArray[np.integer] | None = None,
    new_ids: NDArray[np.integer] | None = None,
) -> Rows:
    """`rows.take(chosen).renamed(new_ids)` in one pass, for ids that stay distinct."""
    chosen = np.arange(len(rows)) if chosen is None else chosen
    new_ids = np.arange(rows.id_limit) if new_ids is None else new_ids
    lengths = rows.lengths[chosen]
    items = np.empty(lengths.sum(), np.int32)
    lookup.gather(
        rows.offsets, rows.items, chosen.astype(np.int32), new_ids.astype(np.int32), items
    )
    return Rows.from_lengths(lengths, items)
