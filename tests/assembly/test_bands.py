"""Beyond the memory limit, and on any number of threads, the output has the same bytes."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli
from spio_cli.core import machine
from spio_cli.native import threads
from tests.support import SPIO, assert_same, read_quietly, save_mtx

LIMIT = ["--memory-limit", "600k"]
LAYOUTS = [
    ["csr"], ["csc", "--base", "1"], ["coo"], ["coo-aos"], ["ell"], ["ell", "--pitch-align", "32"], ["hyb"], ["sell"],
    ["hell", "--hack-size", "64"], ["hell", "--reorder-rows"],
]  # fmt: skip


def scattered(rows=1500, cols=1300, count=12_000, seed=0):
    """In no order, with duplicates, crowded rows, and a stretch of empty ones."""
    random = np.random.default_rng(seed)
    at = (random.random(count) ** 1.5 * rows * 0.8).astype(int)
    at[at > rows // 3] += rows // 10
    return sp.coo_array((random.standard_normal(count), (at, random.integers(0, cols, count))), shape=(rows, cols))


def assert_same_bytes_in_bands(spio, source, name, *options):
    whole = spio("convert", source, "-o", f"whole-{name}", "--json", *options).record
    banded = spio("convert", source, "-o", f"banded-{name}", "--json", "--verify", *options, *LIMIT).record
    assert (whole["in_bands"], banded["in_bands"]) == (False, True)
    assert Path(f"banded-{name}").read_bytes() == Path(f"whole-{name}").read_bytes()
    assert [(n["rule"], n["count"]) for n in banded["notices"]] == [(n["rule"], n["count"]) for n in whole["notices"]]


@pytest.mark.parametrize("layout", LAYOUTS, ids=" ".join)
def test_every_banded_layout_is_written_and_read_in_bands(spio, layout):
    matrix = scattered()
    assert_same_bytes_in_bands(spio, save_mtx("a.mtx", matrix), "a.rsio", "--format", *layout)
    assert_same_bytes_in_bands(spio, "banded-a.rsio", "b.csr")
    assert abs(spio_cli.read("banded-b.csr").to_scipy() - matrix).max() < 1e-14


@pytest.mark.parametrize("name", ["a.mtx", "a.csr.gz", "a.petsc", "a.tsv"])
def test_other_codecs_and_compressed_files_go_both_ways_in_bands(spio, name):
    assert_same_bytes_in_bands(spio, save_mtx("source.mtx", scattered()), name)
    assert_same_bytes_in_bands(spio, f"banded-{name}", "b.rsio", "--format", "hyb")


def test_pipes_on_both_sides(spio):
    packed = gzip.compress(Path(save_mtx("a.mtx", scattered())).read_bytes())
    spio("convert", "a.mtx", "a.rsio", "--format", "hyb")
    assert (
        spio("convert", "-", "-", "--to", "rsio", "--format", "hyb", *LIMIT, stdin=packed).raw
        == Path("a.rsio").read_bytes()
    )


@pytest.mark.parametrize("stored", ["lower", "upper", "both"])
@pytest.mark.parametrize("symmetry", ["symmetric", "skew-symmetric"])
def test_symmetric_file_in_bands_whichever_triangles_it_stores(spio, symmetry, stored):
    half = sp.tril(scattered(1500, 1500, 30_000).tocsr(), -1)
    full = half + half.T if symmetry == "symmetric" else half - half.T
    text = Path(save_mtx("a.mtx", {"lower": half, "upper": sp.triu(full), "both": full}[stored], seed=1)).read_text()
    Path("a.mtx").write_text(text.replace("general", symmetry))
    assert_same_bytes_in_bands(spio, "a.mtx", "a.csr")
    assert_same(spio_cli.read("banded-a.csr"), full)
    assert_same_bytes_in_bands(spio, "a.mtx", "b.mtx")


@pytest.mark.parametrize(
    "options",
    [
        "--transpose",
        "--diagonal add --triangle lower",
        "--dtype float32",
        "--duplicates keep",
        "--pattern --diagonal drop",
    ],
)
def test_changes_in_bands(spio, options):
    assert_same_bytes_in_bands(spio, save_mtx("a.mtx", scattered()), "a.rsio", *options.split())


def test_rows_crowded_at_one_end_of_a_huge_range_are_split_again(spio):
    matrix = scattered()
    rows = np.append(matrix.row[1:].astype(np.int64), 2**40)
    save_mtx("a.mtx", sp.coo_array((matrix.data, (rows, matrix.col)), shape=(2**41, 1300)))
    assert_same_bytes_in_bands(spio, "a.mtx", "a.rsio", "--format", "coo")


def test_info_and_verify_say_the_same_in_bands(spio):
    save_mtx("a.mtx", scattered(1500, 1500))
    whole, banded = (spio("info", "a.mtx", "--json", *limit).record for limit in ([], LIMIT))
    assert banded["values"].pop("norm_frobenius") == pytest.approx(whole["values"].pop("norm_frobenius"))
    assert banded == whole
    checks = ["verify", "a.mtx", "--json", "--require", "symmetric,no-empty-rows,full-diagonal", "--against", "a.mtx"]
    assert spio(*checks, *LIMIT, code=1).record == spio(*checks, code=1).record


@pytest.mark.parametrize("request_", ["a.rsio --format bsr", "a.npz --format dia"])
def test_what_cannot_be_done_in_bands_is_refused_before_reading(spio, request_):
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n9 9 1000000\nnever read\n")
    assert "needs about 149 MB" in spio("convert", "a.mtx", *request_.split(), *LIMIT, code=4).err


def test_temp_dir_is_used_and_left_empty(spio):
    save_mtx("a.mtx", scattered())
    assert "missing" in spio("convert", "a.mtx", "a.csr", *LIMIT, "--temp-dir", "missing", code=5).err
    os.mkdir("scratch")
    spio("convert", "a.mtx", "a.csr", *LIMIT, "--temp-dir", "scratch")
    assert os.listdir("scratch") == []


@pytest.mark.parametrize("layout", ["csr", "csc", "hyb", "hell", "bsr", "dia"])
def test_thread_count_changes_no_byte(spio, monkeypatch, layout):
    monkeypatch.setattr(threads, "GRAIN", 100)
    matrix = scattered(300, 300, 30_000)
    save_mtx("a.mtx", matrix)
    outputs = {spio("convert", "a.mtx", "-", "--to", "rsio", "--format", layout, "--threads", n).raw for n in (1, 2, 7)}
    Path("a.rsio").write_bytes(outputs.pop())
    assert not outputs
    assert abs(read_quietly("a.rsio", threads=5).to_scipy() - matrix).max() < 1e-13


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_peak_memory_stays_within_the_limit(tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", scattered(400_000, 400_000, 5_000_000), precision=3)
    script = "import sys; from spio_cli.commands.main import main; main(sys.argv[1:])\n"
    script += "print(open('/proc/self/status').read())"
    job = ["convert", "a.mtx", "a.csr", "-q", "--memory-limit", "140M"]
    subprocess.run([*SPIO, *job], cwd=tmp_path, check=True)  # compiling is outside the limit
    status = subprocess.run([sys.executable, "-c", script, *job], cwd=tmp_path, capture_output=True, text=True).stdout
    assert int(status.split("VmHWM:")[1].split()[0]) <= 140 * 1024


def test_tightest_control_group_sets_the_default_limit(tmp_path):
    for folder, limit in (("", "max"), ("job", "9000"), ("job/step", "20000")):
        (tmp_path / folder).mkdir(exist_ok=True)
        for name, text in (("max", limit), ("current", "3000"), ("stat", "anon 2000\nfile 1000\n")):
            (tmp_path / folder / f"memory.{name}").write_text(text)
    (tmp_path / "membership").write_text("0::/job/step\n")
    assert min(machine._free_in_control_groups(str(tmp_path / "membership"), str(tmp_path))) == 7000
