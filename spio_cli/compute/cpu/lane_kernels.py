"""Several values, usually eight, as one vector. Numba's vectoriser gives up on loops as short as a sparse row."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from spio_cli.compute.cpu import packed_codes
from spio_cli.native.jit import Pointer, Scalar, inlined, instruction

LANES = packed_codes.LANES
ALPHA, BETA, ZERO = range(3)  # places in a kernel's `scalars`

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)


class _Vector(types.Type):  # type: ignore[misc]
    """Complex values lie as they do in memory: real and imaginary parts in turn."""

    def __init__(self, value: Any, lanes: int = LANES) -> None:
        self.parts = 2 if isinstance(value, types.Complex) else 1
        self.real = ir.DoubleType() if value.bitwidth // self.parts == 64 else ir.FloatType()
        self.machine_type = ir.VectorType(self.real, lanes * self.parts)
        self.lanes = lanes
        self.value = value
        super().__init__(f"Vector({value}, {lanes})")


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


def _unpacked(builder: Any, first: Any, kind: Any) -> list[Any]:
    """Eight integers as int64. Short ones are cut from whole words, since loads are what a gather runs out of."""
    if kind.bitwidth > 16:
        widen = builder.sext if kind.signed else builder.zext
        return [widen(builder.load(builder.gep(first, [_I32(lane)])), _I64) for lane in range(LANES)]
    in_a_word = 64 // kind.bitwidth
    numbers = []
    for lane in range(0, LANES, in_a_word):
        word = builder.load(_address(builder, first, _I64(lane), _I64), align=1)
        shifted = [builder.lshr(word, _I64(place * kind.bitwidth)) for place in range(in_a_word)]
        numbers += [builder.and_(number, _I64((1 << kind.bitwidth) - 1)) for number in shifted]
    return numbers


def _elements(builder: Any, vector: _Vector, start: Any, indices: list[Any]) -> Any:
    """By single loads: gather instructions are slower on many processors."""
    result = ir.Constant(vector.machine_type, None)
    for lane, index in enumerate(indices):
        element = _address(builder, start, index, vector.real)
        for part in range(vector.parts):
            loaded = builder.load(builder.gep(element, [_I32(part)]))
            result = builder.insert_element(result, loaded, _I32(lane * vector.parts + part))
    return result


def _gathering(is_padded: bool) -> Any:
    def gather(_typing: Any, x: Any, origin: Any, indices: Any, offset: Any) -> Any:
        """x[origin + index] for eight indices."""

        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            x_pointer, x_origin, index_pointer, at = arguments
            numbers = _unpacked(builder, builder.gep(index_pointer, [at]), indices.dtype)
            if is_padded:
                least = builder.neg(x_origin)
                numbers = [builder.select(builder.icmp_signed("<", each, least), least, each) for each in numbers]
            return _elements(builder, vector, builder.gep(x_pointer, [x_origin]), numbers)

        vector = _Vector(x.dtype)
        return vector(x, types.int64, indices, types.int64), generate

    return instruction(gather)


gather = _gathering(is_padded=False)
gather_padded = _gathering(is_padded=True)  # padding reads x[0], which `add_entries` then drops


def _is_mask(stored: Any) -> bool:
    return bool(stored.dtype == types.int8)


@instruction
def load_narrow(_typing: Any, stored: Any, offset: Any, table: Any) -> Any:
    """Eight values in the table's type. The stored type tells the form: floats, unsigned codes, or int8.

    An int8 stands for eight slots of a constant, with a bit set for each that is no padding.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at, table_pointer = arguments
        if not isinstance(stored.dtype, types.Integer):
            narrow = _Vector(stored.dtype)
            loaded = builder.load(_address(builder, pointer, at, narrow.machine_type), align=1)
            return loaded if narrow.real == vector.real else builder.fpext(loaded, vector.machine_type)
        if not _is_mask(stored):
            return _elements(
                builder, vector, table_pointer, _unpacked(builder, builder.gep(pointer, [at]), stored.dtype)
            )
        mask = builder.load(builder.gep(pointer, [builder.lshr(at, _I64(3))]))
        bits = builder.bitcast(mask, ir.VectorType(ir.IntType(1), LANES))
        constant = builder.load(
            _address(builder, table_pointer, _I64(1), ir.VectorType(vector.real, vector.parts)), align=1
        )
        is_entry = _shuffled(builder, bits, [lane for lane in range(LANES) for _ in range(vector.parts)])
        repeated = _shuffled(builder, constant, list(range(vector.parts)) * LANES)
        return builder.select(is_entry, repeated, ir.Constant(vector.machine_type, None))

    vector = _Vector(table.dtype)
    return vector(stored, types.int64, table), generate


@instruction
def slots_an_element(_typing: Any, stored: Any) -> Any:
    return types.int64(stored), lambda *_: _I64(LANES if _is_mask(stored) else 1)


@instruction
def narrow_value(_typing: Any, stored: Any, offset: Any, table: Any) -> Any:
    """As `load_narrow`, for one value where there is no padding. An int8 array is not read."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def read(pointer: Any, at: Any, kind: Any) -> Any:
            return context.unpack_value(builder, kind, builder.gep(pointer, [at]))

        pointer, at, table_pointer = arguments
        if _is_mask(stored):
            return read(table_pointer, _I64(1), table.dtype)
        element = read(pointer, at, stored.dtype)
        if isinstance(stored.dtype, types.Integer):
            return read(table_pointer, builder.zext(element, _I64), table.dtype)
        return context.cast(builder, element, stored.dtype, table.dtype)

    return table.dtype(stored, types.int64, table), generate


@instruction
def multiply_add(_typing: Any, sums: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def fused(total: Any, a: Any, b: Any) -> Any:
            return builder.fadd(total, builder.fmul(a, b, flags=["contract"]), flags=["contract"])

        total, a, b = arguments
        if sums.parts == 1:
            return fused(total, a, b)
        # a b = a Re(b) + (i a) Im(b)
        pairs = range(0, 2 * sums.lanes, 2)
        real = _shuffled(builder, b, [place for pair in pairs for place in (pair, pair)])
        imaginary = _shuffled(builder, b, [place for pair in pairs for place in (pair + 1, pair + 1)])
        swapped = _shuffled(builder, a, [place for pair in pairs for place in (pair + 1, pair)])
        turned = builder.fmul(swapped, sums.machine_type([-1.0, 1.0] * sums.lanes))
        return fused(fused(total, a, real), turned, imaginary)

    return sums(sums, left, right), generate


@instruction
def _without_padding(_typing: Any, values: Any, factors: Any) -> Any:
    """The factors, with 0 wherever the value has no bit set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        slots = values.lanes * values.parts
        bits = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(values.value.bitwidth // values.parts), slots))
        if values.parts == 2:
            bits = builder.or_(bits, _shuffled(builder, bits, [slot ^ 1 for slot in range(slots)]))
        is_entry = builder.icmp_unsigned("!=", bits, ir.Constant(bits.type, None))
        return builder.select(is_entry, arguments[1], ir.Constant(factors.machine_type, None))

    return factors(values, factors), generate


@inlined
def add_entries(sums: Scalar, values: Scalar, factors: Scalar) -> Scalar:
    """`multiply_add` for a padded layout, where 0 times an infinity in x must not spoil the row."""
    return multiply_add(sums, values, _without_padding(values, factors))


@instruction
def is_entry(_typing: Any, values: Any, offset: Any) -> Any:
    """Whether the value there has any bit set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at = arguments
        bits = builder.load(_address(builder, pointer, at, ir.IntType(values.dtype.bitwidth)), align=1)
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(values, types.int64), generate


@instruction
def spread(_typing: Any, values: Any, offset: Any, lanes: Any) -> Any:
    """One value, in each of a constant number of lanes."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at, _ = arguments
        value = builder.load(_address(builder, pointer, at, ir.VectorType(vector.real, vector.parts)), align=1)
        return _shuffled(builder, value, list(range(vector.parts)) * vector.lanes)

    vector = _Vector(values.dtype, lanes.literal_value)
    return vector(values, types.int64, lanes), generate


def _masked(builder: Any, vector: _Vector, verb: str, count: Any, arguments: list[Any], rest: list[Any]) -> Any:
    """LLVM's load or store of the first `count` lanes, which touches no memory beyond them."""
    slots = vector.lanes * vector.parts
    lanes = ir.Constant(ir.VectorType(_I32, slots), [slot // vector.parts for slot in range(slots)])
    limit = builder.insert_element(ir.Constant(lanes.type, None), builder.trunc(count, _I32), _I32(0))
    passed = [*arguments, _I32(1), builder.icmp_signed("<", lanes, _shuffled(builder, limit, [0] * slots)), *rest]
    kind = ir.FunctionType(vector.machine_type if rest else ir.VoidType(), [each.type for each in passed])
    name = f"llvm.masked.{verb}.v{slots}f{vector.value.bitwidth // vector.parts}.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), passed)


@instruction
def load_first(_typing: Any, values: Any, offset: Any, count: Any, like: Any) -> Any:
    """`count` values, and zeros to fill a vector like the given one. A constant count of all lanes costs nothing."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at, wanted, _ = arguments
        address = _address(builder, pointer, at, like.machine_type)
        return _masked(builder, like, "load", wanted, [address], [ir.Constant(like.machine_type, None)])

    return like(values, types.int64, types.int64, like), generate


@instruction
def store_first(_typing: Any, values: Any, offset: Any, count: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, at, wanted, stored = arguments
        _masked(builder, vector, "store", wanted, [stored, _address(builder, pointer, at, vector.machine_type)], [])
        return context.get_dummy_value()

    return types.void(values, types.int64, types.int64, vector), generate


@instruction
def added(_typing: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _context, builder, _signature, arguments: builder.fadd(*arguments)


@instruction
def moved(_typing: Any, pointer: Any, offset: Any) -> Any:
    """`pointer + offset`, as in C."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return pointer(pointer, types.int64), generate


@instruction
def claimed(_typing: Any, counter: Any) -> Any:
    """`counter[0]`, which goes up by one. No two threads get the same number."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.atomic_rmw("add", arguments[0], _I64(1), "monotonic")

    return types.int64(counter), generate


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
def scaled(alpha: Scalar, value: Scalar) -> Scalar:
    """A complex 1 would turn an infinity into NaN."""
    return value if alpha == 1 else alpha * value


@inlined
def finish(y: Pointer, row: int, product: Scalar, alpha: Scalar, beta: Scalar) -> None:
    """With beta = 0, y is not read, so that it may hold anything."""
    y[row] = scaled(alpha, product) if beta == 0 else scaled(alpha, product) + scaled(beta, y[row])
