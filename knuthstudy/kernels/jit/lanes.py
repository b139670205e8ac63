"""Vectors of 64 unsigned lanes, which LLVM maps to whatever registers the processor has.

In kernels they take + - * >> & | ^ ~ lane by lane, with a vector or a number on the right. Comparing them with
== <= or > gives an int64 with one bit per lane. In memory a vector is one row of an array of 64 columns.

A loop with many vectors would run out of registers without AVX-512. It can take the lanes a piece at a time instead:
a piece is a narrower vector, as wide as suits the processor.
"""

import operator
from collections.abc import Callable, Iterator
from itertools import batched
from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LANES = 64
TABLE = 16  # the entries of a lookup table: one 128-bit register
TABLES_PER_VECTOR = LANES // TABLE
BYTE_MAX = 255
Lanes = Any  # a vector inside a kernel
Mask = int  # one bit per lane


class _Vector(types.Type):
    def __init__(self, bits: int, lanes: int = LANES) -> None:
        self.bits, self.lanes = bits, lanes
        super().__init__(f"lanes{lanes}x{bits}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(kind.bits), kind.lanes))


_TRIPLE, _, _LISTED = cpu_target.target_context.codegen().magic_tuple()
_FEATURES = {*_LISTED.split(","), _TRIPLE.split("-")[0]}  # of the processor that we compile for, with its architecture
_BYTES = _Vector(8)
_PIECE = _Vector(8, LANES if "+avx512bw" in _FEATURES else LANES // 2)  # one of AVX2's 16 registers, two of NEON's 32


def aligned(rows: int, columns: int = LANES, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = rows * columns * np.dtype(dtype).itemsize
    raw = np.empty(size + LANES, np.uint8)
    return np.ndarray((rows, columns), dtype, raw, -raw.ctypes.data % LANES)


def record(layout: np.dtype[np.void]) -> np.void:
    """A record of zeros that starts on a cache line."""
    memory = aligned(1, layout.itemsize)
    memory.fill(0)
    return memory.view(layout)[0, 0]


def _shuffled(builder: Any, first: Any, second: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))


def _spread(builder: Any, value: Any, vector_type: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    resize = builder.trunc if value.type.width > vector_type.element.width else builder.zext
    single = builder.insert_element(vector_type(None), resize(value, vector_type.element), ir.IntType(32)(0))
    return _shuffled(builder, single, single, [0] * vector_type.count)


def _call(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _define(function: Any, emit: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    """Lets `function(vector, vector or number)` stand for `emit(builder, vector, vector)`."""

    @type_callable(function)
    def infer(_context: Any) -> Any:
        return lambda left, right: (result or left) if isinstance(left, _Vector) else None

    @lower_builtin(function, _Vector, _Vector)
    @lower_builtin(function, _Vector, types.Integer)
    def lower(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return emit(builder, args[0], _spread(builder, args[1], args[0].type))

    return function


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.icmp_unsigned(sign, a, b), ir.IntType(a.type.count))
        return builder.zext(bits, ir.IntType(LANES))

    return emit


def _llvm(name: str) -> Any:
    def function(_left: Lanes, _right: Lanes) -> Lanes: ...

    return _define(function, lambda builder, a, b: _call(builder, f"llvm.{name}.v{a.type.count}{a.type.element}", a, b))


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _define(getattr(operator, _name), getattr(ir.IRBuilder, _name))
    _define(getattr(operator, "i" + _name.rstrip("_")), getattr(ir.IRBuilder, _name))
_define(operator.rshift, ir.IRBuilder.lshr)
for _function, _sign in ((operator.eq, "=="), (operator.le, "<="), (operator.gt, ">")):
    _define(_function, _comparison(_sign), int64)
type_callable(operator.invert)(lambda _context: lambda value: value if isinstance(value, _Vector) else None)
lower_builtin(operator.invert, _Vector)(lambda _context, builder, _signature, args: builder.not_(args[0]))

least, greatest = _llvm("umin"), _llvm("umax")
add_to_max = _llvm("uadd.sat")  # it stops at the end of the range


@intrinsic
def zeros(_typing: Any) -> Any:
    """A vector of zero bytes."""
    return _BYTES(), lambda context, *_: context.get_value_type(_BYTES)(None)


@intrinsic
def piece_zeros(_typing: Any) -> Any:
    """A piece of zero bytes."""
    return _PIECE(), lambda context, *_: context.get_value_type(_PIECE)(None)


@intrinsic
def piece_lanes(_typing: Any) -> Any:
    """The number of lanes in a piece. As a global it would make the cache's key differ by processor."""
    return int64(), lambda context, *_: context.get_constant(int64, _PIECE.lanes)


@intrinsic
def table_indexes(_typing: Any) -> Any:
    """The indexes of a lookup table, 0 to 15, over and over."""
    return _BYTES(), lambda context, *_: context.get_value_type(_BYTES)([lane % TABLE for lane in range(LANES)])


@intrinsic
def widen(_typing: Any, vector: Any) -> Any:
    """The vector with 32 bits per lane."""
    wide = _Vector(32, vector.lanes)
    return wide(vector), lambda context, builder, _, args: builder.zext(args[0], context.get_value_type(wide))


@intrinsic
def narrow(_typing: Any, vector: Any) -> Any:
    """The low byte of each lane."""
    low = _Vector(8, vector.lanes)
    return low(vector), lambda context, builder, _, args: builder.trunc(args[0], context.get_value_type(low))


@intrinsic
def only(_typing: Any, _mask: Any, vector: Any) -> Any:
    """The vector in the mask's lanes, and 0 in the others."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits = builder.trunc(args[0], ir.IntType(vector.lanes))
        chosen = builder.bitcast(bits, ir.VectorType(ir.IntType(1), vector.lanes))
        return builder.select(chosen, args[1], args[1].type(None))

    return vector(int64, vector), emit


@intrinsic
def count_lane_bits(_typing: Any, vector: Any) -> Any:
    """The number of bits set in each byte."""
    return vector(vector), lambda _context, builder, _, args: _call(builder, f"llvm.ctpop.v{vector.lanes}i8", *args)


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any, columns: int, lanes: int) -> Any:
    """A pointer to so many lanes from the start of a row, in an array of so many columns."""
    array, row = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for touched in (row, builder.add(row, row.type((lanes - 1) // columns))):
            cgutils.do_boundscheck(context, builder, touched, builder.extract_value(array.shape, 0))
    start = builder.gep(array.data, [builder.mul(row, row.type(columns))])
    return builder.bitcast(start, ir.VectorType(ir.IntType(signature.args[0].dtype.bitwidth), lanes).as_pointer())


def _access(columns: int) -> tuple[Any, Any]:
    """`load(array, row)` and `store(array, row, vector)` for arrays of so many columns."""

    def emit_load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, args, columns, LANES), align=1)

    def emit_store(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row_pointer(context, builder, signature, args, columns, LANES), align=1)

    def load(_typing: Any, array: Any, _row: Any) -> Any:
        return _Vector(array.dtype.bitwidth)(array, int64), emit_load

    def store(_typing: Any, array: Any, _row: Any, _vector: Any) -> Any:
        return types.void(array, int64, _Vector(array.dtype.bitwidth)), emit_store

    return intrinsic(load), intrinsic(store)


load, store = _access(LANES)
load_tables, store_tables = _access(TABLE)  # four rows at once


def _piece_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(_row_pointer(context, builder, signature, args, LANES, _PIECE.lanes), [args[2]])


@intrinsic
def load_piece(_typing: Any, array: Any, _row: Any, _piece: Any) -> Any:
    """The piece of a row that has this number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_piece_pointer(context, builder, signature, args), align=1)

    return _Vector(array.dtype.bitwidth, _PIECE.lanes)(array, int64, int64), emit


@intrinsic
def store_piece(_typing: Any, array: Any, _row: Any, _piece: Any, _vector: Any) -> Any:
    """Replaces the piece of a row that has this number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _piece_pointer(context, builder, signature, args), align=1)

    return types.void(array, int64, int64, _Vector(array.dtype.bitwidth, _PIECE.lanes)), emit


# The byte shuffle that a feature or an architecture brings, and its width. The widest come first.
_SHUFFLES = {
    "+avx512bw": ("x86.avx512.pshuf.b.512", 64),
    "+avx2": ("x86.avx2.pshuf.b", 32),
    "+ssse3": ("x86.ssse3.pshuf.b.128", 16),
    "aarch64": ("aarch64.neon.tbl1.v16i8", 16),
    "arm64": ("aarch64.neon.tbl1.v16i8", 16),
}


def _slice(builder: Any, vector: Any, start: int, width: int) -> Any:
    return _shuffled(builder, vector, vector, range(start, start + width))


def _joined(builder: Any, pieces: list[Any]) -> Any:
    while len(pieces) > 1:
        pieces = [_shuffled(builder, a, b, range(2 * a.type.count)) for a, b in batched(pieces, 2, strict=True)]
    return pieces[0]


def _look_up(builder: Any, tables: Any, indexes: Any) -> Any:
    """Looks up each 16 indexes in the 16 bytes at the same place, as many at once as the processor can."""
    name, width = next((_SHUFFLES[key] for key in _SHUFFLES if key in _FEATURES), (None, TABLE))
    found = []
    for start in range(0, indexes.type.count, width):
        pair = _slice(builder, tables, start, width), _slice(builder, indexes, start, width)
        found.append(_call(builder, f"llvm.{name}", *pair) if name else _lane_by_lane(builder, *pair))
    return _joined(builder, found)


def _lane_by_lane(builder: Any, table: Any, indexes: Any) -> Any:
    found = table
    for lane in map(ir.IntType(32), range(TABLE)):
        entry = builder.extract_element(table, builder.extract_element(indexes, lane))
        found = builder.insert_element(found, entry, lane)
    return found


@intrinsic
def look_up(_typing: Any, tables: Any, _row: Any, indexes: Any) -> Any:
    """tables[row, index] for the index in each lane. Rows have 16 bytes, and every index is below 16."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table = builder.load(_row_pointer(context, builder, signature, args, TABLE, TABLE), align=1)
        tiled = _shuffled(builder, table, table, (lane % TABLE for lane in range(indexes.lanes)))
        return _look_up(builder, tiled, args[2])

    return indexes(tables, int64, indexes), emit


@intrinsic
def majority(_typing: Any, vector: Any, _b: Any, _c: Any) -> Any:
    """The bits that are set in at least two of three vectors. LLVM would not find the one instruction for it."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        a, b, c = args
        if "+avx512bw" not in _FEATURES:
            return builder.or_(builder.and_(a, b), builder.and_(c, builder.xor(a, b)))
        words = [builder.bitcast(arg, ir.VectorType(ir.IntType(64), LANES // 8)) for arg in args]
        truth_table = ir.IntType(32)(0b11101000)
        return builder.bitcast(_call(builder, "llvm.x86.avx512.pternlog.q.512", *words, truth_table), a.type)

    return vector(vector, vector, vector), emit


def _packed_slices(context: Any, builder: Any, mask: Any, vector: Any) -> Iterator[tuple[Any, Any]]:
    """Slices of the vector with the mask's lanes moved to the front, each with its slice of the mask."""
    if "+avx512vbmi2" in _FEATURES:
        chosen = builder.bitcast(mask, ir.VectorType(ir.IntType(1), LANES))
        yield _call(builder, "llvm.x86.avx512.mask.compress.v64i8", vector, vector, chosen), mask
        return
    masks = [builder.trunc(builder.lshr(mask, mask.type(at)), ir.IntType(TABLE)) for at in range(0, LANES, TABLE)]
    masks = [builder.zext(bits, mask.type) for bits in masks]
    packed = _look_up(builder, vector, _joined(builder, [_lanes_in(context, builder, bits) for bits in masks]))
    for number, bits in enumerate(masks):
        yield _slice(builder, packed, number * TABLE, TABLE), bits


# For each byte: 8 zeros, and then 8 + the number of each of its bits, padded with zeros.
_BIT_LISTS = b"".join(
    bytes(8) + bytes(8 + bit for bit in range(8) if (bits >> bit) & 1).ljust(8, b"\0") for bits in range(257)
)


def _lanes_in(context: Any, builder: Any, mask: Any) -> Any:
    """The lanes of a mask of 16, side by side. The high byte's list is read early, so that it follows the low one's."""
    lists = context.insert_unique_const(builder.module, ".bit_lists", cgutils.make_bytearray(_BIT_LISTS))
    kind = ir.VectorType(ir.IntType(8), TABLE)

    def list_of(byte: Any, early: Any) -> Any:
        place = builder.sub(builder.add(builder.mul(byte, byte.type(TABLE)), byte.type(8)), early)
        return builder.load(builder.bitcast(builder.gep(lists, [place.type(0), place]), kind.as_pointer()), align=1)

    low, high = builder.and_(mask, mask.type(BYTE_MAX)), builder.lshr(mask, mask.type(8))
    return builder.or_(builder.and_(list_of(low, low.type(0)), kind([7] * TABLE)), list_of(high, builder.ctpop(low)))


@intrinsic
def append(_typing: Any, array: Any, _place: Any, _mask: Any, _vector: Any) -> Any:
    """Writes the mask's lanes side by side from a byte of the array on. The rest of 64 bytes get some of its lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, place = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, builder.add(place, place.type(LANES - 1)), target.nitems)
        for kept, bits in _packed_slices(context, builder, args[2], args[3]):
            builder.store(kept, builder.bitcast(builder.gep(target.data, [place]), kept.type.as_pointer()), align=1)
            place = builder.add(place, builder.ctpop(bits))

    return types.void(array, int64, int64, _BYTES), emit
