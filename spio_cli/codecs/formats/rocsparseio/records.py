"""The records of rocsparseio, as a table that reader and writer share."""

import re
from typing import NamedTuple

import numpy as np

MAGIC = b"ROCSPARSEIO.1".ljust(16, b"\0")
NAME_BYTES = 512
UNNAMED = "unknown"

# By code. Upstream calls code 4 "complex32" and code 5 "complex64", after the width of one part.
TYPES = tuple(np.dtype(name) for name in ("int32", "int64", "float32", "float64", "complex64", "complex128", "int8"))
ORDERS = ("row", "column")

VECTOR, DENSE, COMPRESSED, BLOCKED, COO, DIA, ELL, HYB, MODIFIED = range(9)


class Record(NamedTuple):
    """A header of u64 fields. One called `:name` is the type of array `name`, and the arrays follow in this order."""

    fields: tuple[str, ...]
    layouts: tuple[str, ...]  # by the field `direction`, if there is one

    @property
    def arrays(self) -> list[str]:
        return [field[1:] for field in self.fields if field.startswith(":")]


def _record(fields: str, *layouts: str) -> Record:
    return Record(fields=tuple(fields.split()), layouts=layouts)


_COMPRESSED_FIELDS = "direction rows cols count :pointers :indices :values base"
RECORDS = {
    VECTOR: _record(":values rows", "dense"),
    DENSE: _record("order rows cols :values", "dense"),
    COMPRESSED: _record(_COMPRESSED_FIELDS, "csr", "csc"),
    BLOCKED: _record(
        "direction order rows cols count block_rows block_cols :pointers :indices :values base", "bsr", "bsc"
    ),
    COO: _record("rows cols count :rows :cols :values base", "coo"),
    DIA: _record("rows cols count :offsets :values base", "dia"),
    ELL: _record("rows cols width :indices :values base", "ell"),
    HYB: _record("rows cols count :coo_rows :coo_cols :coo_values coo_base width :ell_indices :ell_values base", "hyb"),
    MODIFIED: _record(_COMPRESSED_FIELDS, "mcsr", "mcsr"),
}

# The array whose length the field `count` repeats.
COUNTED = {
    COMPRESSED: "indices",
    BLOCKED: "indices",
    COO: "values",
    DIA: "offsets",
    HYB: "coo_values",
    MODIFIED: "indices",
}


def is_mislabelled_by_rocalution(kind: int, fields: dict[str, int]) -> bool:
    """Whether rocALUTION could have written this record, which it marks row-major and stores column-major."""
    if kind == BLOCKED:
        return fields["direction"] == fields["order"] == 0 and fields["block_rows"] == fields["block_cols"]
    return kind == DENSE and fields["order"] == 0


def looks_like_file_name(name: str) -> bool:
    """rocALUTION names a record after the path that it was written to."""
    return bool(re.search(r"[/\\]|\.[A-Za-z]\w*$", name))
