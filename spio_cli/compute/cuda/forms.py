"""What the algorithms that repack share: how forms.cu is told the values' form."""

from typing import Any

from spio_cli.compute.cuda.program import C_TYPES
from spio_cli.compute.narrowing import Narrowed

MOST_SHARED_CODES = 1 << 10
"""A kernel that fills shared memory has little cache left for a table of values, so the table must fit there too."""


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
