"""The speed targets of other programs' formats. The `single_cell` suite needs scanpy, in SPIO_SCANPY_PYTHON."""

import gzip
import os
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from subprocess import run

import inputs
import numpy as np
import scipy.io
import scipy.sparse as sp
from timing import OUT, faster, race, row, spio, within

LARGE = 10**7
HUGE = 10**8
MEMORY_LIMIT = 512 * 2**20
GENES = 30_000
GENES_A_CELL = 2_000
TABLE_WIDTH = 1_000

_FACTORIZE = """
import sys, pandas as pd, scipy.sparse as sp
edges = getattr(pd, sys.argv[1])(sys.argv[2])
codes, names = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
matrix = sp.csr_array((edges["weight"].to_numpy(), (codes[0::2], codes[1::2])), shape=(len(names), len(names)))
sp.save_npz(sys.argv[3], matrix, compressed=False)
"""
_SVMLIGHT = """
import sys, scipy.sparse as sp, sklearn.datasets
sp.save_npz(sys.argv[2], sklearn.datasets.load_svmlight_file(sys.argv[1])[0], compressed=False)
"""
_HIGHS = "import sys, highspy; highs = highspy.Highs(); highs.silent(); highs.readModel(sys.argv[1])"
_SCANPY = "import sys, scanpy; scanpy.read_10x_mtx(sys.argv[1]).write_h5ad(sys.argv[2])"


def named_edges(entries: int, extension: str) -> Path:
    def write(path: Path) -> None:
        import pandas as pd

        graph = inputs.graph(entries)
        names = np.array([f"user_{node:x}" for node in range(graph.shape[0])], object)
        weights = np.random.default_rng(4).integers(1, 10_000, graph.nnz) / 100
        edges = pd.DataFrame({"source": names[graph.row], "target": names[graph.col], "weight": weights})
        save = edges.to_csv if extension == "csv" else edges.to_parquet
        save(path, index=False)

    return inputs.made(f"named-{entries}.{extension}", write)


def dense_values(entries: int) -> np.ndarray:
    return np.random.default_rng(5).uniform(-1, 1, (entries // TABLE_WIDTH, TABLE_WIDTH))


def dense_table(entries: int) -> Path:
    def write(path: Path) -> None:
        import pandas as pd

        pd.DataFrame(dense_values(entries)).rename(index="row{}".format, columns="col{}".format).to_csv(path)

    return inputs.made(f"table-{entries}.csv", write)


def tenx_folder(entries: int) -> Path:
    """As Cell Ranger 3 writes it: small counts, cell after cell."""

    def write(folder: Path) -> None:
        random = np.random.default_rng(6)
        cells = entries // GENES_A_CELL
        stride = GENES // GENES_A_CELL
        genes = random.integers(0, stride, (cells, GENES_A_CELL), np.int32) + np.arange(0, GENES, stride, np.int32)
        counts = random.geometric(0.5, genes.size).astype(np.int32)
        pointers = np.arange(cells + 1) * GENES_A_CELL
        matrix = sp.csc_array((counts, genes.ravel(), pointers), shape=(GENES, cells))
        folder.mkdir()
        with gzip.open(folder / "matrix.mtx.gz", "wb", compresslevel=4) as file:
            scipy.io.mmwrite(file, matrix.tocoo())
        features = "".join(f"ENSG{gene:011}\tgene{gene}\tGene Expression\n" for gene in range(GENES))
        barcodes = "".join(f"CELL{cell:012}-1\n" for cell in range(cells))
        (folder / "features.tsv.gz").write_bytes(gzip.compress(features.encode()))
        (folder / "barcodes.tsv.gz").write_bytes(gzip.compress(barcodes.encode()))

    return inputs.made(f"10x-{entries}", write)


def to_npz(source: Path) -> list[str]:
    return spio("convert", "-q", source, OUT / "a.npz")


def tables() -> None:
    array = inputs.made(f"dense-{LARGE}.npy", lambda path: np.save(path, dense_values(LARGE)))
    market, table, binary = race(to_npz(inputs.mtx("stencil", LARGE)), to_npz(dense_table(LARGE)), to_npz(array))
    within("dense CSV → `.npz`, against `.mtx`", table, market, 2)
    within("`.npy` → `.npz`, against `.mtx`", binary, market, 2)
    for extension, target in (("csv", 2), ("parquet", 1)):
        source = named_edges(LARGE, extension)
        peer = [sys.executable, "-c", _FACTORIZE, f"read_{extension}", str(source), str(OUT / "peer.npz")]
        faster(f"named edges, `.{extension}` → `.npz`, against pandas", *race(to_npz(source), peer, rounds=3), target)


def single_cell() -> None:
    folder = tenx_folder(LARGE)
    sources = {"a gzipped 10x folder": folder}
    for codec, name in (("10x-h5", "cells.h5"), ("h5ad", "cells.h5ad")):
        command = ["convert", "-q", folder, "--to", codec, "-o"]
        sources[f"`{codec}`"] = inputs.made(name, lambda path, command=command: run(spio(*command, path), check=True))
    market, *timings = race(to_npz(inputs.mtx("stencil", LARGE)), *map(to_npz, sources.values()), rounds=5)
    for name, timing in zip(sources, timings, strict=True):
        within(f"{name} → `.npz`, against `.mtx`", timing, market, 2)
    huge = tenx_folder(HUGE)
    scanpy = [os.environ.get("SPIO_SCANPY_PYTHON", sys.executable), "-c", _SCANPY, str(huge), str(OUT / "peer.h5ad")]
    ours, peer = race(spio("convert", huge, OUT / "a.h5ad", "--memory-limit", MEMORY_LIMIT), scanpy, rounds=3)
    faster("gzipped 10x folder → `.h5ad`, 100 million, against scanpy", ours, peer, 3)
    peak = f"{ours.peak_bytes / 2**20:.0f} MiB"
    row("its peak memory, against the limit", peak, "512 MiB", ours.peak_bytes / MEMORY_LIMIT, 1, at_least=False)


def saved_as(codec: str, name: str, entries: int, *options: str) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        run(spio("convert", "-q", inputs.mtx("stencil", entries), folder / name, "--to", codec, *options), check=True)

    return inputs.made(f"{codec}-{entries}", write) / name


def printed_as(name: str, entries: int, head: str, line: Callable[[int, int, float], str]) -> Path:
    """For a format that spio only reads. `head` may use {side} and {nnz}, and `line` gets indices from 0."""

    def write(path: Path) -> None:
        coo = sp.coo_array(scipy.io.mmread(inputs.mtx("stencil", entries)))
        with open(path, "w") as file:
            file.write(head.format(side=coo.shape[0], nnz=coo.nnz))
            file.writelines(map(line, coo.row.tolist(), coo.col.tolist(), coo.data.tolist()))

    return inputs.made(f"{entries}-{name}", write)


def petsc_log(entries: int) -> Path:
    def write(path: Path) -> None:
        csr = sp.csr_array(scipy.io.mmread(inputs.mtx("stencil", entries)))
        with open(path, "w") as file:
            file.write("Mat Object: 1 MPI process\n  type: seqaij\n")
            for number, (start, stop) in enumerate(pairwise(csr.indptr)):
                items = map(" ({}, {:g}) ".format, csr.indices[start:stop].tolist(), csr.data[start:stop].tolist())
                file.write(f"row {number}:{''.join(items)}\n")

    return inputs.made(f"{entries}-petsc.log", write)


def csr_stream(entries: int) -> Path:
    def write(path: Path) -> None:
        csr = sp.csr_array(scipy.io.mmread(inputs.mtx("stencil", entries)))
        with open(path, "w") as file:
            for numbers in ([csr.shape[0], csr.nnz], csr.indptr.tolist(), csr.indices.tolist(), csr.data.tolist()):
                file.writelines(map("{!r}\n".format, numbers))

    return inputs.made(f"{entries}-stream.txt", write)


def linear_program(entries: int) -> Path:
    def write(path: Path) -> None:
        coo = sp.csc_array(scipy.io.mmread(inputs.mtx("stencil", entries))).tocoo()
        with open(path, "w") as file:
            file.write("NAME stencil\nROWS\n N cost\n")
            file.writelines(map(" E r{}\n".format, range(coo.shape[0])))
            file.write("COLUMNS\n")
            file.writelines(map(" c{} r{} {!r}\n".format, coo.col.tolist(), coo.row.tolist(), coo.data.tolist()))
            file.write("RHS\n rhs r0 1\nENDATA\n")

    return inputs.made(f"{entries}-program.mps", write)


def text_sources(entries: int) -> dict[str, Path]:
    def triplet(row: int, col: int, value: float) -> str:
        return f"{row + 1} {col + 1} {value!r}\n"

    def pairs(row: int, col: int, value: float) -> str:
        return f"{row // 3 + 1},{row % 3 + 1}, {col // 3 + 1},{col % 3 + 1}, {value: .15e}\n"

    def arc(row: int, col: int, value: float) -> str:
        return f"a {row + 1} {col + 1} {round(abs(value) * 1000)}\n"

    octave = "# name: A\n# type: sparse matrix\n# nnz: {nnz}\n# rows: {side}\n# columns: {side}\n"
    amgx = "%%MatrixMarket matrix coordinate real general\n%%AMGX sorted\n{side} {side} {nnz}\n"
    return {
        "hypre": saved_as("hypre", "A.00000", entries, "--parts", "4"),
        "METIS": saved_as("metis", "a.graph", entries, "--diagonal", "drop", "--pattern"),
        "libsvm": saved_as("libsvm", "a.svm", entries),
        "Octave": printed_as("octave.txt", entries, octave, triplet),
        "Abaqus": printed_as("abaqus.mtx", entries, "", pairs),
        "AMGX": printed_as("amgx.mtx", entries, amgx, triplet),
        "PETSc's log": petsc_log(entries),
        "DIMACS": printed_as("dimacs.gr", entries, "p sp {side} {nnz}\n", arc),
        "CSR as a stream": csr_stream(entries),
        "printed triplets": printed_as("printed.txt", entries, "", "({}, {})\t{!r}\n".format),
        "Pajek": printed_as("pajek.net", entries, "*Vertices {side}\n*Arcs\n", triplet),
    }


def text_formats() -> None:
    sources = text_sources(LARGE)
    market, *timings = race(to_npz(inputs.mtx("stencil", LARGE)), *map(to_npz, sources.values()), rounds=5)
    for name, timing in zip(sources, timings, strict=True):
        within(f"{name} → `.npz`, against `.mtx`", timing, market, 2)
    peer = [sys.executable, "-c", _SVMLIGHT, str(sources["libsvm"]), str(OUT / "peer.npz")]
    faster("libsvm → `.npz`, against scikit-learn", *race(to_npz(sources["libsvm"]), peer, rounds=3), 5)


def linear_programs() -> None:
    source = linear_program(LARGE)
    peer = [sys.executable, "-c", _HIGHS, str(source)]
    faster("MPS → `.npz`, against highspy's `readModel`", *race(to_npz(source), peer, rounds=3), 3)


SUITES = (tables, text_formats, linear_programs, single_cell)
