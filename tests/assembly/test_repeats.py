"""Who decides what becomes of a repeated position, and what is said of it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

# Each stores 5, 2 and 9 at one position. The last item is what the format's owner makes of them.
_FILES = {
    "g.gr": ("p sp 2 3\na 1 2 5\na 1 2 2\na 1 2 9\n", 2),
    "a.mtx": ("%%MatrixMarket matrix coordinate real general\n%%AMGX 1 1\n2 2 3\n1 2 5\n1 2 2\n1 2 9\n", 5),
    "A.00000": ("0 1 0 1\n0 1 5\n0 1 2\n0 1 9\n", 9),
}
_MONTHS = {
    "first.csv": [("ann", "tea", 4), ("bob", "jam", 2)],
    "second.csv": [("bob", "jam", 5), ("ann", "tea", 1), ("cy", "tea", 3), ("cy", "tea", 2)],
}
_JOIN = ("join", *_MONTHS, "-o", "all.csv", "--along", "sum", "--align", "union")


@pytest.mark.parametrize("name", _FILES)
def test_users_rule_wins_over_the_formats(spio, name):
    text, by_owner = _FILES[name]
    Path(name).write_text(text)
    spio("convert", name, "-o", "a.npz")
    assert sp.load_npz("a.npz")[0, 1] == by_owner
    for rule, value in {"sum": 16, "min": 2, "max": 9, "last": 9}.items():
        assert spio("convert", name, "-o", "a.npz", "--duplicates", rule).err == ""
        assert sp.load_npz("a.npz")[0, 1] == value
    assert "more than once" in spio("convert", name, "-o", "a.npz", "--duplicates", "error", code=3).err


@pytest.fixture
def ratings(spio):
    frames = [pd.DataFrame(rows, columns=["user", "item", "rating"]) for rows in _MONTHS.values()]
    for name, frame in zip(_MONTHS, frames, strict=True):
        frame.to_csv(name, index=False)
    return pd.concat(frames)


@pytest.mark.parametrize("rule", ["sum", "last", "min", "max"])
def test_join_applies_one_rule_within_and_among_its_inputs(spio, ratings, rule):
    assert spio(*_JOIN, "--duplicates", rule).err == ""
    found = pd.read_csv("all.csv").set_index(["row_name", "col_name"]).value.sort_index()
    assert np.array_equal(found, ratings.groupby(["user", "item"]).rating.agg(rule))


def test_warning_of_a_join_names_the_file_and_the_ids(spio, ratings):
    warning = spio(*_JOIN).err
    assert warning.startswith("warning: second.csv:")
    assert "'cy' and 'tea'" in warning
