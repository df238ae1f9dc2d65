"""Other programs' files, and small ones that pass for something else, against their manifests."""

from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.support import assert_matches_manifest, assert_same, manifest, read_quietly

NOW_READ = ("mps",)


def assert_matches(path, expected, **options):
    coo = read_quietly(path, layout="coo", **options)
    assert_matches_manifest(coo, expected)
    for key in {"row_labels", "col_labels"} & expected.keys():
        labels = getattr(coo, key)
        assert [labels[0], labels[-1]] == expected[key]


@pytest.mark.parametrize("entry", manifest("foreign", lambda entry: entry["expect"] == "read"))
def test_foreign_file_matches_its_manifest(entry):
    options = {"object": entry["args"][1]} if "args" in entry else {}
    assert_matches(entry["path"], entry, **options)
    assert spio_cli.verify(entry["path"], **options).ok
    for name, other in entry.get("other_objects", {}).items():
        assert_matches(entry["path"], other, object=name)


@pytest.mark.parametrize(
    "entry", manifest("foreign", lambda entry: entry["expect"] == "refuse" and entry["format"] not in NOW_READ)
)
def test_foreign_file_is_refused_by_name(entry, spio):
    said = spio("convert", entry["path"], "out.npz", code=3).err.replace(str(entry["path"]), "")
    assert entry["word"] in said.lower() and "hint:" in said


def assert_gives_listed_matrix(entry, output):
    expected = np.zeros((entry["rows"], entry["cols"]), complex)
    for row, col, value in entry["entries"]:
        expected[row, col] = complex(*map(float, value)) if isinstance(value, list) else float(value)
    found = read_quietly(output).to_scipy()
    found.eliminate_zeros()
    assert_same(found, expected)
    for key, side in (("row_labels", "rows"), ("col_labels", "cols")):
        if key in entry:
            lines = Path(f"labels.{side}.tsv").read_text().splitlines()
            lines = lines[2:] if lines[0].startswith("# spio labels") else lines
            assert [line.partition("\t")[0] for line in lines] == entry[key]


@pytest.mark.parametrize("entry", manifest("lookalikes") + manifest("exports"))
def test_small_file_is_read_right_or_refused_with_its_cause(entry, spio):
    labels = ["--save-labels", "labels"] * ("row_labels" in entry)
    command = ["convert", "-q", entry["path"], "out.npz", *entry.get("options", []), *labels]
    result = spio(*command, code=None)
    if entry["expect"] != "reads" and result.code:
        assert result.code in (2, 3, 4) and not Path("out.npz").exists()
        assert entry.get("word", "").lower() in result.err.replace(str(entry["path"]), "").lower()
        if "settle" not in entry:
            return
    else:
        assert (result.code, result.err) == (0, "")
        assert_gives_listed_matrix(entry, "out.npz")
        Path("out.npz").unlink()
    spio(*command, *entry.get("settle", []))
    assert_gives_listed_matrix(entry, "out.npz")
