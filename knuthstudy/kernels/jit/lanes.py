"""Vectors of 64 unsigned lanes, which LLVM maps to whatever registers the processor has.

In kernels they take + - * >> & | ^ ~ lane by lane, with a vector or a number on the right. Comparing them with
== <= or > gives an int64 with one bit per lane. In memory a vector is one row of an array of 64 columns.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LANES = 64
TABLE = 16  # the entries of a lookup table: one 128-bit register
TABLES_PER_VECTOR = LANES // TABLE
BYTE_MAX = 255
Lanes = Any  # a vector inside a kernel
Mask = int  # one bit per lane


class _Vector(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"lanes{bits}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(kind.bits), LANES))


_BYTES, _WIDE = _Vector(8), _Vector(32)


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
    return _shuffled(builder, single, single, [0] * LANES)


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
    return lambda builder, a, b: builder.bitcast(builder.icmp_unsigned(sign, a, b), ir.IntType(LANES))


def _llvm(name: str) -> Any:
    def function(_left: Lanes, _right: Lanes) -> Lanes: ...

    return _define(function, lambda builder, a, b: _call(builder, f"llvm.{name}.v64{a.type.element}", a, b))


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
def table_indexes(_typing: Any) -> Any:
    """The indexes of a lookup table, 0 to 15, over and over."""
    return _BYTES(), lambda context, *_: context.get_value_type(_BYTES)([lane % TABLE for lane in range(LANES)])


@intrinsic
def widen(_typing: Any, vector: Any) -> Any:
    """The vector with 32 bits per lane."""
    return _WIDE(vector), lambda context, builder, _, args: builder.zext(args[0], context.get_value_type(_WIDE))


@intrinsic
def narrow(_typing: Any, _vector: Any) -> Any:
    """The low byte of each lane."""
    return _BYTES(_WIDE), lambda context, builder, _, args: builder.trunc(args[0], context.get_value_type(_BYTES))


@intrinsic
def only(_typing: Any, _mask: Any, vector: Any) -> Any:
    """The vector in the mask's lanes, and 0 in the others."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        chosen = builder.bitcast(args[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, args[1], args[1].type(None))

    return vector(int64, vector), emit


@intrinsic
def count_lane_bits(_typing: Any, _vector: Any) -> Any:
    """The number of bits set in each byte."""
    return _BYTES(_BYTES), lambda _context, builder, _signature, args: _call(builder, "llvm.ctpop.v64i8", *args)


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any, columns: int, lanes: int) -> Any:
    """A pointer to so many lanes from the start of a row, in an array of so many columns."""
    array, row = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for touched in (row, builder.add(row, row.type(lanes // columns - 1))):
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


_SHUFFLES = {
    64: ("+avx512bw", "avx512.pshuf.b.512"),
    32: ("+avx2", "avx2.pshuf.b"),
    16: ("+ssse3", "ssse3.pshuf.b.128"),
}


def _features(context: Any) -> list[str]:
    return context.codegen().magic_tuple()[2].split(",")


def _look_up(builder: Any, features: list[str], table: Any, indexes: Any) -> Any:
    """One byte shuffle where the processor has one of this width; else the two halves in turn."""
    width = indexes.type.count
    feature, name = _SHUFFLES[width]
    if feature in features:
        tiled = _shuffled(builder, table, table, (lane % TABLE for lane in range(width)))
        return _call(builder, f"llvm.x86.{name}", tiled, indexes)
    if width > TABLE:
        halves = (_shuffled(builder, indexes, indexes, range(at, at + width // 2)) for at in (0, width // 2))
        low, high = (_look_up(builder, features, table, half) for half in halves)
        return _shuffled(builder, low, high, range(width))
    found = table  # written lane by lane, a form that LLVM knows as a shuffle
    for lane in map(ir.IntType(32), range(TABLE)):
        entry = builder.extract_element(table, builder.extract_element(indexes, lane))
        found = builder.insert_element(found, entry, lane)
    return found


@intrinsic
def look_up(_typing: Any, tables: Any, _row: Any, _indexes: Any) -> Any:
    """tables[row, index] for the index in each lane. Rows have 16 bytes, and every index is below 16."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table = builder.load(_row_pointer(context, builder, signature, args, TABLE, TABLE), align=1)
        return _look_up(builder, _features(context), table, args[2])

    return _BYTES(tables, int64, _BYTES), emit


@intrinsic
def majority(_typing: Any, _a: Any, _b: Any, _c: Any) -> Any:
    """The bits that are set in at least two of three vectors. LLVM would not find the one instruction for it."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        a, b, c = args
        if "+avx512f" not in _features(context):
            return builder.or_(builder.and_(a, b), builder.and_(c, builder.xor(a, b)))
        words = [builder.bitcast(arg, ir.VectorType(ir.IntType(64), LANES // 8)) for arg in args]
        truth_table = ir.IntType(32)(0b11101000)
        return builder.bitcast(_call(builder, "llvm.x86.avx512.pternlog.q.512", *words, truth_table), a.type)

    return _BYTES(_BYTES, _BYTES, _BYTES), emit


def _packed_pieces(context: Any, builder: Any, mask: Any, vector: Any) -> Iterator[tuple[Any, Any]]:
    """Pieces of the vector with the mask's lanes moved to the front, each with its piece of the mask."""
    if "+avx512vbmi2" in _features(context):
        chosen = builder.bitcast(mask, ir.VectorType(ir.IntType(1), LANES))
        yield _call(builder, "llvm.x86.avx512.mask.compress.v64i8", vector, vector, chosen), mask
        return
    orders = b"".join(bytes(bit for bit in range(8) if (bits >> bit) & 1).ljust(TABLE, b"\0") for bits in range(256))
    table = context.insert_unique_const(builder.module, ".packing_orders", cgutils.make_bytearray(orders))
    table = builder.bitcast(table, ir.VectorType(ir.IntType(8), TABLE).as_pointer())
    for start in range(0, LANES, 8):
        bits = builder.and_(builder.lshr(mask, mask.type(start)), mask.type(BYTE_MAX))
        piece = _shuffled(builder, vector, vector, range(start, start + TABLE))
        packed = _look_up(builder, _features(context), piece, builder.load(builder.gep(table, [bits]), align=1))
        yield _shuffled(builder, packed, packed, range(8)), bits


@intrinsic
def append(_typing: Any, array: Any, _place: Any, _mask: Any, _vector: Any) -> Any:
    """Writes the mask's lanes side by side from a byte of the array on. The rest of 64 bytes get some of its lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, place = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, builder.add(place, place.type(LANES - 1)), target.nitems)
        for piece, bits in _packed_pieces(context, builder, args[2], args[3]):
            builder.store(piece, builder.bitcast(builder.gep(target.data, [place]), piece.type.as_pointer()), align=1)
            place = builder.add(place, builder.ctpop(bits))

    return types.void(array, int64, int64, _BYTES), emit
