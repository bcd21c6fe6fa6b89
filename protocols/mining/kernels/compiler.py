"""Compiles a function where it is defined, or loads it from numba's cache."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Words = NDArray[np.uint64]

# Kernels allocate nothing, so they run without numba's runtime and its atomic reference counts.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """A function that Python calls. Its annotations are its one signature."""
    types = {
        int: numba.int64,
        Ints: numba.int32[::1],
        Longs: numba.int64[::1],
        Words: numba.uint64[::1],
    }
    hints = function.__annotations__
    signature = tuple(types[hint] for name, hint in hints.items() if name != "return")
    return cast(F, numba.njit(signature, cache=True, **_OPTIONS)(function))


def step(function: F) -> F:
    """A function that only kernels of its own file call: the cache notices no other file."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(F, numba.njit(**options)(function))
