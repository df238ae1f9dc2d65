"""The matrices that the benchmarks run on, generated from fixed seeds and written by SciPy, not by spio."""

import decimal
import math
import os
import struct
import tarfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

DATA = Path(os.environ.get("SPIO_BENCHMARK_DATA", Path(__file__).parent / "data"))
_GZIP_STRETCH = 1 << 25
_GZIP_WINDOW = 1 << 15


def stencil(entries: int) -> sp.coo_array:
    """A 27-point stencil on a box, by rows, with random values that need 17 digits."""
    side = round((entries / 27) ** (1 / 3) + 2 / 3)
    depth = round((entries / (3 * side - 2) ** 2 + 2) / 3)
    x, y, z = (sp.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(n, n)) for n in (side, side, depth))
    matrix = sp.kron(z, sp.kron(y, x, format="csr"), format="csr")
    matrix.data = np.random.default_rng(1).uniform(-1, 1, matrix.nnz)
    return matrix.tocoo()


def distinct(numbers: np.ndarray) -> np.ndarray:
    """np.unique would hash them, which takes minutes."""
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] != numbers[:-1])]


def graph(entries: int) -> sp.coo_array:
    """A power-law graph without repeated edges, in random order."""
    random = np.random.default_rng(2)
    nodes = entries // 10
    names = random.permutation(nodes)
    rows, cols = (names[(nodes * random.random(entries * 5 // 4) ** 3).astype(np.int64)] for _ in range(2))
    edges = random.permutation(distinct(rows * nodes + cols))[:entries]
    return sp.coo_array((np.ones(len(edges)), np.divmod(edges, nodes)), shape=(nodes, nodes))


def symmetric(entries: int) -> sp.coo_array:
    """The lower triangle of a stencil by columns, as the SuiteSparse collection stores it. It counts stored entries."""
    return sp.tril(stencil(entries * 27 // 14)).tocsc().tocoo()


def scattered(entries: int) -> sp.coo_array:
    """Uniformly random positions in random order, twenty a row."""
    random = np.random.default_rng(3)
    size = entries // 20
    rows, cols = (random.integers(0, size, entries, dtype=np.int32) for _ in range(2))
    return sp.coo_array((random.uniform(-1, 1, entries), (rows, cols)), shape=(size, size))


def made(name: str, make: Callable[[Path], object]) -> Path:
    """The file of this name, made only if it is not there yet."""
    path = DATA / name
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        make(unfinished := DATA / f"unfinished-{name}")
        unfinished.rename(path)
    return path


def mtx(kind: str, entries: int) -> Path:
    def write(path: Path) -> None:
        matrix = {"stencil": stencil, "graph": graph, "symmetric": symmetric, "scattered": scattered}[kind](entries)
        field = "pattern" if kind == "graph" else "real"
        symmetry = "symmetric" if kind == "symmetric" else "general"
        scipy.io.mmwrite(path, matrix, field=field, precision=17, symmetry=symmetry)

    return made(f"{kind}-{entries}.mtx", write)


def _gzip(source: Path, target: Path) -> None:
    """One stream at gzip's default level. As in pigz, each core packs a stretch, and is given the text before it."""
    size = source.stat().st_size

    def packed(start: int) -> bytes:
        with source.open("rb") as plain:
            plain.seek(max(start - _GZIP_WINDOW, 0))
            packer = zlib.compressobj(6, wbits=-15, zdict=plain.read(min(start, _GZIP_WINDOW)))
            body = packer.compress(plain.read(_GZIP_STRETCH))
        return body + packer.flush(zlib.Z_FINISH if start + _GZIP_STRETCH >= size else zlib.Z_SYNC_FLUSH)

    with ThreadPoolExecutor(os.cpu_count()) as pool, target.open("wb") as file, source.open("rb") as plain:
        stretches = pool.map(packed, range(0, size, _GZIP_STRETCH))
        checksum = 0
        while block := plain.read(_GZIP_STRETCH):
            checksum = zlib.crc32(block, checksum)
        file.write(b"\x1f\x8b\x08\0\0\0\0\0\0\xff")
        file.writelines(stretches)
        file.write(struct.pack("<II", checksum, size % 2**32))


def gzipped(source: Path) -> Path:
    return made(f"{source.name}.gz", partial(_gzip, source))


def npz(entries: int) -> Path:
    return made(f"stencil-{entries}.npz", lambda path: sp.save_npz(path, stencil(entries).tocsr(), compressed=False))


def tarred(source: Path) -> Path:
    """As the SuiteSparse collection serves a matrix."""

    def write(path: Path) -> None:
        plain = path.with_suffix("")
        with tarfile.open(plain, "w") as archive:
            archive.add(source, "matrix/matrix.mtx")
        _gzip(plain, path)
        plain.unlink()

    return made(f"{source.stem}.tar.gz", write)


def _halfway(value: float) -> str:
    with decimal.localcontext(prec=100):
        return f"{(decimal.Decimal(value) + decimal.Decimal(math.nextafter(value, 2))) / 2:f}"


SPELLINGS: dict[str, Callable[[float], str]] = {
    "plain": repr,
    "`Infinity`": lambda _: "Infinity",
    "`1.#INF`": lambda _: "1.#INF",
    "`nan(ind)`": lambda _: "-nan(ind)",
    "an exact halfway decimal": _halfway,
    "a hexadecimal float": float.hex,
    "`1.5D+00`": lambda value: f"{value:.16E}".replace("E", "D"),
}


def spelt(spelling: str, entries: int) -> Path:
    """Full rows of random values, each written in this way."""
    width = 1000

    def write(path: Path) -> None:
        values = np.random.default_rng(4).uniform(-1, 1, width).tolist()
        ends = [f" {col} {SPELLINGS[spelling](value)}\n" for col, value in enumerate(values, 1)]
        with path.open("w") as file:
            file.write(f"%%MatrixMarket matrix coordinate real general\n{entries // width} {width} {entries}\n")
            for row in range(1, entries // width + 1):
                file.write(str(row) + str(row).join(ends))

    return made(f"spelt-{list(SPELLINGS).index(spelling)}-{entries}.mtx", write)
