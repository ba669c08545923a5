"""The one place that says how kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from spamodds.kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Other threads run while it does."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = KernelCache(function)
    return cast(_Function, dispatcher)


def step(function: _Function) -> _Function:
    """Compile a named step of a kernel. It is inlined, and may not allocate.

    Without Numba's reference counting, passing arrays to a step costs nothing.
    """
    # Only kernels call a step, and a wrapper for Python would take as long to compile as the step itself.
    bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False, **bare)(function))
