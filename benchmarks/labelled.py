"""The targets for labelled data, under a memory limit. SPIO_SCANPY_PYTHON names a Python with scanpy and Polars."""

import os
import sys
from pathlib import Path

import inputs
import numpy as np
import scipy.sparse as sp
from timing import OUT, Timing, faster, race, row, spio

import spio_cli

CELLS = 50_000
GENES = 30_000
GENES_A_CELL = 2_000
SAMPLES = 8
RATINGS = 25_000_000
LIMIT = 512 * 2**20
ROUNDS = int(os.environ.get("SPIO_BENCHMARK_ROUNDS", 3))

_CLUSTER = """
import sys, anndata
data = anndata.read_h5ad(sys.argv[2])
data[data.obs["leiden"] == "3"].copy().write_h5ad(sys.argv[1])
"""
_TO_CSR = """
import sys, anndata
data = anndata.read_h5ad(sys.argv[2])
data.X = data.X.tocsr()
data.write_h5ad(sys.argv[1])
"""
_CONCAT = """
import sys, anndata, scanpy
samples = {path: scanpy.read_10x_mtx(path) for path in sys.argv[2:]}
anndata.concat(samples, join="outer", label="source", index_unique="-").write_h5ad(sys.argv[1])
"""
_SAVE_RATINGS = """
scipy.sparse.save_npz(sys.argv[1], scipy.sparse.csr_array((table["rating"].to_numpy(), (rows, cols))), compressed=False)
for axis, ids in (("rows", users), ("cols", items)):
    open(f"{sys.argv[1]}.{axis}.tsv", "w").write("\\n".join(ids))
"""
_PANDAS = """
import sys, pandas, scipy.sparse
table = pandas.read_csv(sys.argv[2])
(rows, users), (cols, items) = pandas.factorize(table["user"]), pandas.factorize(table["item"])
"""
_POLARS = """
import sys, polars, scipy.sparse
table = polars.read_csv(sys.argv[2])
users, items = (table[name].unique(maintain_order=True) for name in ("user", "item"))
rows, cols = (table[ids.name].cast(polars.Enum(ids)).to_physical().to_numpy() for ids in (users, items))
"""


def counts(cells: int, genes: int, seed: int) -> sp.csr_matrix:
    random = np.random.default_rng(seed)
    stride = genes // GENES_A_CELL
    indices = random.integers(0, stride, (cells, GENES_A_CELL), np.int32) + stride * np.arange(GENES_A_CELL, dtype="i4")
    values = random.integers(1, 9, indices.size, np.int8).astype(np.float32)
    return sp.csr_matrix((values, indices.ravel(), np.arange(cells + 1) * GENES_A_CELL), (cells, genes))


def analysed(form: str) -> Path:
    def write(path: Path) -> None:
        import anndata

        random = np.random.default_rng(0)
        data = anndata.AnnData(counts(CELLS, GENES, 0).asformat(form))
        data.obs["leiden"] = random.integers(0, 10, CELLS).astype(str)
        data.obsm["X_pca"] = random.random((CELLS, 50), np.float32)
        data.obsp["connectivities"] = sp.random(CELLS, CELLS, 20 / CELLS, "csr", np.float32, random)
        data.write_h5ad(path)

    return inputs.made(f"analysed-{form}.h5ad", write)


def sample(number: int) -> Path:
    """Each lacks some genes that the others have."""

    def write(path: Path) -> None:
        kept = np.sort(np.random.default_rng(number).permutation(GENES)[: GENES - 2_000])
        matrix = counts(CELLS // SAMPLES, len(kept), number).T.astype(np.int32)
        barcodes = [f"AAAC{cell:012}-1" for cell in range(matrix.shape[1])]
        spio_cli.write(matrix, path, to_codec="10x", row_labels=[f"G{gene}" for gene in kept], col_labels=barcodes)

    return inputs.made(f"sample-{number}", write)


def ratings() -> Path:
    """As many users and items as MovieLens 25M has, sorted by user as it is."""

    def write(path: Path) -> None:
        import pyarrow
        import pyarrow.csv

        random = np.random.default_rng(0)
        users, items = np.divmod(inputs.distinct(random.integers(0, 162_000 * 59_000, RATINGS)), 59_000)
        columns = {
            "user": pyarrow.array([f"u{user}" for user in range(162_000)]).take(users),
            "item": pyarrow.array([f"m{item}" for item in range(59_000)]).take(items),
            "rating": random.integers(1, 11, len(users)) / 2,
        }
        pyarrow.csv.write_csv(pyarrow.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))

    return inputs.made("ratings.csv", write)


def peer(script: str, output: str, *sources: Path) -> list[str]:
    return [os.environ.get("SPIO_SCANPY_PYTHON", sys.executable), "-c", script, str(OUT / output), *map(str, sources)]


def report(job: str, ours: Timing, theirs: Timing, target: float) -> None:
    faster(job, ours, theirs, target)
    row("its peak memory", f"{ours.peak_bytes / 2**20:.0f} MiB", "512 MiB", ours.peak_bytes / LIMIT, 1, at_least=False)


def labelled() -> None:
    limited = ("--memory-limit", LIMIT)
    for job, form, options, script in (
        ("a cluster's cells", "csr", ("--rows", "leiden=3"), _CLUSTER),
        ("CSC → CSR", "csc", ("--format", "csr"), _TO_CSR),
    ):
        command = spio("convert", analysed(form), OUT / "a.h5ad", *options, *limited)
        timings = race(command, peer(script, "peer.h5ad", analysed(form)), rounds=ROUNDS)
        report(f"{job} of an analysed h5ad, against anndata", *timings, 2)
    command = spio("convert", ratings(), OUT / "a.npz", *limited)
    peers = (peer(script + _SAVE_RATINGS, "peer.npz", ratings()) for script in (_PANDAS, _POLARS))
    ours, pandas, polars = race(command, *peers, rounds=ROUNDS)
    report("25 million ratings, CSV → npz with ids, against pandas", ours, pandas, 4)
    faster("the same, against Polars", ours, polars, 1)
    samples = list(map(sample, range(SAMPLES)))
    command = spio("join", *samples, "-o", OUT / "a.h5ad", "--along", "cols", "--align", "union", *limited)
    timings = race(command, peer(_CONCAT, "peer.h5ad", *samples), rounds=ROUNDS)
    report("eight gzipped 10x folders → one h5ad, against scanpy", *timings, 3)


SUITES = (labelled,)
