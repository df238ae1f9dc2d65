"""Eight values as one machine vector. Numba's own vectoriser gives up on loops as short as a sparse row."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from spio_cli.bench.backends.cpu import packed_codes
from spio_cli.native.jit import Pointer, Scalar, inlined, instruction

LANES = packed_codes.LANES
ALPHA, BETA, ZERO = range(3)  # places in a kernel's `scalars`

_I32 = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    """Complex values lie as they do in memory: real and imaginary parts in turn."""

    def __init__(self, value: Any) -> None:
        self.parts = 2 if isinstance(value, types.Complex) else 1
        self.real = ir.DoubleType() if value.bitwidth // self.parts == 64 else ir.FloatType()
        self.machine_type = ir.VectorType(self.real, LANES * self.parts)
        self.value = value
        super().__init__(f"Vector({value})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.machine_type)


def _address(builder: Any, pointer: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), kind.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(order)), order))


@instruction
def zeros(_typing: Any, values: Any) -> Any:
    vector = _Vector(values.dtype)
    return vector(values), lambda *_: ir.Constant(vector.machine_type, None)


@instruction
def load(_typing: Any, values: Any, offset: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at = arguments
        return builder.load(_address(builder, pointer, at, vector.machine_type), align=1)

    vector = _Vector(values.dtype)
    return vector(values, types.int64), generate


@instruction
def store(_typing: Any, values: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at, stored = arguments
        builder.store(stored, _address(builder, pointer, at, vector.machine_type), align=1)
        return context.get_dummy_value()

    return types.void(values, types.int64, vector), generate


def _gathering(is_padded: bool) -> Any:
    def gather(_typing: Any, x: Any, origin: Any, indices: Any, offset: Any) -> Any:
        """x[origin + index] for eight indices, by single loads: gather instructions are slower on many processors."""

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            x_pointer, x_origin, index_pointer, at = arguments
            result = ir.Constant(vector.machine_type, None)
            start = builder.gep(x_pointer, [x_origin])
            first = builder.gep(index_pointer, [at])
            for lane in range(LANES):
                stored_index = builder.load(builder.gep(first, [_I32(lane)]))
                index = context.cast(builder, stored_index, indices.dtype, types.int64)
                if is_padded:
                    least = builder.neg(x_origin)
                    index = builder.select(builder.icmp_signed("<", index, least), least, index)
                element = _address(builder, start, index, vector.real)
                for part in range(vector.parts):
                    loaded = builder.load(builder.gep(element, [_I32(part)]))
                    result = builder.insert_element(result, loaded, _I32(lane * vector.parts + part))
            return result

        vector = _Vector(x.dtype)
        return vector(x, types.int64, indices, types.int64), generate

    return instruction(gather)


gather = _gathering(is_padded=False)
gather_padded = _gathering(is_padded=True)  # padding reads x[0], to be multiplied by its value of 0


@instruction
def multiply_add(_typing: Any, sums: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def fused(total: Any, a: Any, b: Any) -> Any:
            return builder.fadd(total, builder.fmul(a, b, flags=["contract"]), flags=["contract"])

        total, a, b = arguments
        if sums.parts == 1:
            return fused(total, a, b)
        # a b = a Re(b) + (i a) Im(b)
        pairs = range(0, 2 * LANES, 2)
        real = _shuffled(builder, b, [place for pair in pairs for place in (pair, pair)])
        imaginary = _shuffled(builder, b, [place for pair in pairs for place in (pair + 1, pair + 1)])
        swapped = _shuffled(builder, a, [place for pair in pairs for place in (pair + 1, pair)])
        turned = builder.fmul(swapped, sums.machine_type([-1.0, 1.0] * LANES))
        return fused(fused(total, a, real), turned, imaginary)

    return sums(sums, left, right), generate


@instruction
def total(_typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        width = LANES * vector.parts
        while width > vector.parts:
            width //= 2
            low = _shuffled(builder, sums, list(range(width)))
            high = _shuffled(builder, sums, list(range(width, 2 * width)))
            sums = builder.fadd(low, high)
        parts = [builder.extract_element(sums, _I32(part)) for part in range(width)]
        return parts[0] if width == 1 else cgutils.pack_struct(builder, parts)

    return vector.value(vector), generate


@instruction
def scratch(_typing: Any, values: Any, count: Any) -> Any:
    """Room on the stack for a constant number of values."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(values.dtype), size=count.literal_value)

    return values(values, count), generate


@inlined
def finish(y: Pointer, row: int, product: Scalar, alpha: Scalar, beta: Scalar) -> None:
    """With beta = 0, y is not read, so that it may hold anything."""
    y[row] = alpha * product if beta == 0 else alpha * product + beta * y[row]
