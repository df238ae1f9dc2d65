"""Other programs' files, and small ones that pass for something else, against their manifests."""

from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.support import assert_matches_manifest, assert_same, manifest, read_quietly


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


@pytest.mark.parametrize("entry", manifest("foreign", lambda entry: entry["expect"] == "refuse"))
def test_foreign_file_is_refused_by_name(entry, spio):
    said = spio("convert", entry["path"], "out.npz", code=3).err.replace(str(entry["path"]), "")
    assert entry["word"] in said.lower() and "hint:" in said


def assert_gives_listed_matrix(entry):
    expected = np.zeros((entry["rows"], entry["cols"]), complex)
    for row, col, value in entry["entries"]:
        expected[row, col] = complex(*value) if isinstance(value, list) else value
    found = read_quietly("out.npz").to_scipy()
    found.eliminate_zeros()
    assert_same(found, expected)


@pytest.mark.parametrize("entry", manifest("lookalikes"))
def test_lookalike_is_read_right_or_its_other_reading_is_named(entry, spio):
    command = ["convert", "-q", entry["path"], "out.npz", *entry.get("options", [])]
    result = spio(*command, code=None)
    said = result.err.replace(str(entry["path"]), "").lower()
    if entry["expect"] == "refuses":
        assert result.code in (2, 3) and entry["word"].lower() in said and not Path("out.npz").exists()
        return
    if entry["expect"] == "ambiguous":
        if entry["word"] not in said:
            assert_gives_listed_matrix(entry)
        Path("out.npz").unlink(missing_ok=True)
        spio(*command, *entry["settle"])
    assert_gives_listed_matrix(entry)
