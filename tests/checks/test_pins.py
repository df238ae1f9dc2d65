"""What a failed pin says, and `--update`."""

import gzip
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import spio_cli
from tests.support import ROOT, save_mtx

A = np.array([[3.0, 0], [0, 4]])
PINS = Path("pins.jsonl")
UPDATE = ("--manifest", PINS, "--update")


def pin(spio, *arguments):
    PINS.write_bytes(spio("info", *arguments, "--json").raw)


def messages(spio, *arguments, manifest=PINS):
    record = spio("verify", *arguments, "--manifest", manifest, "--json", code=1).record
    return [finding["message"] for finding in record["findings"]]


def pinned_files():
    return [json.loads(line)["file"] for line in PINS.read_text().splitlines()]


@pytest.mark.parametrize("name", ["a.mtx", "a.npy"])
@pytest.mark.parametrize(
    ("now", "said", "unsaid"),
    [
        ([[3, 0, 0], [0, 4, 0]], "shape 2 × 2 → 2 × 3", "norm"),
        ([[3, 12], [0, 4]], "entries 2 → 3, Frobenius norm 5 → 13, 1-norm 4 → 16, ∞-norm 4 → 15", "shape"),
        ([[3, 0], [0, 4.00001]], "∞-norm 4 → 4.00001", "entries"),
        ([[3, 0], [0, np.nan]], "Frobenius norm 5 → nan", "entries"),
        ([[0, 3], [4, 0]], "entries have moved", "→"),
    ],
)
def test_failed_pin_says_what_changed_and_nothing_else(spio, name, now, said, unsaid):
    spio_cli.write(A, name)
    pin(spio, name)
    spio_cli.write(np.array(now, float), name)
    (message, *_) = messages(spio)
    assert said in message
    assert unsaid not in message
    assert said in spio("verify", *UPDATE).out
    spio("verify", "--manifest", PINS)


def test_changed_labels_are_named(spio):
    Path("t.csv").write_text(",x,y\nann,1,2\nbob,3,4\n")
    pin(spio, "t.csv")
    Path("t.csv").write_text(",x,y\nann,1,2\nbob,3,4\ncy,5,6\n")
    assert messages(spio)[1] == "the row labels have changed: count 2 → 3, last 'bob' → 'cy'"
    Path("t.csv").write_text(",w,y\nann,1,2\nbob,3,4\n")
    assert messages(spio) == ["the column labels have changed: first 'x' → 'w'"]
    assert "t.csv: pin changed: column labels: first 'x' → 'w'" in spio("verify", *UPDATE).out


def test_graph_changes_by_its_names_and_not_by_the_order_of_its_lines(spio):
    Path("g.csv").write_text("source,target,weight\na,b,3\nb,c,4\n")
    pin(spio, "g.csv")
    Path("g.csv").write_text("source,target,weight\nb,c,4\na,b,3\n")
    assert "up to date" in spio("verify", *UPDATE).out
    Path("g.csv").write_text("source,target,weight\nz,b,3\nb,c,4\n")
    assert messages(spio) == ["the graph has changed: its nodes have other names"]


@pytest.mark.parametrize(
    ("manifest", "name"), [("manifest-1.jsonl", "hell.1.rsio"), ("manifest-1.1.jsonl", "system.rsio")]
)
def test_released_manifest_tells_what_changed_and_can_be_updated(spio, manifest, name):
    shutil.copy(ROOT / "tests" / "compatibility" / manifest, PINS)
    spio_cli.write(A, name, output_name="A")
    assert any("shape 4 × 4 → 2 × 2, entries 8 → 2, Frobenius norm 11.89 → 5" in each for each in messages(spio, name))
    spio("verify", name, *UPDATE)
    spio("verify", "--manifest", PINS)
    assert pinned_files() == [name]


def test_update_rewrites_only_the_lines_that_no_longer_hold(spio):
    os.mkdir("set")
    for name in "abc":
        save_mtx(f"set/{name}.mtx", A)
    spio("verify", "set", *UPDATE)
    assert PINS.read_bytes() == spio("info", "set", "--json").raw
    first, *rest = PINS.read_text().splitlines()
    by_hand = json.dumps({"file": "set/a.mtx", "fingerprint": json.loads(first)["fingerprint"], "why": "kept"})
    PINS.write_text("\n".join([by_hand, *rest]))
    save_mtx("set/b.mtx", 2 * A)
    os.remove("set/c.mtx")
    save_mtx("set/d.mtx", 3 * A)
    assert spio("verify", "set", *UPDATE).out.endswith("pins.jsonl: 1 added, 1 changed, 1 removed\n")
    assert pinned_files() == ["set/a.mtx", "set/b.mtx", "set/d.mtx"]
    assert PINS.read_text().startswith(by_hand + "\n")
    spio("verify", "set", "--manifest", PINS)


def test_update_of_some_files_leaves_the_other_pins(spio):
    for name in ("one", "two"):
        os.mkdir(name)
        save_mtx(f"{name}/{name}.mtx", A)
    pin(spio, "one", "two")
    save_mtx("one/one.mtx", 2 * A)
    save_mtx("two/two.mtx", 2 * A)
    spio("convert", "two/two.mtx", "one/two.csr")
    spio("verify", "one", *UPDATE)
    assert pinned_files() == ["one/one.mtx", "two/two.mtx", "one/two.csr"]
    assert [record["ok"] for record in spio("verify", "--manifest", PINS, "--json", code=1).records] == [1, 0, 1]


@pytest.mark.parametrize(("text", "options", "code"), [(None, ["--require", "skew"], 1), ("<html>", [], 3)])
def test_update_pins_nothing_if_one_file_fails(spio, text, options, code):
    pin(spio, save_mtx("a.mtx", A), save_mtx("b.mtx", A))
    before = PINS.read_bytes()
    save_mtx("a.mtx", np.array([[0.0, 1], [-1, 0]]))
    if text:
        Path("b.mtx").write_text(text)
    assert "left as it was" in spio("verify", *UPDATE, *options, code=code).err
    assert PINS.read_bytes() == before


def test_update_never_empties_a_manifest_nor_writes_over_another_file(spio):
    pin(spio, save_mtx("a.mtx", A))
    before = PINS.read_bytes(), Path("a.mtx").read_bytes()
    assert "no file with a fingerprint" in spio("verify", "a.mtx", "--manifest", "a.mtx", "--update", code=3).err
    os.rename("a.mtx", "away")
    assert "none of the files" in spio("verify", *UPDATE, code=3).err
    assert (PINS.read_bytes(), Path("away").read_bytes()) == before
    assert "goes with --manifest" in spio("verify", "away", "--update", code=2).err
    assert "no pipe" in spio("verify", "-", *UPDATE, code=2).err


def test_update_keeps_names_that_count_from_the_manifest_and_its_compression(spio):
    pin(spio, save_mtx("a.mtx", A))
    os.mkdir("data")
    Path("data/pins.jsonl.gz").write_bytes(gzip.compress(PINS.read_bytes()))
    os.remove("a.mtx")
    save_mtx("data/a.mtx", 2 * A)
    spio("verify", "--manifest", "data/pins.jsonl.gz", "--update")
    record = json.loads(gzip.decompress(Path("data/pins.jsonl.gz").read_bytes()))
    assert (record["file"], record["values"]["norm_frobenius"]) == ("a.mtx", 10)


def test_each_object_keeps_its_own_line(spio):
    def save(b):
        spio_cli.write(A, "s.rsio", output_name="A")
        spio_cli.write(b, "s.rsio", output_name="b", append=True)

    save(np.ones(2))
    PINS.write_bytes(b"".join(spio("info", "s.rsio", "--object", name, "--json").raw for name in "Ab"))
    spio("verify", "s.rsio", "--manifest", "whole.jsonl", "--update")
    spio("verify", "--manifest", PINS)
    os.remove("s.rsio")
    save(np.full(2, 2.0))
    assert spio("verify", *UPDATE).out.endswith("pins.jsonl: 1 changed\n")
    assert [json.loads(line)["object"] for line in PINS.read_text().splitlines()] == [0, 1]
    assert "s.rsio: pin changed: b changed" in spio("verify", "--manifest", "whole.jsonl", "--update").out


def test_folder_that_is_one_matrix_is_no_whole_set(spio):
    spio("convert", save_mtx("a.mtx", A), "a.raw")
    pin(spio, "a.mtx", "a.raw")
    assert spio("verify", "a.raw", "--manifest", PINS).out == "a.raw: ok\n"


def faults(spio, *arguments, code=1):
    records = spio("verify", *arguments, "--manifest", PINS, "--json", code=code).records
    return [(record["file"], finding["rule"]) for record in records for finding in record["findings"]]


@pytest.fixture
def two_folders(spio):
    for name in ("m/a", "m/deep/b", "n/c"):
        os.makedirs(os.path.dirname(name), exist_ok=True)
        save_mtx(f"{name}.mtx", A)
    pin(spio, "m", "n")


@pytest.mark.usefixtures("two_folders")
def test_folder_answers_for_its_own_lines_less_those_excluded(spio):
    for arguments in (["m"], ["n"], ["m", "--exclude", "a*"], ["m", "--exclude", "deep"]):
        assert faults(spio, *arguments, code=0) == []
    shutil.rmtree("m/deep")
    assert faults(spio, "m") == [("m/deep/b.mtx", "missing_file")]
    spio("verify", "m", "--exclude", "deep", *UPDATE)
    assert "m/deep/b.mtx" in pinned_files()


@pytest.mark.usefixtures("two_folders")
def test_copy_answers_for_every_line_until_it_has_its_own(spio):
    spio("convert", "m", "--out-dir", "copy", "--to", "rocalution")
    assert faults(spio, "copy") == [("n/c.mtx", "missing_file")]
    assert faults(spio, "copy", "--exclude", "n/*", code=0) == []
    spio("verify", "copy", *UPDATE)
    assert faults(spio, "copy", code=0) == faults(spio, "m", code=0) == []


@pytest.mark.usefixtures("two_folders")
def test_file_that_has_moved_within_its_folder_is_missing_until_pinned_anew(spio):
    os.rename("m/a.mtx", "m/deep/a.mtx")
    assert faults(spio, "m") == faults(spio, ".") == faults(spio) == [("m/a.mtx", "missing_file")]
    spio("verify", "m", *UPDATE)
    assert pinned_files() == ["m/deep/a.mtx", "m/deep/b.mtx", "n/c.mtx"]


@pytest.mark.usefixtures("two_folders")
def test_pinned_file_that_a_walk_passes_over_is_checked(spio):
    spio("verify", save_mtx("m/.hidden.mtx", A), *UPDATE)
    save_mtx("m/.hidden.mtx", 2 * A)
    assert faults(spio, "m") == [("m/.hidden.mtx", "fingerprint_differs")]


@pytest.mark.usefixtures("two_folders")
def test_unlisted_file_shows_its_own_faults(spio):
    Path("n/d.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n2 1 1\n")
    assert faults(spio, "n") == [("n/d.mtx", "not_in_manifest"), ("n/d.mtx", "invalid_index")]


def test_update_of_one_object_does_not_drop_the_pins_of_the_others(spio):
    spio("convert", save_mtx("a.mtx", A), "a.petsc", "--rhs", save_mtx("b.mtx", np.ones((2, 1))))
    pin(spio, "a.petsc")
    before = PINS.read_bytes()
    assert "would drop the others" in spio("verify", "a.petsc", "--object", 0, *UPDATE, code=2).err
    assert PINS.read_bytes() == before


def test_new_object_fails_unless_the_line_is_of_a_version_that_may_have_missed_it(spio):
    scipy.io.savemat("a.mat", {"A": A})
    pin(spio, "a.mat")
    record = json.loads(PINS.read_text())
    scipy.io.savemat("a.mat", {"A": A, "b": np.ones((2, 1))})
    assert faults(spio) == [("a.mat", "not_in_manifest")]
    assert "b added" in spio("verify", *UPDATE).out
    assert faults(spio, code=0) == []
    del record["graph_fingerprint"]
    PINS.write_text(json.dumps(record))
    assert faults(spio, "--strict", code=0) == []
