"""One pass over sorted CSR that holds no zeros."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def survey_rows(
    rows: int, pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, largest: Pointer,
    weight: Pointer,
) -> None:  # fmt: skip
    """`diagonal` starts as zeros."""
    for row in range(rows):
        most = 0.0
        total = 0.0
        for entry in range(pointers[row], pointers[row + 1]):
            size = abs(values[entry])
            most = max(most, size)
            total += size
            if indices[entry] == row:
                diagonal[row] = values[entry]
        largest[row] = most
        weight[row] = total
