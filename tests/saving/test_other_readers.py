"""An output is one that its usual reader takes, or spio says what that reader will do."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io

import spio_cli
from tests.support import ROOT, assert_same, random_matrix, save_mtx

SMALL = ROOT / "examples" / "small.mtx"


def notices(result, rule):
    return [notice for notice in result.record["notices"] if notice["rule"] == rule]


def test_harwell_boeing_header_lines_have_their_full_width(spio):
    matrix = random_matrix(9, 9)
    spio("convert", save_mtx("a.mtx", matrix), "a.rua")
    assert [len(line) for line in Path("a.rua").read_text().splitlines()[:4]] == [80] * 4
    assert_same(scipy.io.hb_read("a.rua"), matrix)


@pytest.mark.parametrize(("to", "extension"), [("csv", "csv"), ("tsv", "tsv"), ("hb", "hb")])
def test_to_picks_the_form_that_the_extension_would(spio, to, extension):
    spio("convert", SMALL, f"a.{extension}")
    written = spio("convert", SMALL, "-", "--to", to).out
    assert written == Path(f"a.{extension}").read_text()
    assert {"csv": "0,2,2", "tsv": "0\t2\t2", "hb": "\nIUA "}[to] in written


@pytest.mark.parametrize("target", [["a.csr", "--to", "rsio"], ["a.rsio", "--dialect", "rocalution"]])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--dtype int32", "y = 0"),
        ("--format hyb --ell-width 0", "never clears y"),
        ("--format dense", "not square"),
        ("--format dia", "more columns than rows"),
        ("--format bsr --block 1x1", "1 × 1 blocks"),
    ],
)
def test_what_rocalution_mishandles_is_said_even_in_a_quiet_run(spio, target, options, words):
    save_mtx("wide.mtx", random_matrix(4, 6, 0.5, "int32"))
    assert words in spio("convert", "wide.mtx", *target, *options.split(), "-q").err
    assert spio("convert", "wide.mtx", "plain.rsio", *options.split(), "-q").err == ""


@pytest.mark.parametrize(
    ("layout", "words"),
    [("hell", "does not know"), ("csc", "does not know"), ("bsr", "transposed"), ("dense", "transposed")],
)
def test_csr_name_without_a_dialect_tells_what_rocalution_cannot_read(spio, layout, words):
    (alert,) = notices(spio("convert", SMALL, "a.csr", "--format", layout, "--json"), "rocalution_trouble")
    assert (alert["severity"], words in alert["message"]) == ("alert", True)


@pytest.mark.parametrize("options", ["--format hyb", "--format bsr --dialect rocalution"])
def test_container_that_rocalution_reads_gets_only_the_name_of_its_loader(spio, options):
    (line,) = spio("convert", SMALL, "a.csr", *options.split(), "-q").err.splitlines()
    assert "ReadFileRSIO" in line


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.rsio --base 1", "rocSPARSE's own reader rejects base 1"),
        ("a.rsio --dtype int8", "rocSPARSE's own reader rejects int8"),
        ("a.npz --format bell", "--dialect cusparse"),
        ("a.npz --pattern", "--dtype float64"),
        ("a.hb --pattern", "SuperLU"),
    ],
)
def test_known_trouble_of_a_reader_gets_a_notice(spio, arguments, words):
    assert words in spio("convert", SMALL, *arguments.split()).err


def test_smtx_for_rocsparse_has_no_commas(spio):
    spio("convert", SMALL, "a.smtx", "--pattern", "--dialect", "rocsparse", "--verify")
    assert Path("a.smtx").read_text().splitlines()[0] == "4 4 7"
    spio("verify", "a.smtx", "--against", SMALL, "--ignore-values")


@pytest.mark.parametrize("layout", ["csr", "hell"])
def test_pattern_with_a_dtype_counts_triangles_in_scipy(spio, layout):
    spio_cli.write(1 - np.eye(5), "complete.mtx", pattern=True)
    graph = spio_cli.read("complete.mtx", layout=layout).to_scipy(dtype="float64")
    assert (graph @ graph @ graph).trace() / 6 == 10


def test_negative_zeros_of_a_pruned_array_are_counted(spio):
    weights = np.array([[-0.1, 3.0], [-0.2, 0.1]])
    spio_cli.write(weights * (abs(weights) > 1), "a.rsio", layout="dense")
    (note,) = notices(spio("convert", "a.rsio", "a.csr", "--json"), "negative_zeros")
    assert "2 entries" in note["message"]
    assert "--drop-zeros" in note["message"]
    assert spio("convert", "a.rsio", "a.csr", "--drop-zeros").err == ""
