"""Splits lines of short cells, such as item numbers, without making a string of each cell."""

import numpy as np
from numpy.typing import NDArray

from protocols.mining.baskets import Rows
from scenarios.data.coder import Coder

_SLOT_BITS = 18
_FIBONACCI = np.uint64(0x9E3779B97F4A7C15)
_MASKS = np.array([256**size - 1 for size in range(9)], np.uint64)
_NEWLINE, _SPACE = b"\n "


class ShortCells:
    """A cell of up to eight bytes is one 64-bit word, and a cache maps words to codes."""

    def __init__(self, coder: Coder, separator: str, key_columns: int | None) -> None:
        """Past the first `key_columns`, some cells may be long: those are mostly times."""
        self._key_columns = key_columns
        self._coder = coder
        self._separator = separator
        # An unused slot says that the empty cell has code 0, which is true.
        self._words = np.zeros(2**_SLOT_BITS, np.uint64)
        self._codes = np.zeros(2**_SLOT_BITS, np.int32)

    def split(self, lines: str) -> Rows | None:
        """None if these lines are not all of short ASCII cells."""
        if len(self._separator) > 1 or not (lines.isascii() and self._separator.isascii()):
            return None
        padded = lines.encode() + bytes(8)
        chars = np.frombuffer(padded, np.uint8, len(lines))
        spaced = self._separator == " "
        ends = np.flatnonzero(
            chars <= _SPACE if spaced else (chars == ord(self._separator)) | (chars == _NEWLINE)
        )
        starts = np.concatenate([[0], ends[:-1] + 1])
        sizes, marks = ends - starts, chars[ends]
        line_ends = np.flatnonzero(marks == _NEWLINE) + 1
        if spaced:
            if (marks == _SPACE).sum() + len(line_ends) < len(ends):
                return None
            line_ends -= np.searchsorted(np.flatnonzero(sizes == 0), line_ends)
            starts, sizes = starts[sizes > 0], sizes[sizes > 0]
        offsets = np.concatenate([[0], line_ends])
        long = np.flatnonzero(sizes > 8)
        if len(long) and not self._are_extras(long, offsets):
            return None
        spans = map(slice, starts[long].tolist(), (starts[long] + sizes[long]).tolist())
        sizes[long] = 0
        # A word starts at every byte of this view.
        words = np.ndarray(len(lines), "<u8", padded, strides=(1,))[starts] & _MASKS[sizes]
        codes = self._coded(words)
        codes[long] = self._coder.unshared(map(lines.__getitem__, spans))
        return Rows(offsets, codes)

    def _are_extras(self, cells: NDArray[np.int64], offsets: NDArray[np.int64]) -> bool:
        if self._key_columns is None or len(cells) > 2 * len(offsets):
            return False
        columns = cells - offsets[np.searchsorted(offsets, cells, side="right") - 1]
        return bool(columns.min() >= self._key_columns)

    def _coded(self, words: NDArray[np.uint64]) -> NDArray[np.int32]:
        slots = (words * _FIBONACCI >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        codes, missed = self._codes[slots], np.flatnonzero(self._words[slots] != words)
        texts = words[missed].astype("<u8").view("S8").tolist()
        codes[missed] = self._coder(map(bytes.decode, texts))
        # Words that share a slot take turns in it, so the slot's code follows its word.
        self._words[slots[missed]] = words[missed]
        settled = missed[self._words[slots[missed]] == words[missed]]
        self._codes[slots[settled]] = codes[settled]
        return codes
