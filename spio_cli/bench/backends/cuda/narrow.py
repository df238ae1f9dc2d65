"""What the algorithms that repack share: their result, and how narrow.cu is told the values' form."""

from typing import Any, NamedTuple

from spio_cli.bench.backends.cuda.program import C_TYPES, Launch
from spio_cli.bench.backends.narrowing import Narrowed

_MOST_SHARED_BYTES = 1 << 12


class Product(NamedTuple):
    """The launches of one product. The other fields are for a matrix that was repacked, as in a `Job`."""

    launches: list[Launch]
    matrix_bytes: int | None = None
    padding: int | None = None
    narrowed: str | None = None


def form_constants(values: Narrowed) -> dict[str, Any]:
    is_coded = len(values.table) > 0 and not values.is_constant
    is_shared = is_coded and values.table.nbytes <= _MOST_SHARED_BYTES
    return {
        "STORED": C_TYPES[values.stored.dtype.name],
        "FORM": "CONSTANT" if values.is_constant else "CODED" if is_coded else "PLAIN",
        "SHARED_VALUES": _MOST_SHARED_BYTES // values.table.itemsize if is_shared else 0,
    }


def total_bytes(*arrays: Any) -> int:
    return sum(array.nbytes for array in arrays if array is not None)
