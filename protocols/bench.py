"""What protocol logic is handed in place of global state."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from protocols.messages import Message


class Randomness(Protocol):
    """A seeded cryptographic stream, such as `sim.Stream`. It can be sent to a worker."""

    def fork(self, *labels: str | int) -> Randomness: ...
    def split(self) -> Randomness: ...
    def read(self, size: int) -> bytes: ...
    def bits(self, count: int) -> int: ...
    def below(self, limit: int) -> int: ...
    def uniform(self) -> float: ...
    def permutation(self, size: int) -> NDArray[np.intp]: ...
    def numpy(self) -> np.random.Generator: ...


def _map_here(function: Callable[[Any], Any], items: Sequence[Any], seconds: float) -> list[Any]:
    return [function(item) for item in items]


def _ignore(_: object) -> None:
    pass


@dataclass
class Bench:
    """One party's means of work. `Bench(stream)` alone works serially and reports to nobody."""

    random: Randomness
    operations: Counter[str] = field(default_factory=Counter)
    """Cryptographic operations done, by name."""
    map: Callable[[Callable[[Any], Any], Sequence[Any], float], list[Any]] = _map_here
    """`map(function, items, seconds)` keeps order. `seconds`, a rough cost of the whole batch,
    decides whether other processes are worth using, so function and items must pickle."""
    threads: int = 1
    """How many threads code that releases the GIL may use."""
    phase: Callable[[str], None] = _ignore
    """Names the phase to which the costs that follow are charged."""
    note: Callable[[Message], None] = _ignore
    """Adds a key or a decrypted value to the party's view, which an insider gets."""


class _SetupClock:
    """CPU time that this process spent on work it caches: building tables, compiling."""

    seconds = 0.0


def setup_seconds() -> float:
    return _SetupClock.seconds


@contextmanager
def charged_as_setup() -> Iterator[None]:
    started, before = time.process_time(), _SetupClock.seconds
    try:
        yield
    finally:
        _SetupClock.seconds = before + time.process_time() - started
