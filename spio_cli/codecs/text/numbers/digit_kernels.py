"""Digits to integers, and integers to the nearest double by Eisel and Lemire's method, which equals `float()`.

The instructions are spelt in LLVM because they compile at once, and every first run waits for the parser.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, types, uint64

from spio_cli.codecs.text.numbers.characters import ZERO
from spio_cli.native.jit import Word, inlined, instruction, leading_zeros, multiply_high, rarely

INFINITY = 0x7FF0_0000_0000_0000
WORD_DIGITS = 19
"""Any number of so many digits fits a uint64, and any of fewer an int64."""
BLOCK_BYTES = 32
"""What `non_digits` and `bytes_equal` look at."""
PAIRED_DIGITS = 8
SHORT_DIGITS = 16
LONG_DIGITS = 24
TOO_LONG = -1  # every bit of the word is set
TENS = np.array([10**power for power in range(WORD_DIGITS + 1)], np.uint64)

_LOWEST_POWER = -342
_HIGHEST_POWER = 308
_LOG2_OF_TEN = 217706  # times 2**16
_FRACTION_BITS = 52
_HIGHEST_EXPONENT = 2046
_I64 = ir.IntType(64)


def _power_of_five(power: int) -> tuple[int, int]:
    """The leading 128 bits of 5**power, rounded as the method requires."""
    if power >= 0:
        scaled = 5**power << 128
    else:
        bits = (5**-power).bit_length()
        scaled = (1 << (bits + 127 if power >= -27 else 2 * bits + 128)) // 5**-power + 1
    return divmod(scaled >> (scaled.bit_length() - 128), 1 << 64)


_FIVES = np.array([half for q in range(_LOWEST_POWER, _HIGHEST_POWER + 1) for half in _power_of_five(q)], np.uint64)


@instruction
def non_digits(_typing: Any, text: Any, at: Any) -> Any:
    """Bit k is set unless `text[at + k]` is a digit. The bits from 32 up are all set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 32)
        chunk = builder.load(builder.bitcast(builder.gep(arguments[0], arguments[1:]), vector.as_pointer()), align=1)
        digits = builder.sub(chunk, vector([ZERO] * 32))
        is_digit = builder.icmp_unsigned("<", digits, vector([10] * 32))
        return builder.not_(builder.zext(builder.bitcast(is_digit, ir.IntType(32)), _I64))

    return types.int64(text, types.int64), generate


@instruction
def bytes_equal(_typing: Any, text: Any, at: Any, byte: Any) -> Any:
    """For k below 32, bit k is set if `text[at + k]` is this byte."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, offset, wanted = arguments
        vector = ir.VectorType(ir.IntType(8), 32)
        chunk = builder.load(builder.bitcast(builder.gep(start, [offset]), vector.as_pointer()), align=1)
        in_first_lane = builder.insert_element(vector(None), builder.trunc(wanted, ir.IntType(8)), _I64(0))
        repeated = builder.shuffle_vector(in_first_lane, in_first_lane, ir.VectorType(ir.IntType(32), 32)(None))
        return builder.zext(builder.bitcast(builder.icmp_unsigned("==", chunk, repeated), ir.IntType(32)), _I64)

    return types.int64(text, types.int64, types.int64), generate


def _bytes_before(builder: Any, start: Any, end: Any, size: int) -> Any:
    address = builder.gep(start, [builder.sub(end, _I64(size))])
    return builder.load(builder.bitcast(address, ir.VectorType(ir.IntType(8), size).as_pointer()), align=1)


def _digit_mask(context: Any, builder: Any, count: Any, size: int) -> Any:
    """For `size` bytes: it turns the last `count` from characters into digits, and the others into 0."""
    masks = context.insert_const_bytes(builder.module, bytes(32) + b"\x0f" * 32, "digit_masks")
    return _bytes_before(builder, masks, builder.add(count, _I64(32)), size)


def _digits_before(context: Any, builder: Any, text: Any, end: Any, count: Any, size: int) -> Any:
    return builder.and_(_bytes_before(builder, text, end, size), _digit_mask(context, builder, count, size))


def _eights(builder: Any, digits: Any) -> list[Any]:
    """What each eight of these digits spell: pairs are joined, then fours, then eights, side by side."""
    size = digits.type.count

    def lanes(bits: int) -> Any:
        return ir.VectorType(ir.IntType(bits), 8 * size // bits)

    for bits, scale in ((16, 10), (32, 100)):
        kind = lanes(bits)
        digits = builder.mul(builder.bitcast(digits, kind), kind([(scale << bits // 2) + 1] * kind.count))
        digits = builder.lshr(digits, kind([bits // 2] * kind.count))
    kind = lanes(64)
    digits = builder.bitcast(digits, kind)
    high = builder.mul(builder.and_(digits, kind([0xFFFFFFFF] * kind.count)), kind([10000] * kind.count))
    digits = builder.add(high, builder.lshr(digits, kind([32] * kind.count)))
    return [builder.extract_element(digits, _I64(lane)) for lane in range(kind.count)]


@instruction
def short_number(_typing: Any, text: Any, end: Any, count: Any) -> Any:
    """What the `count` digits before `end` spell, for a count from 0 to SHORT_DIGITS."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, end, count = arguments
        high, low = _eights(builder, _digits_before(context, builder, start, end, count, size=SHORT_DIGITS))
        return builder.add(builder.mul(high, _I64(10**8)), low)

    return types.uint64(text, types.int64, types.int64), generate


@instruction
def number_pair(_typing: Any, text: Any, first_end: Any, first_count: Any, second_end: Any, second_count: Any) -> Any:
    """Two numbers of up to PAIRED_DIGITS each, for the work of one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, first_end, first_count, second_end, second_count = arguments
        first = _digits_before(context, builder, start, first_end, first_count, size=PAIRED_DIGITS)
        second = _digits_before(context, builder, start, second_end, second_count, size=PAIRED_DIGITS)
        in_order = ir.VectorType(ir.IntType(32), 2 * PAIRED_DIGITS)(list(range(2 * PAIRED_DIGITS)))
        numbers = _eights(builder, builder.shuffle_vector(first, second, in_order))
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.int64, 2)(text, types.int64, types.int64, types.int64, types.int64), generate


@instruction
def long_number(_typing: Any, text: Any, whole_end: Any, whole_count: Any, end: Any, decimals: Any) -> Any:
    """What the digits before a point and those after it spell together, up to LONG_DIGITS of them.

    10**19 or more comes out as TOO_LONG.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, whole_end, whole_count, end, decimals = arguments
        fraction_mask = _digit_mask(context, builder, decimals, 32)
        whole_mask = builder.xor(_digit_mask(context, builder, builder.add(whole_count, decimals), 32), fraction_mask)
        fraction = builder.and_(_bytes_before(builder, start, end, 32), fraction_mask)
        whole = builder.and_(_bytes_before(builder, start, builder.add(whole_end, decimals), 32), whole_mask)
        _, top, high, low = _eights(builder, builder.or_(whole, fraction))
        number = builder.add(builder.add(builder.mul(top, _I64(10**16)), builder.mul(high, _I64(10**8))), low)
        return builder.select(builder.icmp_unsigned("<", top, _I64(1000)), number, _I64(TOO_LONG))

    return types.uint64(text, types.int64, types.int64, types.int64, types.int64), generate


@inlined
def nearest_double(number: Word, power: int) -> int:
    """The bits of the double nearest to number × 10**power."""
    if not number:
        return 0
    if rarely(uint64(power - _LOWEST_POWER) > uint64(_HIGHEST_POWER - _LOWEST_POWER)):
        return INFINITY * (power > 0)
    zeros = leading_zeros(number)
    entry = uint64(2 * (power - _LOWEST_POWER))
    number <<= zeros
    high = multiply_high(number, _FIVES[entry])
    low = number * _FIVES[entry]
    if rarely(high & 0x1FF == 0x1FF):  # a carry from the table's lower word could reach the mantissa
        carry = multiply_high(number, _FIVES[entry | 1])
        low += carry
        high += uint64(low < carry)
    shift = int64(high >> 63) + 9
    mantissa = int64(high >> shift)
    exponent = (_LOG2_OF_TEN * power >> 16) + shift - zeros + 1076
    if rarely(uint64(exponent) >= uint64(_HIGHEST_EXPONENT)):
        if exponent > 0:
            return INFINITY
        return 0 if exponent < -63 else ((mantissa >> -exponent) + 1) >> 1
    if rarely(int64(high) << (62 - shift) == 1 << 62) and not low >> 1 and -4 <= power <= 23:
        mantissa -= 1  # exactly halfway, so round to even
    return (exponent << _FRACTION_BITS) + ((mantissa + 1) >> 1)
