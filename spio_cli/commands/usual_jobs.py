"""Small jobs that between them call the kernels of all usual jobs. Each runs in an empty working folder.

Kernels for 64-bit indices, for `bench` and for rare formats are left to their first use.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from unittest.mock import patch

import numpy as np
import scipy.io
import scipy.sparse as sp

from spio_cli import api
from spio_cli.checks.verify.rules import OPERATIONS, REQUIREMENTS
from spio_cli.codecs.registry import CODECS
from spio_cli.collection.generators.registry import GENERATORS
from spio_cli.compute.cpu import caches
from spio_cli.core.errors import RequestError
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.matrix.sorting import bucketing

Job: TypeAlias = Callable[[], object]

_SIDE = 80
_LONG_ROW = 1 << 16
# Each field of Matrix Market, with a value for it.
_FIELDS = {"real": "{}.5", "complex": "{}.5 1", "pattern": "", "integer": "1{}"}
_RESHAPINGS: tuple[dict[str, Any], ...] = (
    {"rows": "::2", "cols": "::-1", "scale": "ruiz"},
    {"rows": "nnz>2", "cols": "nnz>2", "drop_empty": "both", "drop_zeros": True, "transpose": True},
    {"symmetrize": "sum", "shift": 1.0, "scale": "jacobi", "reorder": "rcm"},
    {"symmetrize": "sum", "largest_component": True, "symmetry": "auto"},
    {"reorder": "rcm"},
    {"triangle": "upper", "diagonal": "add"},
)
_LISTS = {
    "named.csv": "source,target,weight\na,b,2.5\nb,a,1\n",
    "named.tsv": "source\ttarget\na\tb\nb\ta\n",
    "counted.csv": "user,item,count\nu1,i1,2\nu2,i2,1\n",
    "table.csv": ",x,y\na,1.5,2\nb,0,4\n",
    "numbers.txt": "1.5 2 0 0 7\n0 4 1 1 2\n",
    "networkx.edges": "a b {'weight': 2.5}\nb a {'weight': 1}\n",
    "fortran.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 3\n2 1 1.5D0\n% a comment\n1 1 2\n1 1 2\n",
}
_MANY_THREADS = 8  # some routes are taken only with several, whatever this machine has
_NO_HURRY = 3600  # seconds; a try waits for the compiler


def usual_jobs() -> list[Job]:
    """Neighbours share few kernels, so that those which run side by side seldom wait for each other."""
    of_fields = [partial(job, field) for field in _FIELDS for job in (_layouts, _checks, _codecs, _changes)]
    systems = [partial(_solving, kind) for kind in ("definite", "unsymmetric", "saddle", "blocks", "complex")]
    products = [partial(_products, dtype) for dtype in ("float64", "complex128")]
    large = [partial(_large, field) for field in _FIELDS]
    return [*products, *of_fields, *systems, *large, _lists, _generators]


def _layouts(field: str) -> None:
    source = _sample(field)
    for dtype in (None, "float32") if field == "real" else (None,):
        for layout in LAYOUTS:
            api.info(_convert(source, "rocsparseio", layout=layout, dtype=dtype))
        _convert(source, "rocsparseio", memory_limit=1, dtype=dtype)  # larger than memory


def _codecs(field: str) -> None:
    for source in (_sample(field), _sample(field, symmetry="symmetric")):
        for codec in CODECS.values():
            with suppress(RequestError):  # not every codec holds every type, and some need an extra
                output = _convert(source, codec.name)
                if codec.reads and not codec.last_resort and not codec.by_rank:
                    api.verify(output)


def _checks(field: str) -> None:
    general = _sample(field)
    sources = [general, *(_sample(field, symmetry=kind, by_columns=True) for kind in ("general", "symmetric"))]
    if field in ("real", "integer"):
        sources.append(_convert(sources[-1], "npz", dtype="float32" if field == "real" else "int32"))
    for source in sources:
        _convert(source, "mtx")
        api.info(source, solver=True)
        api.info(source, shade="magnitude")
        api.verify(source, operations=OPERATIONS, require=tuple(REQUIREMENTS), against=general)
        api.diff(source, general, rtol=1e-6)


def _changes(field: str) -> None:
    source = _sample(field)
    for changes in _RESHAPINGS:
        _convert(source, "rocsparseio", **changes)
    for along in ("rows", "cols", "sum"):
        api.join([source, source], f"{along}.rsio", along=along)


def _lists() -> None:
    for name, text in _LISTS.items():
        Path(name).write_text(text)
        api.info(name)
        api.verify(name)
        api.diff(name, _convert(name, "edges"))
        _convert(name, "h5ad")


def _generators() -> None:
    for kind in GENERATORS:
        api.generate(kind, f"{kind}.mtx", size="8x8" if kind == "mesh" else "64")


def _solving(kind: str) -> None:
    api.generate("poisson", "grid.npz", size="40x40", unknowns=3 if kind == "blocks" else 1)
    grid = sp.load_npz("grid.npz")
    ties = sp.eye(_SIDE, grid.shape[0])
    others = {
        "unsymmetric": grid + sp.triu(grid, 1) / 2,
        "saddle": sp.bmat([[grid, ties.T], [ties, None]]),
        "complex": grid + 1j * sp.eye(grid.shape[0]),
    }
    matrix = others.get(kind, grid)
    api.write(matrix, "system.petsc", rhs=np.ones(matrix.shape[0]))
    api.solve("system.petsc", compare=True, max_time=_NO_HURRY, output="x.npy")
    api.verify("system.petsc", solution="x.npy", rhs="1")
    api.info("system.petsc", solver=True)


def _products(dtype: str) -> None:
    """`solve` picks among these by the matrix, and most have a variant for each narrow form of its values."""
    random = np.random.default_rng(0)
    # Rows of unlike lengths near the diagonal, and then one that is too long for a single piece.
    rows = random.integers(0, _LONG_ROW, 8 * _LONG_ROW)
    cols = np.minimum(rows + random.integers(0, _SIDE, len(rows)), _LONG_ROW - 1)
    uneven = sp.coo_array((np.ones(len(rows)), (rows, cols)), shape=(_LONG_ROW, _LONG_ROW))
    matrix = sp.vstack([uneven, np.ones((1, _LONG_ROW))], "csr", dtype)
    numbers = random.random(matrix.nnz) + 1
    is_real = dtype == "float64"
    # Only a matrix beyond the processor's cache gets codes for its values, and that must not go by this machine.
    with patch.object(caches, "largest", return_value=0 if is_real else 1 << 40):
        for values in (np.ones_like(numbers), numbers.round(1), numbers.round(3), numbers.astype(np.float32), numbers):
            matrix.data = values.astype(dtype)
            for algorithm in ("packed", "swept") if is_real else ("packed",):
                api.operator(matrix, layout="csr", algorithm=algorithm) @ np.ones(_LONG_ROW, dtype)
    api.operator(sp.eye(_SIDE, dtype=dtype), layout="dia") @ np.ones(_SIDE, dtype)
    for side in (2, 3, 4, 6) if is_real else ():
        api.operator(sp.eye(side), layout="bsr", block=side) @ np.ones(side)


def _large(field: str) -> None:
    """Some routes are taken only by a large matrix, and each order of its entries has its own."""
    side = 16 * bucketing.LEAST_ROWS
    count = bucketing.LEAST_ENTRIES + side
    cols, rows = np.sort(np.random.default_rng(0).integers(0, side, (2, count), np.int32), axis=0)
    values = np.full(count, {"real": 1.5, "complex": 1j}.get(field, 1))
    shuffled = sp.coo_array((values, (rows, cols)), shape=(side, side))
    corner = shuffled.tocsr()[: side // 2, : side // 2]
    orders = [(shuffled, "general"), (corner, "general"), (corner.tocsc(), "general"), (corner.tocsc(), "symmetric")]
    for matrix, symmetry in orders:
        scipy.io.mmwrite("large.mtx", matrix, field=field, symmetry=symmetry)
        for threads in (1, _MANY_THREADS) if matrix is not shuffled else (_MANY_THREADS,):
            output = _convert("large.mtx", "rocsparseio", threads=threads, verify=False)
        if field == "real":
            api.info("large.mtx", threads=_MANY_THREADS)
            api.verify("large.mtx", against=output, threads=_MANY_THREADS)


def _sample(field: str, *, symmetry: str = "general", by_columns: bool = False) -> str:
    """A lower triangle, which has short rows and long ones. Unless it goes by columns, it is unsorted."""
    positions = np.argwhere(np.tri(_SIDE).T)[:, ::-1] if by_columns else np.argwhere(np.tri(_SIDE))[::-1]
    lines = [f"%%MatrixMarket matrix coordinate {field} {symmetry}", f"{_SIDE} {_SIDE} {len(positions)}"]
    lines += [f"{row + 1} {col + 1} {_FIELDS[field].format(row)}".rstrip() for row, col in positions]
    path = Path(f"{symmetry}-by-columns.mtx" if by_columns else f"{symmetry}.mtx")
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def _convert(source: str, codec: str, *, verify: bool = True, **options: Any) -> str:
    """Returns the output's name."""
    output = f"{source}.{codec}"
    api.convert(source, output, to_codec=codec, verify=verify, **options)
    return output
