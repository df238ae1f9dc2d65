"""What `--fixture` adds to a raw folder: a vector or a table x, the product y = Ax, its tolerance, and a C header."""

from typing import NamedTuple

import numpy as np

from spio_cli.codecs.contract import Output
from spio_cli.codecs.formats.raw.c_header import FixtureTable, header_text
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError
from spio_cli.files.folders import FolderSink
from spio_cli.layouts.shared.plan import ArraySpec
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.rounding import random_operand, rounding_bound

_SEED = 0
_BYTES_AN_ELEMENT = 64  # of a row or a column: a few complex doubles, with their temporary copies


class _Product(NamedTuple):
    values: Array
    magnitudes: Array  # Σ|terms|
    lengths: Array


def write_fixture(folder: FolderSink, output: Output, table: FixtureTable | None) -> None:
    """The vectors have the plan's shape, so they include the rows and columns that whole blocks add."""
    plan = output.plan
    rows, cols = plan.shape
    width = table.columns if table else 1
    folder.context.budget.require(_BYTES_AN_ELEMENT * (rows + cols) * width, "holding the vectors of --fixture")
    dtype = plan.dtype if plan.dtype.kind in "fc" else np.dtype(np.float64)
    x = random_operand(np.random.default_rng(_SEED), (cols, width), dtype)
    product = _product(output.full, x, rows=rows)
    _require_no_overflow(product, dtype)
    tolerance = rounding_bound(product.magnitudes, growth=np.sqrt(product.lengths), dtype=dtype)
    tables = {"x": x, "y": product.values.astype(dtype), "tolerance": tolerance}
    vectors = {name: each.ravel("F" if table and table.order == "column" else "C") for name, each in tables.items()}
    for name, vector in vectors.items():
        stored = vector.astype(vector.dtype.newbyteorder("<"), copy=False)
        folder.file(f"{name}.bin").write(stored.view(np.uint8))
    specs = {name: ArraySpec(vector.dtype, len(vector)) for name, vector in vectors.items()}
    folder.file("matrix.h").write(header_text(plan, vectors=specs, name=output.name, table=table).encode())


def _product(matrix: Matrix, x: Array, *, rows: int) -> _Product:
    """In double precision, from the matrix and not from its layout, a band at a time."""
    x = x.astype(np.result_type(x.dtype, np.float64))
    shape = (rows, x.shape[1])
    product = _Product(np.zeros(shape, x.dtype), magnitudes=np.zeros(shape), lengths=np.zeros((rows, 1), np.int64))
    for band in matrix.small_bands():
        if not np.isfinite(band.values).all():
            message = "the matrix holds NaN or an infinity, so no product with it could be checked"
            raise RequestError(message, hint="leave out --fixture; `spio verify --require finite` finds those entries")
        lengths = band.lengths()
        filled = np.flatnonzero(lengths)
        starts = band.pointers[filled]
        row_ids = band.row_ids()[filled]
        with np.errstate(over="ignore", invalid="ignore"):
            for column in range(x.shape[1]):
                terms = band.values * x[band.indices, column]
                product.values[row_ids, column] = np.add.reduceat(terms, starts)
                product.magnitudes[row_ids, column] = np.add.reduceat(abs(terms), starts)
        product.lengths[row_ids, 0] = lengths[filled]
    return product


def _require_no_overflow(product: _Product, dtype: DType) -> None:
    if not (product.magnitudes < np.finfo(dtype).max / 2).all():
        hint = "use a double-precision --dtype, scale the matrix, or leave out --fixture"
        raise RequestError(f"the product may overflow {dtype}, so it could not be checked", hint=hint)
