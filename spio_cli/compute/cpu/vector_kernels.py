"""The operations of a `Space`, on a range of elements. `scalars` holds a, b and zero in the vectors' type."""

from spio_cli.native.jit import Pointer, reordering_kernel


@reordering_kernel
def dot(first: int, last: int, scalars: Pointer, total: Pointer, x: Pointer, y: Pointer) -> None:
    result = scalars[2]
    for at in range(first, last):
        result += x[at].conjugate() * y[at]
    total[0] = result


@reordering_kernel
def combine(first: int, last: int, scalars: Pointer, total: Pointer, x: Pointer, y: Pointer) -> None:
    a = scalars[0]
    b = scalars[1]
    result = scalars[2]
    for at in range(first, last):
        new = a * x[at] + b * y[at] if b != 0 else a * x[at]
        y[at] = new
        result += new.conjugate() * new
    total[0] = result


@reordering_kernel
def rescale(first: int, last: int, scalars: Pointer, total: Pointer, x: Pointer, y: Pointer, p: Pointer) -> None:
    a = scalars[0]
    b = scalars[1]
    result = scalars[2]
    for at in range(first, last):
        old = x[at]
        new = a * p[at] * old + b * y[at] if b != 0 else a * p[at] * old
        y[at] = new
        result += old.conjugate() * new
    total[0] = result


@reordering_kernel
def advance(
    first: int, last: int, scalars: Pointer, total: Pointer, x: Pointer, y: Pointer, p: Pointer, q: Pointer
) -> None:
    a = scalars[0]
    result = scalars[2]
    for at in range(first, last):
        x[at] += a * p[at]
        new = y[at] - a * q[at]
        y[at] = new
        result += new.conjugate() * new
    total[0] = result
