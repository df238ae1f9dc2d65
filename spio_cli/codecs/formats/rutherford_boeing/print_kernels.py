"""Numbers right-aligned in fields of one width."""

from numba import int64

from spio_cli.codecs.text.numbers.characters import LOWER_E, MINUS, NEWLINE, NINE, PLUS, POINT, UPPER_E, ZERO
from spio_cli.codecs.text.printing.print_kernels import write_integer, write_real
from spio_cli.native.jit import Pointer, inlined, kernel

_DIGITS = 17
_SPARE = 64  # where in the scratch space a real's second spelling starts


@inlined
def _with_exponent(scratch: Pointer, size: int) -> int:
    """Spell the shortest digits in `scratch` again at _SPARE, as -d.ddddddddddddddddE+dd. Returns their end."""
    at = int64(scratch[0] == MINUS)
    scratch[_SPARE] = MINUS
    first = _SPARE + at
    for k in range(_DIGITS + 1):
        scratch[first + k] = ZERO
    count = 0
    power = -1
    is_fraction = False
    while at < size and scratch[at] != LOWER_E:
        if scratch[at] == POINT:
            is_fraction = True
        elif count or scratch[at] != ZERO:
            scratch[first + count + (count > 0)] = scratch[at]  # the point comes after the first
            count += 1
            power += not is_fraction
        else:
            power -= is_fraction
        at += 1
    exponent = 0
    for k in range(at + 2, size):
        exponent = 10 * exponent + scratch[k] - ZERO
    if not count:
        power = 0
    elif scratch[at + 1] == MINUS:
        power -= exponent
    else:
        power += exponent
    at = first + _DIGITS + 1
    scratch[first + 1] = POINT
    scratch[at] = UPPER_E
    scratch[at + 1] = MINUS if power < 0 else PLUS
    scratch[at + 2] = ZERO
    keeps_zero = abs(power) < 10
    return write_integer(scratch, at + 2 + keeps_zero, abs(power))


@kernel
def write_fields(
    numbers: Pointer, count: int, per_line: int, width: int, is_real: int, scratch: Pointer, out: Pointer
) -> int:
    """`numbers` are integers, or the bits of doubles. `out` is full of blanks. Returns the length of the text."""
    at = 0
    column = 0
    for position in range(count):
        start = 0
        if is_real:
            end = write_real(scratch, int64(0), int64(numbers[position]), int64(0), int64(1))
            if scratch[end - 1] <= NINE:  # not inf or nan
                start = _SPARE
                end = _with_exponent(scratch, end)
        else:
            end = write_integer(scratch, 0, numbers[position])
        at += width
        for k in range(start, end):
            out[at - end + k] = scratch[k]
        column += 1
        if column == per_line or position == count - 1:
            out[at] = NEWLINE
            at += 1
            column = 0
    return at
