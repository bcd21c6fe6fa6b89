"""Turns texts into numbers, so that the rest of the reading is work on arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int32]


class Coder:
    """Equal texts get one code, and the empty text gets 0."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self._unshared: list[str] = []
        self._sizes: list[Codes] = []
        self._unshared_count = 0

    def __call__(self, texts: Iterable[str]) -> Codes:
        return np.fromiter(map(self._codes.__getitem__, texts), np.int32)

    def unshared(self, texts: Iterable[str]) -> Codes:
        """A new code for each text: millions of timestamps would slow every look-up down."""
        trimmed = list(map(str.strip, texts))
        sizes = np.fromiter(map(len, trimmed), np.int32, len(trimmed))
        filled = sizes > 0
        # Until the number of shared texts is known, these count down from -1.
        codes = -(self._unshared_count + np.cumsum(filled)) * filled
        self._unshared.append("".join(trimmed))
        self._sizes.append(sizes[filled])
        self._unshared_count += len(self._sizes[-1])
        return np.asarray(codes, np.int32)

    def finish(self, codes: Codes) -> tuple[Sequence[str], Codes]:
        """The texts without the spaces around them, and the codes to match."""
        texts = list(self._codes)
        trimmed = list(map(str.strip, texts))
        if trimmed == texts and not self._unshared_count:
            return texts, codes
        again = Coder()
        shared = again(trimmed)
        texts = list(again._codes)
        after = len(texts) + np.arange(self._unshared_count, dtype=np.int32)
        codes = np.concatenate([shared, after[::-1]])[codes]
        if not self._unshared_count:
            return texts, codes
        return _Texts(texts, "".join(self._unshared), np.concatenate([[0], *self._sizes])), codes


class _Texts(Sequence[str]):
    """The shared texts, then the others, which are cut from one string when asked for."""

    def __init__(self, shared: list[str], joined: str, sizes: NDArray[np.int64]) -> None:
        self._shared, self._joined, self._starts = shared, joined, np.cumsum(sizes)

    def __len__(self) -> int:
        return len(self._shared) + len(self._starts) - 1

    def __getitem__(self, code: Any) -> Any:
        place = code - len(self._shared)
        if place < 0:
            return self._shared[code]
        return self._joined[self._starts[place] : self._starts[place + 1]]
