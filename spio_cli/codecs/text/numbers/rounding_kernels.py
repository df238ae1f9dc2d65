"""Round a decimal of any length exactly, where its first nineteen digits leave two doubles in doubt.

The decimal and the point halfway between the two become whole numbers, in words from the lowest up, and are compared.
"""

from numba import int64, uint64

from spio_cli.codecs.text.numbers.characters import ZERO
from spio_cli.codecs.text.numbers.digit_kernels import TENS, WORD_DIGITS
from spio_cli.native.jit import Pointer, Word, inlined, kernel, multiply_high, words_on_stack

# No halfway point has more significant digits than this, so those after it only tell whether the decimal is above one.
_MOST_DIGITS = 768
_WORDS = 64  # enough for those digits, and for the power of five that goes with them
_FRACTION_BITS = 52
_EXPONENT_BIAS = 1075
_TWOS_A_WORD = 63


@kernel
def _multiply_add(words: Pointer, size: int, factor: Word, addend: Word) -> int:
    """Returns the new size."""
    carry = addend
    for at in range(size):
        low = words[at] * factor + carry
        carry = multiply_high(words[at], factor) + uint64(low < carry)
        words[at] = low
    words[size] = carry
    return size + (carry != 0)


@kernel
def _scale(words: Pointer, size: int, fives: int, twos: int) -> int:
    """Multiply by those of the two powers that are positive. Returns the new size."""
    while fives > 0 or twos > 0:
        if fives > 0:
            step = min(fives, WORD_DIGITS)
            factor = TENS[uint64(step)] >> uint64(step)
            fives -= step
        else:
            step = min(twos, _TWOS_A_WORD)
            factor = uint64(1) << uint64(step)
            twos -= step
        size = _multiply_add(words, size, factor, uint64(0))
    return size


@inlined
def _compare(left: Pointer, left_size: int, right: Pointer, right_size: int) -> int:
    if left_size != right_size:
        return left_size - right_size
    at = left_size - 1
    while at and left[at] == right[at]:
        at -= 1
    return int64(left[at] > right[at]) - int64(left[at] < right[at])


@kernel
def round_exactly(text: Pointer, start: int, end: int, power: int, below: int) -> int:
    """The bits `below`, or the next double's. The digits from `start` to `end`, less any point, are times 10**power."""
    decimal = words_on_stack(_WORDS)
    size = 0
    group = uint64(0)
    in_group = 0
    digits = 0
    is_cut = False
    for at in range(start, end):
        digit = uint64(text[at] - ZERO)
        if digit < uint64(10) and (digits or digit):
            if digits == _MOST_DIGITS:
                is_cut |= digit != 0
                power += 1
                continue
            group = group * uint64(10) + digit
            in_group += 1
            digits += 1
            if in_group == WORD_DIGITS:
                size = _multiply_add(decimal, size, TENS[WORD_DIGITS], group)
                group = uint64(0)
                in_group = 0
    size = _multiply_add(decimal, size, TENS[uint64(in_group)], group)

    exponent = below >> _FRACTION_BITS
    mantissa = below & ((1 << _FRACTION_BITS) - 1) | int64(exponent > 0) << _FRACTION_BITS
    halfway = words_on_stack(_WORDS)
    halfway[0] = 2 * mantissa + 1
    twos = max(exponent, 1) - _EXPONENT_BIAS - 1 - power
    size = _scale(decimal, size, power, -twos)
    halfway_size = _scale(halfway, int64(1), -power, twos)
    order = _compare(decimal, size, halfway, halfway_size)
    return below + (order > 0 or (order == 0 and (is_cut or below & 1 == 1)))
