import csv
import io
import json
import shlex
import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.bench.support import definite
from tests.support import ROOT, assert_same, random_matrix, read_quietly, save_mtx

QUICK = ("--backend", "cpu", "--max-time", 0.002)
MATRIX = random_matrix(60, 45)


@pytest.fixture(autouse=True)
def a_mtx(tmp_path):
    save_mtx(tmp_path / "a.mtx", MATRIX)


def test_rows_are_ranked_and_counted_as_rocsparse_bench_counts(spio):
    record = spio("bench", "a.mtx", *QUICK, "--beta", 2, "--json").record
    rows = record["results"]
    assert {row["layout"] for row in rows} == {"csr", "coo", "ell", "hell", "hyb", "sell", "dia", "bsr"}
    assert {row["options"]["partition"] for row in rows if row["layout"] == "hyb"} == {"auto", "max"}
    assert [row["seconds"] for row in rows] == sorted(row["seconds"] for row in rows)
    csr = next(row for row in rows if row["layout"] == "csr" and not row["repacks"])
    assert csr["gflops"] * csr["seconds"] * 1e9 == pytest.approx(2 * MATRIX.nnz + 60)
    assert csr["gbytes_per_second"] * csr["seconds"] * 1e9 == pytest.approx(12 * MATRIX.nnz + 4 * 61 + 8 * (45 + 120))
    ell = next(row for row in rows if row["layout"] == "ell")
    assert ell["padding"] == pytest.approx(1 - MATRIX.nnz / (60 * np.diff(MATRIX.indptr).max()))


def test_printed_commands_repeat_their_row_and_write_the_winner(spio, tmp_path):
    name = "./-it's $(a) [red].mtx"
    save_mtx(tmp_path / name, MATRIX)
    record = spio("bench", name, *QUICK, "--format", "hell", "--format", "hyb", "--tune", "--base", 1, "--json").record
    assert len(record["results"]) > 8
    for row in record["results"]:
        (again,) = spio(*shlex.split(row["command"])[1:], "--max-time", 0.001, "--json").record["results"]
        assert (again["options"], again["bytes"]) == (row["options"], row["bytes"])
    written = spio(*shlex.split(record["devices"][0]["convert_command"])[1:], "--json").record
    assert written["layout"] == record["results"][0]["layout"]
    assert_same(read_quietly(written["output"]), MATRIX)


def test_only_rows_that_repack_narrow_and_the_table_says_so(spio):
    save_mtx("ones.mtx", MATRIX.astype(bool).astype(float))
    rows = spio("bench", "ones.mtx", *QUICK, "--json").record["results"]
    assert {(row["repacks"], row["narrowed"]) for row in rows} == {(True, "constant"), (False, None)}
    lines = spio("bench", "ones.mtx", *QUICK, "--format", "csr").out.splitlines()
    assert sorted(line.split()[1] for line in lines if " constant " in line) == ["packed", "swept"]
    assert any(line.startswith("narrowed ") for line in lines)


def test_a_file_name_stays_text_in_the_table_the_csv_and_the_plot(spio, tmp_path):
    name = "=[bold]$x$\x1b[31m<a>.mtx"
    save_mtx(tmp_path / name, MATRIX)
    shown = spio("bench", name, *QUICK, "--format", "csr", "--plot", "a.svg").out
    assert "\x1b" not in shown and "[bold]" in shown and "█" in shown and "spio convert" in shown
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")
    rows = list(csv.DictReader(io.StringIO(spio("bench", name, *QUICK, "--format", "csr", "--csv").out)))
    assert len(rows) == 3 and rows[0]["file"].startswith("'=") and rows[0]["versions.numba"]


def test_a_layout_that_does_not_fit_is_skipped_with_the_reason(spio, tmp_path):
    lines = "".join(f"1 {k} 1\n" for k in range(1, 3001))
    (tmp_path / "row.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n3000 3000 3000\n{lines}")
    rows = spio("bench", "row.mtx", *QUICK, "--json").record["results"]
    ell = next(row for row in rows if row["layout"] == "ell")
    assert (ell["status"], ell["seconds"]) == ("skipped", None) and "108 MB" in ell["reason"]
    assert "memory limit" in spio("bench", "row.mtx", *QUICK, "--format", "ell", "--memory-limit", "150M", code=4).err


@pytest.mark.parametrize("op", ["spmm", "spsv", "spsm", "sddmm", "spgemm", "spgeam", "ilu0", "ic0", "convert"])
def test_each_operation_has_a_default_backend(spio, tmp_path, op):
    save_mtx(tmp_path / "s.mtx", definite("complex128", 30))
    second = ["--with", "s.mtx"] * (op == "spgemm")
    record = spio("bench", "s.mtx", "--op", op, "--conjugate", "--transpose", *second, *QUICK[2:], "--json").record
    assert record["results"][0]["status"] == "ok" and record["results"][0]["error"] <= 1


def test_a_zero_pivot_is_reported_as_such(spio, tmp_path):
    save_mtx(tmp_path / "ones.mtx", np.ones((3, 3)))
    assert "row 1 counting from 0: numerical zero pivot" in spio("bench", "ones.mtx", "--op", "ilu0", code=1).err


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--alpha nan", 2, "finite number"),
        ("--columns 4", 2, "does not apply to spmv"),
        ("--format csr --hack-size 64", 2, "--format hell"),
        ("--dtype int32", 2, "cannot compute"),
        ("--max-slowdown 5%", 2, "--baseline"),
        ("--plot a.gif", 2, ".png"),
        ("--baseline a.mtx", 3, "not the output"),
        ("--backend nothing", 4, "no backend"),
        ("--backend cpu --algorithm stream", 4, "cpu csr packed"),
        ("--op spsv", 4, "square"),
        ("--op spgeam", 4, "--with"),
        ("--alpha 1e308", 4, "overflow"),
    ],
)
def test_bad_requests_get_one_message(spio, arguments, code, words):
    result = spio("bench", "a.mtx", *arguments.split(), code=code)
    assert words in result.err and result.err.count("error:") == 1


@pytest.mark.parametrize(("values", "words"), [([[np.nan]], "NaN"), ([[0.0]], "no entries")])
def test_an_unfit_matrix_does_not_stop_the_next(spio, tmp_path, values, words):
    save_mtx(tmp_path / "bad.mtx", np.array(values))
    bad, good = spio("bench", "bad.mtx", "a.mtx", *QUICK, "--format", "coo", "--json", code=4).records
    assert words in bad["error"]["message"] and good["results"][0]["seconds"]


@pytest.mark.skipif(bool(find_spec("cupy")), reason="CuPy is installed")
def test_a_missing_gpu_is_exit_4_with_the_install_line(spio):
    assert "pip install" in spio("bench", "a.mtx", "--backend", "cuda", code=4).err


def test_a_baseline_fails_on_a_slowdown_another_device_or_a_missing_row(spio, tmp_path, monkeypatch):
    monkeypatch.setattr("spio_cli.bench.report.UNJUDGEABLE_SPREAD", np.inf)  # the machine may be busy
    both = ("a.mtx", *QUICK, "--format", "coo", "--format", "ell")
    record = spio("bench", *both, "--json").record

    def against(factor, *arguments, code, device=record["devices"][0]["name"], file="moved/a.mtx"):
        rows = [row | {"seconds": row["seconds"] * factor, "device": device, "spread": 0} for row in record["results"]]
        changed = record | {"file": file, "results": rows, "devices": [record["devices"][0] | {"name": device}]}
        (tmp_path / "old.json").write_text(json.dumps(changed))
        return spio("bench", *arguments, "--baseline", "old.json", "--max-slowdown", "10%", code=code)

    assert "change" in against(1e6, *both, code=0).out
    assert "slower than the baseline" in against(1e-6, *both, code=1).err
    assert "is from Z80" in against(1e6, *both, code=1, device="Z80").err
    assert "cpu ell: in the baseline, but not timed" in against(1e6, *both[:-2], code=1).err
    assert "b.mtx: in the baseline, but not timed" in against(1e6, *both, code=1, file="b.mtx").err


def test_a_baseline_of_version_1_still_loads(spio, tmp_path):
    """It is of a 4 × 4 identity on an invented processor: every row must be matched, and only the device refused."""
    save_mtx(tmp_path / "identity.mtx", np.eye(4))
    baseline = ROOT / "tests/compatibility/bench-baseline-1.json"
    rows = ("--format", "csr", "--format", "hyb", "--format", "bsr")
    record = spio("bench", "identity.mtx", *QUICK, *rows, "--baseline", baseline, "--json", code=1).record
    (failure,) = record["failures"]
    assert failure.startswith("the baseline is from Example CPU")
    old = json.loads(baseline.read_text())
    assert old.keys() <= record.keys() and old["results"][0].keys() <= record["results"][0].keys()


def test_help_loads_no_numpy():
    code = "import sys, spio_cli.commands.bench, spio_cli.bench.protocol; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
