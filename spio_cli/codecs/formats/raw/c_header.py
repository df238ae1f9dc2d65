"""Filling in `matrix.h.in` for one plan. The result is C99, C++ and CUDA at once."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from string import Template, ascii_letters, digits
from typing import NamedTuple

import numpy as np

from spio_cli.layouts.shared.plan import ArraySpec, Plan

_C_TYPES = {
    "float32": "float",
    "float64": "double",
    "complex64": "MATRIX_COMPLEX",
    "complex128": "MATRIX_COMPLEX",
    "bool": "uint8_t",
    "int8": "int8_t",
    "uint16": "uint16_t",
    "int32": "int32_t",
    "int64": "int64_t",
}
_PLAIN_BYTES = frozenset(f"{ascii_letters}{digits} _-+.,:()".encode())
_LONGEST_STRING = 4095  # that C99 promises to compile


class FixtureTable(NamedTuple):
    """The x and y of a fixture for SpMM."""

    columns: int
    order: str


def header_text(plan: Plan, *, vectors: Mapping[str, ArraySpec], name: str | None, table: FixtureTable | None) -> str:
    arrays = {**plan.arrays, **vectors}
    scalar = vectors["x"].dtype
    constants = dict(_constants(plan, name))
    if table:
        constants |= {"x_columns": table.columns, "x_by_rows": int(table.order == "row")}
    constants |= {f"{array}_count": spec.size for array, spec in arrays.items()}
    counts = {array: _macro(f"{array}_count") for array in arrays}
    types = {"value": plan.dtype, "scalar": scalar} | {array: spec.dtype for array, spec in arrays.items()}
    template = Template(files(__package__).joinpath("matrix.h.in").read_text(encoding="ascii"))
    return template.substitute(
        constants="\n".join(f"#define {_macro(key)} {value}" for key, value in constants.items()),
        results=counts["y"] if table else _macro("rows"),
        noun="elements" if table else "rows",
        real=_C_TYPES[np.finfo(scalar).dtype.name],
        types="\n".join(f"typedef {_C_TYPES[dtype.name]} matrix_{key}_t;" for key, dtype in types.items()),
        members="\n".join(f"    matrix_{array}_t *{array};" for array in arrays),
        reads="\n".join(f"    MATRIX_READ({array}, {count});" for array, count in counts.items()),
        frees="\n".join(f"    free(fixture->{array});" for array in arrays),
        uploads="\n".join(
            f"    if (matrix_copy_to_gpu(&on_gpu->{array}, fixture->{array}, {count})) return 1;"
            for array, count in counts.items()
        ),
    )


def _constants(plan: Plan, name: str | None) -> Iterator[tuple[str, int | str]]:
    rows, cols = plan.shape
    yield "name", _string_literal(name or "")
    yield "is_complex", int(plan.dtype.kind == "c")
    facts = {"layout": plan.layout, "dtype": plan.dtype.name, "rows": rows, "cols": cols, "nnz": plan.nnz}
    for key, value in {**facts, "base": plan.base, **plan.parameters}.items():
        if isinstance(value, str):
            yield key, _string_literal(value)
            yield f"{key}_{value}", 1  # the preprocessor cannot compare strings
        else:
            yield key, int(value)


def _macro(key: str) -> str:
    return f"MATRIX_{key.upper().replace('-', '_')}"


def _string_literal(text: str) -> str:
    """Octal escapes end after three digits, and leave no quote, trigraph or comment mark to act."""
    data = text.encode(errors="backslashreplace")[:_LONGEST_STRING]
    spelt = "".join(chr(byte) if byte in _PLAIN_BYTES else f"\\{byte:03o}" for byte in data)
    return f'"{spelt}"'
