"""Small files that hold more than a matrix, written by the programs that own their formats."""

import struct
import tarfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file

import spio_cli
from tests.support import random_matrix, save_mtx

SIDE = 6
A = sp.csr_array(random_matrix(SIDE, SIDE, 0.4) + 9 * sp.eye_array(SIDE))
X = np.arange(1.0, SIDE + 1)
B = A @ X


def petsc_bytes(matrix, *vectors):
    head = struct.pack(">4i", 1211216, *matrix.shape, matrix.nnz)
    arrays = [np.diff(matrix.indptr).astype(">i4"), matrix.indices.astype(">i4"), matrix.data.astype(">f8")]
    tails = [struct.pack(">2i", 1211214, len(vector)) + vector.astype(">f8").tobytes() for vector in vectors]
    return b"".join([head, *(array.tobytes() for array in arrays), *tails])


def workspace(path="in.mat"):
    variables = {"A": A, "b": B[:, None], "x": X[:, None], "title": "heat", "options": {"tol": 0.5, "name": "cg"}}
    scipy.io.savemat(path, variables | {"counts": np.arange(4, dtype=np.int16).reshape(2, 2)})
    return path


def petsc(path="in.petsc"):
    Path(path).write_bytes(petsc_bytes(A, B))
    return path


def binsparse(path="in.h5"):
    spio_cli.write(A, path)
    with h5py.File(path, "a") as file:
        file.attrs["author"] = "me"
        file["mesh/xy"] = np.arange(4, dtype=np.float32)
    return path


def cells(path="in.h5ad"):
    obs = pd.DataFrame({"depth": X, "kind": pd.Categorical(list("uvuvuu"))}, index=list("abcdef"))
    anndata.AnnData(sp.csr_matrix(A), obs=obs, obsm={"X_pca": np.ones((SIDE, 2))}, uns={"note": "hi"}).write_h5ad(path)
    return path


def ratings():
    return pd.DataFrame(
        {"source": list("abca"), "target": list("bcac"), "weight": [2.5, 1, 3, 4], "time": [7, 8, 9, 1]}
    )


def csv(path="in.csv"):
    ratings().to_csv(path, index=False)
    return path


def parquet(path="in.parquet"):
    ratings().to_parquet(path)
    return path


def npz(path="in.npz"):
    np.savez(path, format="csr", shape=A.shape, data=A.data, indices=A.indices, indptr=A.indptr, names=["a"])
    return path


def libsvm(path="in.svm"):
    dump_svmlight_file(sp.csr_matrix(A), X, path)
    return path


def container(path="in.rsio"):
    spio_cli.write(A, path, output_name="A", layout="hyb")
    for name, vector in (("b", B), ("x", X)):
        spio_cli.write(vector, path, output_name=name, append=True)
    return path


def archive(path="in.tar"):
    Path("README").write_text("Hello.\n")
    with tarfile.open(path, "w") as tar:
        tar.add(save_mtx("p.mtx", A), "p/p.mtx")
        tar.add("README", "p/README")
    return path


def pajek(path="in.net"):
    Path(path).write_text(
        '*Vertices 2\n1 "a" 0.1 0.2\n2 "b" 0.3 0.4\n*Arcs\n1 2 1\n2 1 3\n*Partition p\n*Vertices 2\n1\n2\n'
    )
    return path


MAKERS = (workspace, petsc, binsparse, cells, csv, parquet, npz, libsvm, container, archive, pajek)
