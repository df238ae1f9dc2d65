"""What a user would write with SciPy instead: `python scipy_peer.py JOB IN OUT`. Each job imports only its needs."""

import sys

import numpy as np
import scipy.sparse as sp

MAGIC = b"#rocALUTION binary csr file\n"


def write_arrays(path: str, header: bytes, *arrays: np.ndarray) -> None:
    with open(path, "wb") as file:
        file.write(header)
        for array in arrays:
            array.tofile(file)


def mtx_to_csr(source: str, target: str) -> None:
    from scipy.io import mmread

    write_csr(mmread(source, spmatrix=False).tocsr(), target)


def poisson_to_csr(side: str, target: str) -> None:
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(int(side), int(side)), format="csr")
    write_csr(sp.kronsum(sp.kronsum(line, line, format="csr"), line, format="csr"), target)


def write_csr(matrix: sp.csr_array, target: str) -> None:
    header = MAGIC + np.array([10602, *matrix.shape, matrix.nnz], "<i4").tobytes()
    write_arrays(target, header, matrix.indptr, matrix.indices, matrix.data)


def csr_to_mtx(source: str, target: str) -> None:
    from scipy.io import mmwrite

    with open(source, "rb") as file:
        file.read(len(MAGIC))
        _, rows, cols, nnz = np.fromfile(file, "<i4", 4)
        pointers = np.fromfile(file, "<i4", rows + 1)
        indices = np.fromfile(file, "<i4", nnz)
        matrix = sp.csr_array((np.fromfile(file, "<f8", nnz), indices, pointers), shape=(rows, cols))
    mmwrite(target, matrix, symmetry="general")


def npz_to_csc(source: str, target: str) -> None:
    sp.save_npz(target, sp.load_npz(source).tocsc(), compressed=False)


def npz_to_bsr(source: str, target: str) -> None:
    sp.save_npz(target, sp.load_npz(source).tobsr((2, 2)), compressed=False)


def select(source: str, target: str) -> None:
    sp.save_npz(target, sp.load_npz(source)[::2, ::2], compressed=False)


def scale(source: str, target: str) -> None:
    matrix = sp.load_npz(source)
    factors = sp.diags_array(1 / np.sqrt(abs(matrix.diagonal())))
    sp.save_npz(target, (factors @ matrix @ factors).tocsr(), compressed=False)


def symmetrize(source: str, target: str) -> None:
    matrix = sp.load_npz(source)
    sp.save_npz(target, matrix + matrix.T, compressed=False)


def rcm(source: str, target: str) -> None:
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    matrix = sp.load_npz(source)
    order = reverse_cuthill_mckee(matrix)
    matrix = matrix[order][:, order]
    matrix.sort_indices()
    sp.save_npz(target, matrix, compressed=False)


def statistics(source: str, _target: str) -> None:
    """The figures of `spio info`."""
    import hashlib

    from scipy.io import mmread

    matrix = mmread(source, spmatrix=False).tocsr()
    rows, cols = matrix.shape
    data = matrix.data
    row_lengths = np.diff(matrix.indptr)
    col_lengths = np.bincount(matrix.indices, minlength=cols)
    entry_rows = np.repeat(np.arange(rows, dtype=np.int32), row_lengths)
    offsets = matrix.indices - entry_rows
    magnitudes = abs(matrix)
    diagonal = matrix.diagonal()
    transpose = matrix.T.tocsr()
    pattern, mirrored = (
        sp.csr_array((np.ones(m.nnz, bool), m.indices, m.indptr), m.shape) for m in (matrix, transpose)
    )
    digest = hashlib.sha256()
    for array in (matrix.indptr, matrix.indices.astype(np.int64), data):
        digest.update(array)
    padded = np.append(row_lengths, np.zeros(-rows % 64, np.int32))
    figures = [
        [
            (n.min(), np.median(n), n.mean(), n.max(), n.std(), np.histogram(n)[0], (n == 0).sum())
            for n in (row_lengths, col_lengths)
        ],
        (-offsets.min(), offsets.max(), np.count_nonzero(np.bincount(offsets + rows))),
        (pattern.multiply(mirrored).nnz, (matrix != transpose).nnz, (offsets == 0).sum(), (diagonal == 0).sum()),
        (data.min(), data.max(), (data == 0).sum(), np.isnan(data).sum(), np.isinf(data).sum()),
        (magnitudes.sum(axis=0).max(), (sums := magnitudes.sum(axis=1)).max(), np.linalg.norm(data)),
        ((2 * abs(diagonal) >= sums).all(), (data.astype(np.float32) == data).all(), (data == np.rint(data)).all()),
        np.bincount(entry_rows.astype(np.int64) * 64 // rows * 64 + matrix.indices.astype(np.int64) * 64 // cols).max(),
        [lengths.reshape(-1, hack).max(axis=1).sum() for lengths in (padded, np.sort(padded)) for hack in (32, 64)],
        [sp._sparsetools.csr_count_blocks(rows, cols, side, side, matrix.indptr, matrix.indices) for side in (2, 3, 4)],
        digest.hexdigest(),
    ]
    print(figures)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
