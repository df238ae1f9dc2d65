"""`spio cache warm`: run small jobs that between them call the kernels of all usual jobs."""

import os
import tempfile
from contextlib import suppress
from typing import Any

import numpy as np

from spio_cli.analysis.describe import InfoOptions, describe
from spio_cli.checks.rules import OPERATIONS
from spio_cli.checks.run import VerifyOptions, verify_file
from spio_cli.codecs.registry import CODECS
from spio_cli.conversion.run import Converter, Request
from spio_cli.core.budget import Budget
from spio_cli.core.errors import RequestError
from spio_cli.core.options import Changes, LayoutOptions, ReadOptions, WriteOptions
from spio_cli.layouts.registry import LAYOUTS

_SIDE = 80


def exercise_kernels() -> None:
    """Kernels for 64-bit indices and for `bench` are left to their first use."""
    with tempfile.TemporaryDirectory(prefix="spio-") as folder:
        for field, value in (("real", "{}.5D0"), ("real", "{}.5"), ("complex", "{}.5 1"), ("pattern", "")):
            source = os.path.join(folder, "source.mtx")
            _write_sample(source, field, value)
            for dtype in (None, "float32") if field == "real" else (None,):
                for layout in LAYOUTS:
                    _convert(source, "rocsparseio", layout=layout, dtype=dtype)
                _convert(source, "rocsparseio", Budget(1), dtype=dtype)  # in bands
            for codec in CODECS.values():
                with suppress(RequestError):  # not every codec holds every type
                    _convert(source, codec.name)
            describe(source, ReadOptions(), InfoOptions(), Budget())
            verify_file(source, ReadOptions(), VerifyOptions(operations=OPERATIONS, against=source), Budget())


def _write_sample(path: str, field: str, value: str) -> None:
    """Unsorted, with short rows and long ones."""
    rows, cols = np.nonzero(np.tri(_SIDE))
    lines = [
        f"{row + 1} {col + 1} {value.format(row)}".rstrip() for row, col in zip(rows[::-1], cols[::-1], strict=True)
    ]
    with open(path, "w") as file:
        print(
            f"%%MatrixMarket matrix coordinate {field} general",
            f"{_SIDE} {_SIDE} {len(lines)}",
            *lines,
            sep="\n",
            file=file,
        )


def _convert(source: str, codec: str, budget: Budget | None = None, **options: Any) -> None:
    request = Request(LayoutOptions(**options), Changes(), WriteOptions(codec, verify=True), budget or Budget())
    Converter(f"{source}.{codec}", request).convert_file(source, ReadOptions(), replaces_own_codec=True)
