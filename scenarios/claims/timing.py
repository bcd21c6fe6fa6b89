"""Times that can be compared on a busy machine."""

from __future__ import annotations

import gc
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

Key = TypeVar("Key")

MARGIN = 1.25
"""A time counts as shorter only by this factor or more."""

_ROUNDS = 9
_ROUND_SECONDS = 0.01


def best_seconds(calls: Mapping[Key, Callable[[], object]]) -> dict[Key, float]:
    """Each call's least CPU time. They take turns, after a first round that is not timed."""
    for call in calls.values():
        call()
    best = dict.fromkeys(calls, math.inf)
    for _ in range(_ROUNDS):
        for key, call in calls.items():
            started, count = time.thread_time(), 0
            while (spent := time.thread_time() - started) < _ROUND_SECONDS:
                call()
                count += 1
            best[key] = min(best[key], spent / count)
    return best


@contextmanager
def undisturbed() -> Iterator[None]:
    """A full garbage collection would charge this whole process's heap to one short stage."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def faster(seconds: float, rival: float) -> bool:
    return seconds * MARGIN <= rival
