"""Makes the manual's data files, apart from heat.mtx and small.mtx. All their values and names are made up."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

import spio_cli

HERE = Path(__file__).parent


def save_system(name, matrix, rhs):
    spio_cli.write(sp.csr_array(matrix).sorted_indices(), HERE / name, rhs=rhs)


def difference(cells):
    """From the cells of a line to the faces between them."""
    return sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(cells - 1, cells))


def gradient(side):
    line = sp.eye_array(side)
    return sp.vstack([sp.kron(line, difference(side), "csr"), sp.kron(difference(side), line, "csr")], "csr")


def heated_plate():
    save_system("system.petsc", scipy.io.mmread(HERE / "heat.mtx"), np.linspace(0, 1, 101))


def insulated_plate(side=6):
    """Heat goes in at one corner and can leave nowhere, so there is no steady state."""
    save_system("insulated.petsc", gradient(side).T @ gradient(side), np.eye(side * side)[0])


def driven_cavity(side=8):
    """Stokes flow on a staggered grid, with the last pressure fixed at 0."""
    along = difference(side) @ difference(side).T
    across = difference(side).T @ difference(side) + sp.diags_array(np.r_[2.0, np.zeros(side - 2), 2.0])
    viscous = sp.block_diag([sp.kronsum(along, across, "csr"), sp.kronsum(across, along, "csr")])
    pressure = gradient(side)[:, :-1] / side
    matrix = sp.block_array([[viscous, pressure], [pressure.T, None]], format="csr")
    matrix.eliminate_zeros()
    lid = np.zeros(matrix.shape[0])
    lid[: side - 1] = 2
    save_system("stokes.petsc", matrix, lid)


def collection():
    folder = HERE / "matrices"
    folder.mkdir(exist_ok=True)
    spio_cli.generate("poisson", folder / "grid.mtx", size="8x8")
    spio_cli.generate("poisson", folder / "blocks.mtx", size="5x5", unknowns=3)
    spio_cli.generate("mesh", folder / "mesh.mtx", size="8x8")


def sample(name, genes, cells, seed):
    folder = HERE / name
    folder.mkdir(exist_ok=True)
    counts = np.random.default_rng(seed).poisson(0.6, (len(genes), cells))
    scipy.io.mmwrite(folder / "matrix.mtx", sp.coo_array(counts))
    (folder / "features.tsv").write_text("".join(f"G{gene:03}\tgene{gene}\tGene Expression\n" for gene in genes))
    (folder / "barcodes.tsv").write_text("".join(f"AAC{a}{b}-1\n" for a in "ACGT" for b in "ACGT")[: 8 * cells])


def analysed(cells=20, genes=10):
    random = np.random.default_rng(3)
    counts = sp.csr_matrix(random.poisson(0.6, (cells, genes)).astype(np.float32))
    data = anndata.AnnData(counts.log1p(), layers={"counts": counts})
    data.obs_names = [f"cell{cell}" for cell in range(cells)]
    data.var_names = [f"gene{gene}" for gene in range(genes)]
    data.obs["leiden"] = pd.Categorical(random.integers(0, 4, cells).astype(str))
    data.obsm["X_pca"] = random.random((cells, 2), np.float32)
    data.obsp["connectivities"] = sp.random(cells, cells, 0.2, "csr", np.float32, random)
    data.write_h5ad(HERE / "analysed.h5ad")


def ratings():
    """Each month has a user and an item more than the last."""
    folder = HERE / "ratings"
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(4)
    for month in (1, 2, 3):
        users, items = np.nonzero(random.random((5 + month, 4 + month)) < 0.45)
        table = {"user": [f"u{user}" for user in users], "item": [f"film{item}" for item in items]}
        table["rating"] = random.integers(1, 11, len(users)) / 2
        pd.DataFrame(table).to_csv(folder / f"month{month}.csv", index=False)


if __name__ == "__main__":
    heated_plate()
    insulated_plate()
    driven_cavity()
    collection()
    sample("liver", range(10), cells=12, seed=1)
    sample("lung", range(2, 12), cells=8, seed=2)
    analysed()
    ratings()
