import shlex

import numpy as np
import pytest
import scipy.sparse as sp

from spio_cli.bench import orderings
from tests.support import random_matrix, read_quietly, save_mtx

QUICK = ("--backend", "cpu", "--max-time", 0.002, "--tune-orderings")


@pytest.fixture(autouse=True)
def shuffled_band(tmp_path):
    band = sp.diags_array([1.0, 2.0, 1.0], offsets=[-1, 0, 1], shape=(900, 900), format="csr")
    order = np.random.default_rng(0).permutation(900)
    save_mtx(tmp_path / "a.mtx", band[order][:, order])


def test_every_backend_gets_every_order_and_its_command_repeats_it(spio):
    pytest.importorskip("pymetis")
    rows = spio("bench", "a.mtx", *QUICK, "--backend", "scipy", "--format", "dia", "--json").record["results"]
    by_order = {(row["backend"], row["options"].get("reorder")): row for row in rows}
    assert set(by_order) == {(name, order) for name in ("cpu", "scipy") for order in (None, "rcm", "partition:2")}
    assert by_order["cpu", "rcm"]["bytes"] == 3 * (900 * 8 + 4)
    for (_, order), row in by_order.items():
        assert (row["reorder_seconds"] is None) == (order is None)
        (again,) = spio(*shlex.split(row["command"])[1:], "--max-time", 0.001, "--json").record["results"]
        assert again["bytes"] == row["bytes"]


def test_the_printed_command_writes_the_winning_order(spio, monkeypatch):
    monkeypatch.setattr(orderings, "find_spec", lambda _: None)
    # In its own order the matrix has too many diagonals for this limit, so only the other order is timed.
    wide = sp.diags_array([1.0, 2.0, 1.0], offsets=[-1, 0, 1], shape=(9000, 9000), format="csr")
    order = np.random.default_rng(0).permutation(9000)
    save_mtx("b.mtx", wide[order][:, order])
    record = spio("bench", "b.mtx", *QUICK, "--format", "dia", "--memory-limit", "256M", "--json").record
    assert any("pymetis" in notice["message"] for notice in record["notices"])
    words = shlex.split(record["devices"][0]["convert_command"])
    assert words[words.index("--reorder") + 1] == "rcm"
    written = spio(*words[1:], "--json").record["output"]
    assert (read_quietly(written).to_scipy() != wide).nnz == 0


def test_a_matrix_that_is_not_square_keeps_its_order(spio, tmp_path):
    record = spio(
        "bench", save_mtx(tmp_path / "b.mtx", random_matrix(9, 7)), *QUICK, "--format", "coo", "--json"
    ).record
    assert [row["options"] for row in record["results"]] == [{}]
    assert any("square" in notice["message"] for notice in record["notices"])


@pytest.mark.parametrize("other", [("--reorder", "rcm"), ("--op", "ilu0")])
def test_it_is_refused_where_it_makes_no_sense(spio, other):
    assert "--tune-orderings" in spio("bench", "a.mtx", *QUICK, *other, code=2).err
