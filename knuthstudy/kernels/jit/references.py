"""Named tuples that kernels take by reference.

Numba passes a tuple as all its numbers, and an array is seven or more. A search's buffers would make hundreds of
arguments for each call, which take longer to compile than the functions themselves.
"""

from typing import Any

from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from knuthstudy.kernels.jit.version import digest


class _Reference(types.NamedTuple):
    """The address of a tuple's fields, which stay as they are until the kernel returns."""

    def __init__(self, kinds: list[Any], owner: Any) -> None:
        super().__init__(kinds, owner)
        self.fields_type = types.Tuple(kinds)
        # It is short, since it is part of the name of each function that takes the tuple.
        self.name = owner.__name__ + digest([], self.fields_type, owner._fields)


def by_reference[T: type](owner: T) -> T:
    """Makes kernels pass the named tuple by its address. They can read its fields, but cannot make one."""
    typeof_impl.register(owner, lambda value, _context: _Reference([typeof(field) for field in value], owner))
    return owner


@register_model(_Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.fields_type).get_value_type().as_pointer())


@unbox(_Reference)
def _unbox(kind: _Reference, value: Any, context: Any) -> Any:
    """Empty assembly gives the address, so that LLVM cannot read a field before it is written."""
    fields = context.unbox(kind.fields_type, value)
    address = cgutils.alloca_once_value(context.builder, fields.value)
    address = context.builder.asm(ir.FunctionType(address.type, [address.type]), "", "=r,0,~{memory}", [address], True)
    return NativeValue(address, fields.is_error, fields.cleanup)


@lower_getattr_generic(_Reference)
def _field(_context: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    return _read(builder, cgutils.gep_inbounds(builder, address, 0, kind.fields.index(name)))


def _read(builder: Any, address: Any) -> Any:
    """Loads a value number by number, telling LLVM that no store changes them."""
    kind = address.type.pointee
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(address)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = kind(ir.Undefined)
    for number in range(len(kind)):
        value = builder.insert_value(value, _read(builder, cgutils.gep_inbounds(builder, address, 0, number)), number)
    return value
