"""Numbers right-aligned in fields of one width."""

from numba import int64

from spio_cli.codecs.text.print_kernels import write_integer, write_real
from spio_cli.native.jit import Pointer, inlined, kernel

_DIGITS = 17
_SPARE = 64  # where in the scratch space a real's second spelling starts


@inlined
def _with_exponent(scratch: Pointer, size: int) -> int:
    """Spell the shortest digits in `scratch` again at _SPARE, as -d.ddddddddddddddddE+dd. Returns their end."""
    at = int64(scratch[0] == 45)
    scratch[_SPARE] = 45
    first = _SPARE + at
    for k in range(_DIGITS + 1):
        scratch[first + k] = 48
    count, power, is_fraction = 0, -1, False
    while at < size and scratch[at] != 101:
        if scratch[at] == 46:
            is_fraction = True
        elif count or scratch[at] != 48:
            scratch[first + count + (count > 0)] = scratch[at]
            count, power = count + 1, power + (not is_fraction)
        else:
            power -= is_fraction
        at += 1
    exponent = 0
    for k in range(at + 2, size):
        exponent = 10 * exponent + scratch[k] - 48
    power = (power - exponent if scratch[at + 1] == 45 else power + exponent) if count else 0
    at = first + _DIGITS + 1
    scratch[first + 1], scratch[at], scratch[at + 1], scratch[at + 2] = 46, 69, 45 if power < 0 else 43, 48
    return write_integer(scratch, at + 2 + (abs(power) < 10), abs(power))


@kernel
def write_fields(
    numbers: Pointer, count: int, per_line: int, width: int, is_real: int, scratch: Pointer, out: Pointer
) -> int:
    """`numbers` are integers, or the bits of doubles. `out` is full of blanks. Returns the length of the text."""
    at = column = 0
    for position in range(count):
        start = 0
        if is_real:
            end = write_real(scratch, int64(0), int64(numbers[position]), int64(0), int64(1))
            if scratch[end - 1] <= 57:  # not inf or nan
                start, end = _SPARE, _with_exponent(scratch, end)
        else:
            end = write_integer(scratch, 0, numbers[position])
        at += width
        for k in range(start, end):
            out[at - end + k] = scratch[k]
        column += 1
        if column == per_line or position == count - 1:
            out[at] = 10
            at, column = at + 1, 0
    return at
