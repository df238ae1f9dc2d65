"""A gate fails on a lost object and on labels that differ, and says so where it could compare only the matrices."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli

pytestmark = pytest.mark.usefixtures("spio")
A = sp.csc_array(np.array([[4.0, 1], [0, 3]]))
EDGES = ["ann,bob,1.5", "bob,cy,2.5", "cy,ann,3.5"]


def rules(result):
    return [(finding["rule"], finding["severity"]) for finding in result.record["findings"]]


def pin(spio, path):
    Path("pins.jsonl").write_text(spio("info", path, "--json").out)


def save_table(path, rows=("ann", "bob")):
    Path(path).write_text(f"name,p,q\n{rows[0]},4.5,1\n{rows[1]},0,3\n")


def save_graph(path, lines):
    Path(path).write_text("\n".join(["source,target,weight", *lines, ""]))


def test_pinned_object_that_is_lost_fails(spio):
    scipy.io.savemat("a.mat", {"A": A, "b": np.ones((2, 1))})
    pin(spio, "a.mat")
    scipy.io.savemat("a.mat", {"A": A})
    assert rules(spio("verify", "--manifest", "pins.jsonl", "--json", code=1)) == [("object_missing", "error")]
    spio("verify", "--manifest", "pins.jsonl", "--ignore", "object_missing")


def test_format_without_room_passes_as_matrix_only_unless_strict(spio):
    scipy.io.savemat("a.mat", {"A": A, "b": np.ones((2, 1))})
    pin(spio, "a.mat")
    spio("convert", "a.mat", "a.mtx")
    for gate in (["verify", "a.mtx", "--manifest", "pins.jsonl"], ["verify", "a.mtx", "--against", "a.mat"]):
        assert "ok, matrix only" in spio(*gate).out
        assert rules(spio(*gate, "--strict", "--json", code=1)) == [("matrix_only", "warning")]
    assert "the same, matrix only" in spio("diff", "a.mtx", "a.mat").out
    spio("diff", "a.mtx", "a.mat", "--strict", code=1)


def test_diff_fails_on_an_object_that_either_side_has_lost_and_against_only_on_its_own(spio):
    scipy.io.savemat("whole.mat", {"A": A, "b": np.ones((2, 1))})
    scipy.io.savemat("bare.mat", {"A": A})
    for pair in (["whole.mat", "bare.mat"], ["bare.mat", "whole.mat"]):
        assert "bare.mat lacks b" in spio("diff", *pair, code=1).out
        spio("diff", *pair, "--ignore", "object_missing")
    spio("verify", "bare.mat", "--against", "whole.mat", code=1)
    assert "matrix only" in spio("verify", "whole.mat", "--against", "bare.mat").out


@pytest.mark.parametrize("rows", [("bob", "ann"), ("ann", "cy")])
def test_labels_that_differ_fail_every_gate(spio, rows):
    save_table("a.csv")
    save_table("b.csv")
    pin(spio, "a.csv")
    gates = [
        ["diff", "a.csv", "b.csv"],
        ["verify", "a.csv", "--against", "b.csv"],
        ["verify", "--manifest", "pins.jsonl"],
    ]
    for gate in gates:
        assert rules(spio(*gate, "--json")) == []
    save_table("a.csv", rows)
    for gate in gates:
        assert rules(spio(*gate, "--json", code=1)) == [("labels_differ", "error")]
        spio(*gate, "--ignore", "labels_differ")


def test_labels_that_a_format_made_up_are_not_missed(spio):
    spio_cli.write(A, "a.mtx")
    spio("convert", "a.mtx", "a.h5ad")
    spio("diff", "a.mtx", "a.h5ad", "--strict")


def test_labels_lost_from_a_format_with_room_fail_and_without_room_are_matrix_only(spio):
    save_table("a.csv")
    pin(spio, "a.csv")
    spio("convert", "a.csv", "a.mtx")
    assert "matrix only" in spio("verify", "a.mtx", "--manifest", "pins.jsonl").out
    spio("convert", "a.mtx", "a.h5ad")
    assert rules(spio("verify", "a.h5ad", "--manifest", "pins.jsonl", "--json", code=1)) == [("labels_differ", "error")]


def test_pin_of_a_named_graph_does_not_depend_on_the_order_of_its_lines(spio):
    save_graph("g.csv", EDGES)
    pin(spio, "g.csv")
    graph_fingerprint = spio_cli.info("g.csv").graph_fingerprint
    save_graph("g.csv", EDGES[::-1])
    spio("verify", "--manifest", "pins.jsonl", "--strict")
    spio("verify", "g.csv", "--fingerprint", graph_fingerprint)
    spio("convert", "g.csv", "g.npz")
    spio("verify", "g.npz", "--manifest", "pins.jsonl", "--strict")
    save_graph("g.csv", [line.replace("cy", "di") for line in EDGES])
    spio("verify", "--manifest", "pins.jsonl", code=1)
