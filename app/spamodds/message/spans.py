"""Steps that the kernels share for reading a span of bytes."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from spamodds.compiled import step

_UPPER_A, _UPPER_Z, _LOWER_A, _ZERO, _NINE, _LOWER_F = b"AZa09f"


def _call_memchr(_: Any, data: Any, byte: Any, start: Any, end: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        buffer, byte, start, end = arguments
        base = context.make_array(data)(context, builder, buffer).data
        shape = ir.FunctionType(base.type, [base.type, byte.type, end.type])
        memchr = cgutils.get_or_insert_function(builder.module, shape, "memchr")
        found = builder.call(memchr, [builder.gep(base, [start]), byte, builder.sub(end, start)])
        place = builder.sub(builder.ptrtoint(found, end.type), builder.ptrtoint(base, end.type))
        return builder.select(cgutils.is_null(builder, found), end, place)

    return numba.intp(data, numba.intc, numba.intp, numba.intp), emit


_memchr = numba.extending.intrinsic(_call_memchr)


@step
def find(data: bytes, byte: int, start: int, end: int) -> int:
    """The byte's first position in the span, or else its end. Numba has no `bytes.find`."""
    return _memchr(data, byte, start, end) if start < end else start


@step
def at(data: bytes, position: int) -> int:
    """`data[position]`, without the check for a negative index that would double the cost of a loop."""
    return data[np.uint64(position)] + 0


@step
def count(data: bytes, byte: int) -> int:
    total = 0
    for position in range(len(data)):
        total += at(data, position) == byte
    return total


@step
def lower(byte: int) -> int:
    return byte + (_LOWER_A - _UPPER_A) * ((byte >= _UPPER_A) & (byte <= _UPPER_Z))


@step
def hex_digit(byte: int) -> int:
    """Its value, or -1."""
    letter = lower(byte)
    if _ZERO <= letter <= _NINE:
        return letter - _ZERO
    return letter - _LOWER_A + 10 if _LOWER_A <= letter <= _LOWER_F else -1
