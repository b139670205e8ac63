"""How kernels are compiled and cached.

No kernel allocates or counts references: Python hands each one its buffers.

All that we use of Numba's private API is here, since no public one does these jobs: a lowering that keeps loops
plain and translates each function once, the options that drop reference counts and wrappers, and a cache that checks
what it loads.
"""

import hashlib
import importlib
import pickle
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, CompileResult, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.serialize import dumps
from numba.core.typed_passes import NativeLowering
from numba.extending import overload

from knuthstudy.errors import BadInput
from knuthstudy.kernels.jit.version import digest, imported_by

if numba.config.DISABLE_JIT:
    raise BadInput("The search cannot run without Numba's compiler. Unset NUMBA_DISABLE_JIT.")


class _PlainLoops(Lower):
    """Asks LLVM not to unroll or vectorise. Our loops run a few times each, over vectors that are already wide."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


class _LinkedOnly(JITCodeLibrary):
    """Otherwise each function would optimise and translate all that it calls again, which is most of a compile."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "knuthstudy_lowering"
    lowering_class = _PlainLoops

    def run_pass(self, state: Any) -> bool:
        """A function that only kernels call is linked into them, so it needs no machine code of its own."""
        if not state.flags.no_cpython_wrapper:
            return bool(super().run_pass(state))
        codegen = state.targetctx.codegen()
        state.library, state.flags.no_compile = _LinkedOnly(codegen, state.func_id.func_qualname), True
        super().run_pass(state)
        state.cr = state.cr._replace(cfunc=object().__dir__)  # Numba files it under a built-in, which nothing calls
        state.targetctx.insert_user_function(state.cr.cfunc, state.cr.fndesc, [state.library])
        return True


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [(_Lowering if step is NativeLowering else step, name) for step, name in pipeline.passes]
        pipeline.finalize()
        return [pipeline]


_OPTIONS = {"pipeline_class": _Compiler, "nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_COMPILED = r"kernels\.|rules\.costs"  # the modules whose functions kernels take in
_CHECKSUM = hashlib.sha256().digest_size


class _Cache(NullCache):
    """A file for each compiled kernel. Numba's own cache misses an edit to a callee, and runs damaged code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._folder = function, Path(FunctionCache(function).cache_path)

    def _path(self, arguments: Any, context: Any) -> Path:
        """NAME.LOGIC.VARIANT.kernel, where the logic is all that the kernel takes in from the package."""
        homes = sorted({home.removeprefix("knuthstudy.") for home in (self._function.__module__, *_homes(arguments))})
        modules, name = imported_by(homes, within=_COMPILED), f"{self._function.__name__}-{digest([], homes)}"
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__
        variant = digest([], arguments, context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, versions)
        return self._folder / f"{name}.{digest(modules, *_constants(modules))}.{variant}.kernel"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            content = self._path(sig, target_context).read_bytes()
            if hashlib.sha256(content[_CHECKSUM:]).digest() == content[:_CHECKSUM]:
                return CompileResult._rebuild(target_context, *pickle.loads(content[_CHECKSUM:]))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # it holds addresses of this process
            return
        path, content = self._path(sig, cres.target_context), dumps(cres._reduce())
        name, logic, *_ = path.name.split(".")
        with suppress(OSError):
            for other in self._folder.glob(f"{name}.*"):
                if logic not in other.name:
                    other.unlink(missing_ok=True)
            draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}")
            draft.write_bytes(hashlib.sha256(content).digest() + content)
            draft.replace(path)


def _homes(kinds: Iterable[Any]) -> Iterator[str]:
    """The modules of the named tuples among these types, which may implement a kernel's methods."""
    for kind in kinds:
        if isinstance(kind, numba.types.BaseNamedTuple):
            yield kind.instance_class.__module__
            yield from _homes(kind)


def _constants(modules: Iterable[str]) -> Iterator[tuple[str, object]]:
    """The modules' numbers, some of which come from the rules. Layouts are in a kernel's signature."""
    for module in modules:
        names = vars(importlib.import_module(f"knuthstudy.{module}"))
        yield from sorted((name, value) for name, value in names.items() if isinstance(value, int))


def can_cache() -> bool:
    """Whether some folder will keep compiled kernels."""
    with suppress(RuntimeError):
        return bool(_Cache(can_cache))
    return False


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles a function that Python calls, and caches it on disk with all that it calls."""
    compiled = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # no folder is writable: each process compiles for itself
        compiled._cache = _Cache(function)
    return compiled


def inner(function: Callable[..., Any]) -> Any:
    """Compiles a function that only kernels call. Numba inlines it in a caller that is inlined."""
    return numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)


def apart(function: Callable[..., Any]) -> Any:
    """Compiles a large function with several callers just once, even if those are inlined."""
    return numba.njit(function, no_cpython_wrapper=True, forceinline=False, **_OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """Compiles a function into its callers, so that its arguments stay in registers."""
    return numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def view(function: Callable[..., Any]) -> Any:
    """Expands a function in its callers' source, the only way for it to return a slice of an array."""
    return numba.njit(function, inline="always", **_OPTIONS)


def implements(method: Callable[..., Any], owner: type, inline: bool = False) -> Callable[[Callable[..., Any]], None]:
    """Makes a function what kernels run for `method` when its first argument is a named tuple of that class.

    A kernel that took the function itself as an argument would never be found in the cache. `inline` acts as
    `inlined` does.
    """

    def register(function: Callable[..., Any]) -> None:
        overload(method, jit_options={"no_cpython_wrapper": True, "forceinline": inline, **_OPTIONS}, strict=False)(
            lambda first, *_: function if first.instance_class is owner else None
        )

    return register
