"""Analysed single-cell data, made by anndata, and a comparison that knows only anndata and pandas."""

import anndata
import numpy as np
import pandas as pd
import scipy.sparse as sp

anndata.settings.allow_write_nullable_strings = True


def table(ids, random, index_name=None):
    count = len(ids)
    gaps = random.random(count) < 0.3
    columns = {
        "leiden": pd.Categorical(random.choice(["0", "1", "10"], count), categories=["10", "0", "1", "unused"]),
        "stage": pd.Categorical.from_codes(random.integers(-1, 3, count), ["early", "mid", "late"], ordered=True),
        "dose": pd.Categorical(random.choice([1, 5], count)),
        "pct.mt": np.where(gaps, np.nan, random.random(count)).astype(np.float32),
        "reads": random.integers(0, 9, count).astype(np.uint16),
        "is_doublet": random.random(count) < 0.5,
        "age": pd.arrays.IntegerArray(random.integers(0, 90, count), gaps),
        "is_sick": pd.arrays.BooleanArray(random.random(count) < 0.5, gaps),
        "remark": pd.array(np.where(gaps, None, random.choice(["", "NA", 'a\t"b"', "α\nβ"], count)), "string"),
        "tag": [f"t{number}" for number in range(count)],
    }
    return pd.DataFrame(columns, index=pd.Index(list(ids), name=index_name))


def _without_unused(column):
    return column.cat.remove_unused_categories() if hasattr(column, "cat") else column


def counts(shape, random, form="csr"):
    dense = (random.integers(1, 9, shape) * (random.random(shape) < 0.5)).astype(np.float32)
    return {"csr": sp.csr_matrix, "csc": sp.csc_matrix, "dense": np.asarray}[form](dense)


def analysed(seed=0, cells=9, genes=7, form="csr", prefix="c"):
    """`form` may be None, for a file without X."""
    random = np.random.default_rng(seed)
    names = [f"g{number}" for number in range(genes)] if isinstance(genes, int) else genes
    obs = table([f"{prefix}{number}" for number in range(cells)], random, "barcode")
    obs["batch"] = pd.Categorical.from_codes(random.integers(1, 4, cells), list("wxyz"))
    shape = (cells, len(names))
    data = anndata.AnnData(
        X=form and counts(shape, random, form),
        obs=obs,
        var=table(names, random),
        layers={"counts": counts(shape, random, "csc"), "scaled": random.standard_normal(shape)},
        obsm={
            "X_pca": random.random((cells, 3)),
            "cube": random.random((cells, 2, 2)),
            "scores": obs[["reads", "stage"]].apply(_without_unused),
        },
        varm={"PCs": random.random((len(names), 3)).astype(np.float32)},
        obsp={"connectivities": counts((cells, cells), random)},
        varp={"links": counts((len(names), len(names)), random, "dense")},
        uns={
            "batch_colors": np.array(["red", "green", "blue", "grey"], object),
            "pca": {"k": 3, "by": "svd", "off": None},
        },
    )
    raw_names = [*names, "extra"]
    data.raw = anndata.AnnData(counts((cells, len(raw_names)), random), var=table(raw_names, random))
    return data


def assert_equal(found, expected, forms=True):
    for name in ("X", "obs", "var", "layers", "obsm", "varm", "obsp", "varp", "uns"):
        _assert_element(getattr(found, name), getattr(expected, name), name, forms)
    assert (found.raw is None) == (expected.raw is None)
    for name in ("X", "var") if expected.raw else ():
        _assert_element(getattr(found.raw, name), getattr(expected.raw, name), f"raw/{name}", forms)


def dense(matrix):
    return matrix.toarray() if sp.issparse(matrix) else np.asarray(matrix)


def _assert_element(found, expected, path, forms):
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, obj=path, check_column_type=False)
    elif hasattr(expected, "keys"):
        assert set(found) == set(expected), path
        for key in expected:
            _assert_element(found[key], expected[key], f"{path}/{key}", forms)
    else:
        assert sp.issparse(found) == sp.issparse(expected), path
        assert not (forms and sp.issparse(found)) or found.format == expected.format, path
        is_text = dense(expected).dtype.kind in "OT"  # each container has its own type for that
        assert is_text or dense(found).dtype == dense(expected).dtype, path
        np.testing.assert_array_equal(dense(found), dense(expected), path)
