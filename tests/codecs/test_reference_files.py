"""The awkward cases and the golden files, which other programs wrote."""

import json
import os

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from tests.support import SHARED, assert_same, entries_of, manifest, read_quietly


@pytest.mark.parametrize("case", manifest("cases"))
def test_awkward_file_gives_its_listed_result(spio, case):
    result = spio("convert", case["path"], "out.rsio", "--format", "coo", code=3 if case["expect"] == "refuses" else 0)
    if case["expect"] == "refuses":
        assert os.listdir() == []
        assert case["line"] is None or f"{case['file']}:{case['line']}: " in result.err
        return
    assert ("warning" in result.err) == (case["expect"] == "reads_with_warning")
    number = {"real": float, "complex": complex}.get(case["kind"], int)
    found = [(row, col, repr(number(value))) for row, col, value in entries_of("out.rsio")]
    assert found == [(row, col, repr(number(value))) for row, col, value in case["entries"]]
    assert read_quietly("out.rsio", layout="coo").shape == (case["rows"], case["cols"])


def source_of(entry):
    return SHARED / "golden" / entry["matrix"]


@pytest.mark.parametrize("entry", manifest("golden", lambda entry: "reproduce" in entry))
def test_golden_file_is_reproduced(spio, tmp_path, entry):
    output = tmp_path / f"out{entry['path'].suffix}"
    spio("convert", source_of(entry), "-o", output, *entry["reproduce"])
    found, expected = output.read_bytes(), entry["path"].read_bytes()
    name = slice(0) if output.suffix == ".csr" else slice(16, 528)
    assert found[: name.start or 0] + found[name.stop :] == expected[: name.start or 0] + expected[name.stop :]


@pytest.mark.parametrize("entry", manifest("golden", lambda e: e["matrix"] and not e["file"].endswith(("json", "txt"))))
def test_golden_file_holds_its_source(entry):
    found, expected = read_quietly(entry["path"]).to_scipy(), sp.csr_array(scipy.io.mmread(source_of(entry)))
    if entry["layout"] in ("bsr", "dia", "dense"):
        expected.eliminate_zeros()
    assert_same(found, expected)


@pytest.mark.parametrize("entry", manifest("golden", lambda entry: entry["layout"] == "hell"))
def test_hell_arrays_are_those_of_spgpu(entry):
    expected = json.loads(entry["path"].read_text())
    hell = read_quietly(source_of(entry), layout="hell", hack_size=expected["hack_size"])
    for name in ("hack_offsets", "row_lengths", "indices", "values"):
        np.testing.assert_array_equal(getattr(hell, name), expected[name])


@pytest.mark.parametrize("entry", manifest("golden", lambda entry: "objects" in entry))
def test_every_object_of_a_container_is_found_and_carried_over(spio, entry):
    spio("convert", entry["path"], "copy.rsio")
    for path in (entry["path"], "copy.rsio"):
        for stored in entry["objects"]:
            found = read_quietly(path, object=stored["name"]).to_scipy()
            assert_same(found, scipy.io.mmread(source_of(stored)) if "matrix" in stored else np.c_[stored["vector"]])
