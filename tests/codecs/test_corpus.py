"""Real files that other programs wrote, against the counts and sums of their manifest."""

import pytest

import spio_cli
from spio_cli.core.errors import InputError, RequestError
from tests.support import assert_matches_manifest, manifest, read_quietly

KEYWORDS = {
    "variable": "object",
    "member": "object",
    "scalar": "input_dtype",
    "base": "input_base",
    "shape": "input_shape",
}
KINDS = {"real": "f", "integer": "i", "complex": "c", "pattern": "b"}


def options_of(entry):
    if entry["file"] == "edges/c_west0067":  # nothing in it says what its fourth column is
        entry["options"]["scalar"] = "complex128"
    return {KEYWORDS[name]: value for name, value in entry.get("options", {}).items()}


@pytest.mark.parametrize("entry", manifest("corpus"))
def test_file_matches_its_manifest(entry):
    try:
        coo = read_quietly(entry["path"], layout="coo", **options_of(entry))
    except (InputError, RequestError):
        assert "may_refuse" in entry
        return
    assert_matches_manifest(coo, entry)
    if not entry["file"].startswith("mtx/"):  # there a comment can override the banner's kind
        assert coo.values.dtype.kind == KINDS[entry["kind"]]


def has_obvious_matrix(entry):
    options = entry.get("options", {})
    return "member" in options or options.get("variable") in ("Problem.A", "A") or "64" in options.get("scalar", "")


@pytest.mark.parametrize("entry", manifest("corpus", lambda e: has_obvious_matrix(e) and "complex64" not in str(e)))
def test_obvious_matrix_needs_no_option_and_brings_its_companions(entry, tmp_path):
    spio_cli.convert(entry["path"], tmp_path / "out.rsio", verify=True)
    assert_matches_manifest(read_quietly(tmp_path / "out.rsio", layout="coo"), entry)


@pytest.mark.parametrize("entry", manifest("corpus", lambda e: e["file"].startswith("mtx/") and "may_refuse" not in e))
def test_matrix_market_file_survives_each_layout(entry, tmp_path):
    for layout in ("csr", "coo", "ell", "hell", "hyb"):
        spio_cli.convert(entry["path"], tmp_path / "out.rsio", layout=layout)
        assert_matches_manifest(read_quietly(tmp_path / "out.rsio", layout="coo"), entry)
