"""What kernel modules import: the decorators and a few machine instructions. Only a cache miss loads this.

A kernel takes pointers and scalars, allocates nothing, raises nothing, and returns an integer or nothing.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

Pointer: TypeAlias = Any
"""The address of a NumPy array's first element. Indexing it checks no bounds."""
Word: TypeAlias = Any
"""A uint64. Numba turns uint64 mixed with a signed integer into a float, so cast both sides."""
Scalar: TypeAlias = Any

_Decorator: TypeAlias = Callable[[Callable[..., Any]], Any]
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

kernel: _Decorator = njit(**_OPTIONS)
inlined: _Decorator = njit(forceinline=True, **_OPTIONS)
# Lets sums be reordered and so vectorised: never for values that must be exact.
reordering_kernel: _Decorator = njit(fastmath={"reassoc", "contract"}, **_OPTIONS)
instruction: _Decorator = intrinsic

_I1 = ir.IntType(1)
_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_I128 = ir.IntType(128)
_ZERO_IS_DEFINED = _I1(0)
_FOR_READING = _I32(0)
_FOR_WRITING = _I32(1)
_KEEP_IN_EVERY_CACHE = _I32(3)
_DATA_CACHE = _I32(1)


def inlined_as(signature: str) -> _Decorator:
    """Like `inlined`, but compiled once, where numba would compile again for each literal argument."""
    return njit(signature, forceinline=True, **_OPTIONS)


def _word_address(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), _I64.as_pointer())


@instruction
def load_word(_typing: Any, pointer: Any, offset: Any) -> Any:
    """The eight bytes at `pointer + offset`, aligned or not."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, at = arguments
        return builder.load(_word_address(builder, start, at), align=1)

    return types.uint64(pointer, types.int64), generate


@instruction
def store_word(_typing: Any, pointer: Any, offset: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, at, stored = arguments
        builder.store(stored, _word_address(builder, start, at), align=1)
        return context.get_dummy_value()

    return types.void(pointer, types.int64, types.uint64), generate


@instruction
def trailing_zeros(_typing: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], _ZERO_IS_DEFINED)

    return types.int64(types.uint64), generate


@instruction
def leading_zeros(_typing: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], _ZERO_IS_DEFINED)

    return types.int64(types.uint64), generate


@instruction
def rarely(_typing: Any, condition: Any) -> Any:
    """The condition itself. The code for when it holds is moved out of the usual way, and is not run on a guess."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        expect = builder.module.declare_intrinsic("llvm.expect.i1", fnty=ir.FunctionType(_I1, [_I1, _I1]))
        return builder.call(expect, [arguments[0], _I1(0)])

    return types.boolean(types.boolean), generate


@instruction
def multiply_high(_typing: Any, left: Any, right: Any) -> Any:
    """The upper half of the 128-bit product."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        a, b = arguments
        product = builder.mul(builder.zext(a, _I128), builder.zext(b, _I128))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return types.uint64(types.uint64, types.uint64), generate


def _prefetch(purpose: Any) -> Any:
    """A hint, which is harmless past the end of an array."""

    def prefetch(_typing: Any, pointer: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            start, at = arguments
            address = builder.bitcast(builder.gep(start, [at]), ir.IntType(8).as_pointer())
            kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
            function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
            builder.call(function, [address, purpose, _KEEP_IN_EVERY_CACHE, _DATA_CACHE])
            return context.get_dummy_value()

        return types.void(pointer, types.int64), generate

    return instruction(prefetch)


prefetch_for_read = _prefetch(_FOR_READING)
prefetch_for_write = _prefetch(_FOR_WRITING)


@instruction
def move_elements(_typing: Any, source: Any, start: Any, count: Any, target: Any, to: Any) -> Any:
    """`target[to : to + count] = source[start : start + count]`, even where the two overlap."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        from_array, from_index, elements, to_array, to_index = arguments
        size = context.get_abi_sizeof(context.get_data_type(source.dtype))
        from_address = builder.gep(from_array, [from_index])
        cgutils.raw_memmove(builder, builder.gep(to_array, [to_index]), from_address, elements, size)
        return context.get_dummy_value()

    return types.void(source, types.int64, types.int64, target, types.int64), generate


@instruction
def words_on_stack(_typing: Any, count: Any) -> Any:
    """Room for a constant number of uint64, which lasts until the kernel that asks for it returns."""
    if not isinstance(count, types.IntegerLiteral):
        return None  # numba then tries again with the constant itself

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        return cgutils.alloca_once(builder, _I64, size=count.literal_value)

    return types.CPointer(types.uint64)(count), generate
