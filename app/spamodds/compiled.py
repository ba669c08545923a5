"""The one place that says how kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from spamodds.kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Other threads run while it does."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = KernelCache(function)
    return cast(_Function, dispatcher)


def step(function: _Function, **options: Any) -> _Function:
    """Compile a named step of a kernel. It is inlined, and may not allocate.

    Without Numba's reference counting, passing arrays to a step costs nothing.
    """
    # Only kernels call a step, and a wrapper for Python would take as long to compile as the step itself.
    bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    dispatcher = numba.njit(error_model="numpy", forceinline=True, **bare, **options)(function)
    # Numba would compile it again for each constant that it is passed. Inlining folds those anyway.
    for_types = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: for_types(
        tuple(map(numba.types.unliteral, types)), named
    )
    return cast(_Function, dispatcher)


def summing_step(function: _Function) -> _Function:
    """A step whose floats may be added in any order, and so several at once."""
    return step(function, fastmath={"reassoc"})


@step
def whole_strides(count: np.uint64, stride: np.uint64 | int) -> np.uint64:
    """`count`, rounded up. A loop over whole strides has no remainder to mispredict."""
    size = np.uint64(stride)
    return (count + size - np.uint64(1)) // size * size


def _prefetch(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(table)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = cgutils.pointer_add(builder, array.data, offset, cgutils.voidptr_t)
        # To be read, kept in every cache, and data rather than code.
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]
        shape = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0"), [address, *hints]
        )
        return context.get_dummy_value()

    return numba.void(table, numba.uint64), emit


prefetch = numba.extending.intrinsic(_prefetch)
"""Start to fetch `table[row]`, and do not wait for it."""
_AHEAD = np.uint64(192)


@step
def look_ahead(table: NDArray[Any], rows: NDArray[np.uint32], entry: int) -> None:
    """Start to fetch a row that a loop over `table[rows[entry]]` will soon want. Most are in no cache."""
    prefetch(table, rows[min(np.uint64(entry) + _AHEAD, np.uint64(len(rows) - 1))])
