"""One pass over sorted rows."""

import math

from spio_cli.native.jit import Pointer, kernel

# The flags in a serialised column index.
_COMPLEX_BIT = 62
_INTEGER_BIT = 63


@kernel
def sum_rows(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, magnitudes: Pointer, height: int, diagonal: Pointer,
    others: Pointer,
) -> None:  # fmt: skip
    """For each row, the magnitude on the diagonal (-1 if none is stored) and the sum of the rest."""
    for row in range(height):
        own = -1.0
        total = 0.0
        for entry in range(pointers[row], pointers[row + 1]):
            is_diagonal = indices[entry] == row_ids[row]
            own = magnitudes[entry] if is_diagonal else own
            total += 0.0 if is_diagonal else magnitudes[entry]
        diagonal[row] = own
        others[row] = total


@kernel
def survey(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, numbers: Pointer, height: int, slack: float,
    figures: Pointer, counts: Pointer,
) -> None:  # fmt: skip
    """The fields of a `BandSurvey`, in their order. The rows are summed and judged as `RowSums` does it."""
    least = least_size = math.inf
    greatest = -math.inf
    largest_sum = 0.0
    zeros = on_diagonal = zeros_on_diagonal = outweighed = dominant = 0
    for row in range(height):
        own = -1.0
        others = 0.0
        for entry in range(pointers[row], pointers[row + 1]):
            number = numbers[entry]
            size = abs(number)
            nonzero_size = size if size != 0 else math.inf
            least = number if number < least else least
            greatest = number if number > greatest else greatest
            least_size = nonzero_size if nonzero_size < least_size else least_size
            zeros += size == 0
            is_diagonal = indices[entry] == row_ids[row]
            own = size if is_diagonal else own
            others += 0.0 if is_diagonal else size
        weight = 0.0 if own == -1 else own
        on_diagonal += own != -1
        zeros_on_diagonal += own == 0
        outweighed += not weight >= others / slack
        dominant += own / slack > others
        total = others + weight
        largest_sum = total if total > largest_sum or total != total else largest_sum
    figures[0] = least
    figures[1] = greatest
    figures[2] = least_size
    figures[3] = max(-least, greatest, 0.0) + 0.0  # never −0
    figures[4] = largest_sum
    counts[0] = zeros
    counts[1] = on_diagonal
    counts[2] = zeros_on_diagonal
    counts[3] = outweighed
    counts[4] = dominant


@kernel
def count_cells(
    row_cells: Pointer, pointers: Pointer, indices: Pointer, height: int, scale: float, width: int, cells: Pointer
) -> None:
    for row in range(height):
        for entry in range(pointers[row], pointers[row + 1]):
            cell = int((indices[entry] + 0.5) * scale)
            cells[row_cells[row] * width + (cell if cell < width else width - 1)] += 1


@kernel
def serialise(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, words: Pointer, is_integer: Pointer, height: int,
    fields: int, out: Pointer,
) -> int:  # fmt: skip
    """The words that the fingerprint hashes. Returns how many there are."""
    at = 0
    for row in range(height):
        start = at
        count = 0
        at += 2
        for entry in range(pointers[row], pointers[row + 1]):
            real = words[entry * fields]
            imaginary = words[entry * fields + 1] if fields == 2 else 0
            is_complex = imaginary << 1 != 0  # a zero of either sign is no imaginary part
            if real != 0 or is_complex:
                out[at] = indices[entry] | is_complex << _COMPLEX_BIT | (is_integer[entry] != 0) << _INTEGER_BIT
                out[at + 1] = real
                out[at + 2] = imaginary
                at += 2 + is_complex
                count += 1
        out[start] = row_ids[row]
        out[start + 1] = count
        if count == 0:
            at = start
    return at
