"""What the algorithms that repack share: their result, and how narrow.cu is told the values' form."""

from typing import Any, NamedTuple

from spio_cli.bench.backends.cuda.program import C_TYPES, Launch
from spio_cli.bench.backends.narrowing import Narrowed

MOST_SHARED_CODES = 1 << 10
"""A kernel that fills shared memory has little cache left for a table of values, so the table must fit there too."""


class Product(NamedTuple):
    """The launches of one product. The other fields are for a matrix that was repacked, as in a `Job`."""

    launches: list[Launch]
    matrix_bytes: int | None = None
    padding: int | None = None
    narrowed: str | None = None


def form_constants(values: Narrowed, *, is_shared: bool) -> dict[str, Any]:
    """`is_shared` is for a kernel whose blocks live long enough to repay a copy of the table."""
    is_coded = values.has_table and not values.is_constant
    room = 1 << (len(values.table) - 1).bit_length()  # a power of two, so that few kernels are compiled
    return {
        "STORED": C_TYPES[values.stored.dtype.name],
        "FORM": "CONSTANT" if values.is_constant else "CODED" if is_coded else "PLAIN",
        "SHARED_VALUES": room if is_coded and is_shared else 0,
    }


def wide_type(extent: int) -> str:
    return "int32" if extent < 2**31 else "int64"


def total_bytes(*arrays: Any) -> int:
    return sum(array.nbytes for array in arrays if array is not None)
