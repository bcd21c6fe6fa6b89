"""Compiles a function where it is defined, or loads it from numba's cache."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Words = NDArray[np.uint64]

LOW = 2**32 - 1
"""`array[index & LOW]` spares numba its test for a negative index, which counts in hot loops."""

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
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(F, numba.njit(**options)(function))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(function, [address, for_reading, keep_close, as_data])

    return numba.void(array, numba.int64), generate


prefetch = cast(Callable[[Ints, int], None], intrinsic(_prefetch))
"""Asks the processor for array[index] ahead of its use. Any index is safe."""
