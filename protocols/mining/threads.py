"""Spreads calls of compiled code, which releases the GIL, over threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]
"""Like `map`, in order."""

MOST_THREADS = 8
"""Each thread reserves room for a whole answer, and the serial part leaves little for more."""


@contextmanager
def spread_over(threads: int) -> Iterator[Spread]:
    if threads <= 1:
        yield lambda function, tasks: [function(task) for task in tasks]
        return
    with ThreadPoolExecutor(min(threads, MOST_THREADS)) as pool:
        yield lambda function, tasks: list(pool.map(function, tasks))
