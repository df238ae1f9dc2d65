"""The matrices of the SpMV targets, as patterns. `scale` multiplies the number of entries.

No kernel or parameter may be tuned on one that is held out.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import spmv_matrices as make
from scipy.spatial import KDTree

import spio_cli

REAL = ("HB/bcsstk13", "Sandia/adder_dcop_05", "DRIVCAV/cavity14", "SNAP/wiki-Vote", "HB/bcspwr10")


class Member(NamedTuple):
    make: Callable[[float, Path], sp.sparray]  # from the scale, and the folder of real matrices
    is_held_out: bool = False


def tiled(name: str, entries: float, folder: Path) -> sp.csr_array:
    """Copies of a real matrix down the diagonal."""
    path = next(folder.rglob(f"{name}.*"), None)
    if path is None:
        raise SystemExit(f"{folder} has no {name}; get the real matrices with: spio fetch {' '.join(REAL)}")
    tile = spio_cli.read(path, pattern=True).to_scipy(dtype="float64")
    copies = np.arange(max(round(entries / tile.nnz), 1))[:, None]
    indices = (tile.indices + copies * tile.shape[1]).ravel()
    pointers = np.append(0, (tile.indptr[1:] + copies * tile.nnz).ravel())
    shape = (len(copies) * tile.shape[0], len(copies) * tile.shape[1])
    return sp.csr_array((np.ones(len(indices)), indices, pointers), shape)


def solid_mesh(points: float, neighbours: int) -> sp.csr_array:
    """Random points of a cube, each joined to its nearest, and numbered cell by cell."""
    places = np.random.default_rng(8).random((round(points), 3))
    cells = (places * points ** (1 / 3) / 3).astype(int)
    places = places[np.lexsort((places[:, 0], cells[:, 1], cells[:, 2]))]
    nearest = KDTree(places, balanced_tree=False).query(places, neighbours, workers=-1)[1]
    matrix = sp.csr_array((np.ones(nearest.size), nearest.ravel(), np.arange(len(places) + 1) * neighbours))
    return matrix + matrix.T


def shuffled(matrix: sp.csr_array) -> sp.csr_array:
    order = np.random.default_rng(9).permutation(matrix.shape[0])
    return matrix[order][:, order]


def kkt(variables: float) -> sp.csr_array:
    """A mesh's Hessian, bordered by half as many constraints, each on six variables that lie near each other."""
    hessian = make.mesh(variables, 6)
    size = hessian.shape[0]
    rows = np.repeat(np.arange(size // 2), 6)
    cols = np.clip(2 * rows + np.random.default_rng(10).integers(-500, 500, len(rows)), 0, size - 1)
    constraints = sp.csr_array((np.ones(len(rows)), (rows, cols)), (size // 2, size))
    return sp.block_array([[hessian, constraints.T], [constraints, None]], format="csr")


def popular_columns(rows: float, cols: int, median_length: int, spread: float, seed: int) -> sp.csr_array:
    """Log-normal row lengths, and columns of very unequal popularity in no order."""
    random = np.random.default_rng(seed)
    lengths = np.minimum(random.lognormal(np.log(median_length), spread, round(rows)), cols).astype(np.int64)
    ranks = (cols * random.random(lengths.sum()) ** 3).astype(np.int32)
    indices = random.permutation(cols).astype(np.int32)[ranks]
    return sp.csr_array((np.ones(len(indices)), indices, np.append(0, np.cumsum(lengths))), (len(lengths), cols))


def web(pages: float) -> sp.csr_array:
    """Four links in five stay near their page, and the rest go to popular pages anywhere."""
    random = np.random.default_rng(11)
    pages = round(pages)
    lengths = np.minimum(random.pareto(1.7, pages) * 8, pages // 100).astype(np.int64)
    rows = np.repeat(np.arange(pages), lengths)
    near = np.clip(rows + random.laplace(0, 200, len(rows)).astype(np.int64), 0, pages - 1)
    far = random.permutation(pages)[(pages * random.random(len(rows)) ** 4).astype(np.int64)]
    indices = np.where(random.random(len(rows)) < 0.8, near, far)
    return sp.csr_array((np.ones(len(rows)), indices, np.append(0, np.cumsum(lengths))), (pages, pages))


def _tiles(name: str, entries: float, is_held_out: bool = False) -> Member:
    return Member(lambda scale, folder: tiled(name, entries * scale, folder), is_held_out)


MEMBERS = {
    "2D 5-point grid": Member(lambda scale, _: make.star(2000 * scale ** (1 / 2), 2)),
    "3D 27-point grid": Member(lambda scale, _: make.box(122 * scale ** (1 / 3))),
    "2D mesh": Member(lambda scale, _: make.mesh(1.5e6 * scale, 7)),
    "small 3D mesh": Member(lambda scale, _: solid_mesh(8e4 * scale, 14)),
    "3D mesh, scattered order": Member(lambda scale, _: shuffled(solid_mesh(1e6 * scale, 14))),
    "uneven rows": Member(lambda scale, _: make.uneven(1.4e6 * scale)),
    "power law": Member(lambda scale, _: make.power_law(scale)),
    "wide LP": Member(lambda scale, _: make.scattered(np.full(round(4000 * scale), 6000), cols=10**6)),
    "KKT system": Member(lambda scale, _: kkt(1.2e6 * scale)),
    "gene counts": Member(lambda scale, _: popular_columns(15e3 * scale, 30000, 1700, 0.5, seed=12)),
    "bcsstk13 tiled": _tiles("bcsstk13", 20e6),
    "adder_dcop_05 tiled": _tiles("adder_dcop_05", 8e6),
    "3D mesh, 3 unknowns": Member(lambda scale, _: make.in_blocks(solid_mesh(2e5 * scale, 14), 3), True),
    "web graph": Member(lambda scale, _: web(2e6 * scale), True),
    "ratings": Member(lambda scale, _: popular_columns(2.5e5 * scale, 200000, 40, 1.1, seed=13), True),
    "cavity14 tiled": _tiles("cavity14", 25e6, True),
    "wiki-Vote tiled": _tiles("wiki-Vote", 10e6, True),
    "bcspwr10 tiled": _tiles("bcspwr10", 5e6, True),
}


def pattern(name: str, scale: float, folder: Path) -> sp.csr_array:
    """Sorted and without repeats. The values are True, which is cheap to send between processes."""
    csr = sp.csr_array(MEMBERS[name].make(scale, folder))
    csr.sum_duplicates()
    return sp.csr_array((np.ones(csr.nnz, bool), csr.indices.astype(np.int32), csr.indptr.astype(np.int32)), csr.shape)
