"""An output is one that its usual reader takes, or spio says what that reader will do."""

import shlex
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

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
    ("options", "words"), [("--dtype int32", "y = 0"), ("--format hyb --ell-width 0", "never clears y")]
)
def test_what_rocalution_would_misread_is_refused(spio, target, options, words):
    save_mtx("wide.mtx", random_matrix(4, 6, 0.5, "int32"))
    assert words in spio("convert", "wide.mtx", *target, *options.split(), code=4).err
    assert not Path(target[0]).exists()
    assert spio("convert", "wide.mtx", "plain.rsio", *options.split()).err == ""


@pytest.mark.parametrize(
    ("options", "words"),
    [("dense", "not square"), ("dia", "more columns than rows"), ("bsr --block 1x1", "1 × 1 blocks")],
)
def test_what_rocalution_fails_on_is_refused_if_it_was_named(spio, options, words):
    save_mtx("wide.mtx", random_matrix(4, 6, 0.5))
    layout = ["--format", *options.split()]
    assert words in spio("convert", "wide.mtx", "a.rsio", "--dialect", "rocalution", *layout, code=4).err
    assert "not for rocALUTION" in spio("convert", "wide.mtx", "a.csr", *layout).out


@pytest.mark.parametrize("options", ["hell", "csc", "hyb --base 1", "bsr --block 1x2"])
def test_layout_that_rocalution_does_not_know_is_written_and_the_summary_says_so(spio, options):
    result = spio("convert", SMALL, "a.csr", "--format", *options.split(), "--verify")
    assert ("not for rocALUTION" in result.out, result.err) == (True, "")


@pytest.mark.parametrize("layout", ["hyb", "bsr", "dense"])
def test_csr_name_gets_what_rocalution_reads_right(spio, layout):
    spio("convert", SMALL, "whole.rsio", "--dtype", "int32")
    result = spio("convert", "whole.rsio", "a.csr", "--format", layout)
    assert "load with ReadFileRSIO" in result.out
    Path("asked").mkdir()
    spio("convert", SMALL, "asked/a.csr", "--format", layout, "--dialect", "rocalution", "--dtype", "float64")
    assert Path("a.csr").read_bytes() == Path("asked/a.csr").read_bytes()


def test_rocalution_gets_a_dense_matrix_column_by_column(spio):
    spio("convert", save_mtx("a.mtx", np.array([[1.0, 2], [3, 4]])), "a.csr", "--format", "dense")
    assert np.frombuffer(Path("a.csr").read_bytes()[-32:]).tolist() == [1, 3, 2, 4]
    assert "transposed" in spio("convert", "a.mtx", "b.csr", "--format", "dense", "--order", "row", code=4).err


def test_automatic_hyb_width_for_rocalution_is_at_least_one(spio):
    save_mtx("a.mtx", np.zeros((9, 9)))
    assert spio("convert", "a.mtx", "a.rsio", "--format", "hyb", "--json").record["parameters"] == {"width": 0}
    assert spio("convert", "a.mtx", "a.csr", "--format", "hyb", "--json").record["parameters"] == {"width": 1}


def test_pattern_counts_triangles_in_scipy_unless_bool_was_asked_for(spio):
    spio_cli.write(1 - np.eye(4), "complete.mtx", pattern=True)
    assert spio("convert", "complete.mtx", "a.npz").err == ""
    for graph in (sp.load_npz("a.npz"), spio_cli.read("complete.mtx").to_scipy()):
        assert (graph @ graph @ graph).trace() / 6 == 4
    spio("convert", "complete.mtx", "b.npz", "--pattern")
    assert sp.load_npz("b.npz").dtype == spio_cli.read("complete.mtx", pattern=True).to_scipy().dtype == bool


@pytest.mark.parametrize(("dtype", "wide"), [("float32", ">f8"), ("complex64", ">c16")])
def test_petsc_gets_double_precision_unless_another_is_asked_for(spio, dtype, wide):
    matrix = random_matrix(5, 5, 0.5, dtype)
    spio_cli.write(matrix, "a.petsc")
    assert Path("a.petsc").read_bytes().endswith(matrix.data.astype(wide).tobytes())
    assert spio_cli.write(matrix, "b.petsc", dtype=dtype).dtype == dtype


def test_blocked_ell_is_the_form_that_cusparse_and_rocsparse_share():
    dense = np.arange(1.0, 17).reshape(4, 4)
    assert spio_cli.as_layout(dense, layout="bell").values.tolist() == dense.ravel().tolist()


def test_symmetric_matrix_has_both_triangles_where_its_reader_does_not_mirror(spio):
    matrix = random_matrix(6, 6, 0.5)
    spio_cli.write(matrix, "a.mtx", symmetrize="sum")
    spio("convert", "a.mtx", "a.rua")
    assert_same(scipy.io.hb_read("a.rua"), matrix + matrix.T)
    assert spio("convert", "a.mtx", "a.bsp.h5").err == ""
    with h5py.File("a.bsp.h5") as file:
        assert len(file["values"]) == (matrix + matrix.T).nnz
    assert spio_cli.convert("a.mtx", "b.bsp.h5", symmetry="symmetric").symmetry == "symmetric"
    assert spio_cli.convert("a.mtx", "a.rsa").symmetry == "symmetric"


@pytest.mark.parametrize("layout", ["bsr", "bsc", "bell"])
def test_block_that_does_not_divide_is_refused_unless_padding_is_asked_for(spio, layout):
    save_mtx("a.mtx", np.eye(3))
    assert "--pad" in spio("convert", "a.mtx", "a.npz", "--format", layout, "--verify", code=4).err
    assert spio("convert", "a.mtx", "a.npz", "--format", layout, "--pad", "--json").record["rows"] == 4


def test_advice_and_bench_give_commands_that_work_where_blocks_do_not_divide(spio):
    save_mtx(
        "a.mtx", sp.csr_array(sp.kron(sp.eye_array(400), np.ones((2, 2))).toarray()[::-1][:-1, :-1] + sp.eye_array(799))
    )
    assert spio("info", "a.mtx", "--json").record["advice"]["layout"] != "bsr"
    quick = ("--backend", "scipy", "--format", "bsr", "--max-time", "0.01", "--json")
    (device,) = spio("bench", "a.mtx", *quick).record["devices"]
    spio(*shlex.split(device["convert_command"])[1:])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.rsio --base 1", "rocSPARSE's own reader rejects base 1"),
        ("a.rsio --dtype int8", "rocSPARSE's own reader rejects int8"),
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
    (note,) = notices(spio("convert", "a.rsio", "b.npz", "--json"), "negative_zeros")
    assert "2 entries" in note["message"]
    assert "--drop-zeros" in note["message"]
    assert spio("convert", "a.rsio", "b.npz", "--drop-zeros").err == ""


def test_harwell_boeing_file_has_the_type_that_its_name_says(spio):
    spio_cli.write(1 - np.eye(3), "a.mtx", pattern=True)
    for name in ("a.rua", "a.hb"):
        assert spio("convert", "a.mtx", name).err == ""
        assert scipy.io.hb_read(name).toarray().tolist() == (1 - np.eye(3)).tolist()
    assert spio_cli.convert(SMALL, "b.rua").dtype == "float64"
