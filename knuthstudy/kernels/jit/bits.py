"""Sets held in the bits of an int64, the step of a hash, and a flag that another thread may raise."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, int64, uint64
from numba.core import cgutils
from numba.extending import intrinsic

from knuthstudy.kernels.jit.compiling import inlined

signed, unsigned = int64, uint64  # an unsigned index spares the check for a negative one
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _operation(emit: Callable[[Any, Any], Any]) -> Any:
    """An int64 -> int64 function made of the LLVM instructions that `emit(builder, value)` writes."""

    def operation(_typing: Any, _value: Any) -> Any:
        return int64(int64), lambda _context, builder, _signature, args: emit(builder, args[0])

    return intrinsic(operation)


count_bits = _operation(lambda builder, bits: builder.ctpop(bits))
lowest_bit = _operation(lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
bit_length = _operation(lambda builder, bits: builder.sub(bits.type(64), builder.ctlz(bits, cgutils.false_bit)))
without_lowest = _operation(lambda builder, bits: builder.and_(bits, builder.sub(bits, bits.type(1))))

# The same set. Empty assembly hides its source from LLVM, which without AVX-512 may carry a mask about bit by bit.
opaque = _operation(
    lambda builder, bits: builder.asm(ir.FunctionType(bits.type, [bits.type]), "", "=r,0", [bits], False)
)


def _first_bits(builder: Any, count: Any) -> Any:
    every = count.type(-1)
    is_full = builder.icmp_signed(">=", count, count.type(64))
    return builder.select(is_full, every, builder.not_(builder.shl(every, count)))


first_bits = _operation(_first_bits)  # the set {0 ... count - 1}, all 64 for any greater count


@inlined
def has_bit(bits: int, number: int) -> bool:
    """Whether the number is in the set."""
    return ((bits >> number) & 1) == 1


@inlined
def mixed(bits: int) -> int:
    """An unsigned word with its bits mixed, for a hash."""
    product = bits * _MIXER
    return product ^ (product >> unsigned(29))


@intrinsic
def is_raised(_typing: Any, flag: Any) -> Any:
    """Whether the first byte of the array is set, read afresh each time."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value = builder.load_atomic(context.make_array(flag)(context, builder, args[0]).data, "monotonic", 1)
        return builder.icmp_unsigned("!=", value, value.type(0))

    return boolean(flag), emit


@intrinsic
def exchange(_typing: Any, array: Any, _index: Any, _value: Any) -> Any:
    """Replaces an int64 of the array and returns the old one, in one step that orders the threads' other accesses."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        place = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        return builder.atomic_rmw("xchg", place, args[2], "acq_rel")

    return int64(array, int64, int64), emit
