"""`spio cache warm`: run small jobs that between them call the kernels of all usual jobs."""

import os
import tempfile
from contextlib import suppress
from typing import Any

import numpy as np

from spio_cli import api
from spio_cli.checks.verify.rules import OPERATIONS
from spio_cli.codecs.registry import CODECS
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.matrix.band import Triplets
from spio_cli.matrix.sorting import bucketing
from spio_cli.native.threads import ALONE

_SIDE = 80
_GRID = "12x12"
# A field of Matrix Market, with a value for it. The first spelling takes the tokenizer.
_SAMPLES = (("real", "{}.5D0"), ("real", "{}.5"), ("complex", "{}.5 1"), ("pattern", ""))
_RESHAPINGS: tuple[dict[str, Any], ...] = (
    {"rows": "::2", "cols": "::-1", "scale": "ruiz"},
    {"symmetrize": "sum", "shift": 1.0, "scale": "jacobi", "reorder": "rcm"},
)


def exercise_kernels() -> None:
    """Kernels for 64-bit indices and for `bench` are left to their first use."""
    with tempfile.TemporaryDirectory(prefix="spio-") as folder:
        source = os.path.join(folder, "source.mtx")
        for field, value in _SAMPLES:
            _write_sample(source, field, value)
            for dtype in (None, "float32") if field == "real" else (None,):
                for layout in LAYOUTS:
                    _convert(source, "rocsparseio", layout=layout, dtype=dtype)
                _convert(source, "rocsparseio", memory_limit=1, dtype=dtype)  # larger than memory
            for codec in CODECS.values():
                with suppress(RequestError):  # not every codec holds every type
                    _convert(source, codec.name)
            api.info(source, solver=True)
            for changes in _RESHAPINGS:
                api.info(source, **changes)
            api.verify(source, operations=OPERATIONS, against=source)
            for symmetry in ("general", "symmetric"):
                _write_sample(source, field, value, symmetry=symmetry, by_columns=True)
                _convert(source, "rocsparseio")
                api.info(source)
        for dtype in ("float64", "complex128", "bool"):
            indices = np.arange(_SIDE, dtype=np.int32)
            bucketing.sorted_band(
                Triplets(indices, indices.copy(), np.ones(_SIDE, dtype)), _SIDE, Context(threads=ALONE)
            )
        api.generate("poisson", source, size=_GRID)
        api.solve(source, compare=True)
        named = os.path.join(folder, "named.csv")
        with open(named, "w") as file:
            file.write("source,target,weight\na,b,2.5\n")
        _convert(named, "edges")


def _write_sample(path: str, field: str, value: str, *, symmetry: str = "general", by_columns: bool = False) -> None:
    """A lower triangle, which has short rows and long ones. Unless it goes by columns, it is unsorted."""
    positions = np.argwhere(np.tri(_SIDE).T)[:, ::-1] if by_columns else np.argwhere(np.tri(_SIDE))[::-1]
    lines = [f"%%MatrixMarket matrix coordinate {field} {symmetry}", f"{_SIDE} {_SIDE} {len(positions)}"]
    lines += [f"{row + 1} {col + 1} {value.format(row)}".rstrip() for row, col in positions]
    with open(path, "w") as file:
        file.write("\n".join(lines) + "\n")


def _convert(source: str, codec: str, **options: Any) -> None:
    api.convert(source, f"{source}.{codec}", to_codec=codec, verify=True, **options)
