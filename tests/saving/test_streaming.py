"""Input that is in the target's order streams through, and no result shows whether it did."""

import gzip
import os
import signal
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from spio_cli.assembly import streaming as from_input
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.text.lines import chunks
from spio_cli.files import compression
from spio_cli.saving import streaming
from tests.support import SPIO, assert_same, mtx_text, random_matrix, save_mtx

CHUNK_BYTES = 256
MATRIX = random_matrix(40, 50, 0.15)


@pytest.fixture
def attempts(monkeypatch):
    """Small files stream too, in many chunks. The list gets whether each attempt went through."""
    monkeypatch.setattr(chunks, "CHUNK_BYTES", CHUNK_BYTES)
    monkeypatch.setattr(from_input, "_ENTRIES_AT_ONCE", 37)
    monkeypatch.setattr(streaming, "LEAST_ENTRIES", 1)
    outcomes = []

    def recorded(*arguments, try_streaming=streaming.try_streaming):
        written = try_streaming(*arguments)
        outcomes.append(written is not None)
        return written

    monkeypatch.setattr(streaming, "try_streaming", recorded)
    return outcomes


def outcome(spio, source, output, *options, stdin=b""):
    Path(output).write_bytes(b"old")
    result = spio("convert", source, "-o", output, "--json", *options, code=None, stdin=stdin)
    assert not list(Path().glob(".spio-*"))
    return result.code, result.record | {"seconds": 0}, result.err, Path(output).read_bytes()


def assert_same_as_unstreamed(spio, *arguments, **keywords):
    found = outcome(spio, *arguments, **keywords)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "LEAST_ENTRIES", 10**18)
        assert found == outcome(spio, *arguments, **keywords)
    return found[0]


def line_at(place, lines):
    """For a chunk's edge, the first line of the third chunk."""
    starts = np.cumsum([0, *(len(line) + 1 for line in lines)])
    return {"start": 1, "edge": int(np.searchsorted(starts, 2 * CHUNK_BYTES)), "end": len(lines) - 1}[place]


def spoiled(matrix, fault, place):
    banner, sizes, *lines = mtx_text(matrix).splitlines()
    at = line_at(place, lines)
    if fault == "out of order":
        lines.insert(at, lines.pop(-1) if place != "end" else lines.pop(0))
    elif fault == "duplicate":
        lines[at] = lines[at - 1]
    elif fault == "bad line":
        lines[at] += " x"
    elif fault == "missing line":
        del lines[at]
    return "\n".join([banner, sizes, *lines, ""]).encode()


@pytest.mark.parametrize("kind", ["file", "gzip", "pipe"])
@pytest.mark.parametrize("place", ["start", "edge", "end"])
@pytest.mark.parametrize("fault", ["out of order", "duplicate", "bad line", "missing line"])
@settings(max_examples=4)
@given(seed=st.integers(0, 999), output=st.sampled_from(["a.csr", "a.npz", "b.mtx"]))
def test_surprise_changes_no_byte_no_finding_and_no_exit_code(spio, attempts, kind, place, fault, seed, output):
    data = spoiled(random_matrix(30, 40, 0.2, seed=seed), fault, place)
    Path("a.mtx").write_bytes(gzip.compress(data) if kind == "gzip" else data)
    attempts.clear()
    code = assert_same_as_unstreamed(spio, "-" if kind == "pipe" else "a.mtx", output, stdin=data)
    is_refused = fault.endswith("line")
    assert code == (3 if is_refused else 0)
    assert attempts == ([] if kind == "pipe" or is_refused else [False])


@pytest.mark.parametrize("source", ["a.mtx", "a.mtx.gz", "a.csr", "a.npz", "a.petsc", "a.edges"])
@pytest.mark.parametrize(
    "job", ["b.csr", "b.rsio --format coo --base 1", "b.npz", "b.mtx", "b.csv", "b.petsc --dtype float32", "b.h5"]
)
def test_input_by_rows_streams(spio, attempts, source, job):
    spio_cli.write(MATRIX, source)
    output, *options = job.split()
    if output == "b.h5":  # HDF5 places its parts as it likes
        spio("convert", source, output)
    else:
        assert assert_same_as_unstreamed(spio, source, output, *options) == 0
    assert attempts == [True]
    assert (
        abs(spio_cli.read(output, input_dtype=options[-1] if "--dtype" in options else None).to_scipy() - MATRIX).max()
        < 1e-6
    )


@pytest.mark.parametrize("job", ["b.npz --format csc", "b.mat", "b.csr --transpose"])
def test_input_by_columns_streams_to_columns(spio, attempts, job):
    save_mtx("a.mtx", MATRIX.tocsc())
    assert assert_same_as_unstreamed(spio, "a.mtx", *job.split()) == 0
    assert attempts == [True]
    assert_same(spio_cli.read(job.split()[0]), MATRIX.T if "--transpose" in job else MATRIX)


@given(seed=st.integers(0, 999), rows=st.sampled_from([1, 3, 60, 10**6]), threads=st.sampled_from([1, 3]))
def test_disorder_inside_rows_that_span_chunks_is_no_surprise(spio, attempts, seed, rows, threads):
    random = np.random.default_rng(seed)
    at = np.sort(random.integers(0, rows, 200))
    matrix = sp.coo_array((random.standard_normal(200), (at, random.permutation(200))), shape=(rows, 200))
    attempts.clear()
    spio("convert", save_mtx("a.mtx", matrix), "a.csr", "--threads", threads)
    assert attempts == [True]
    assert_same(spio_cli.read("a.csr"), matrix)


@pytest.mark.parametrize("options", ["--format hyb", "--triangle lower", "--symmetry auto", "--format bsr"])
def test_job_that_needs_a_pass_of_its_own_reads_the_file_once(spio, attempts, monkeypatch, options):
    passes = []
    monkeypatch.setattr(from_input, "_band_of", lambda *arguments, **keywords: passes.append(1))
    assert assert_same_as_unstreamed(spio, save_mtx("a.mtx", random_matrix(40, 40)), "a.rsio", *options.split()) == 0
    assert (attempts, passes) == ([], [])


@pytest.mark.parametrize(
    ("last", "options", "streams"),
    [("7", "", True), (str(2**53 + 1), "", False), ("7.5", "", False), ("300", "--dtype int8", False)],
)
def test_integers_are_checked_as_they_stream(spio, attempts, last, options, streams):
    text = mtx_text(random_matrix(30, 30, dtype="int64"))
    Path("a.mtx").write_text(f"{text.rpartition(' ')[0]} {last}\n")
    assert_same_as_unstreamed(spio, "a.mtx", "a.rsio", *options.split())
    assert attempts == [streams]


def test_fault_in_the_input_comes_before_a_refusal_of_the_output(spio, attempts):
    Path("a.mtx").write_bytes(spoiled(MATRIX, "bad line", "end"))
    spio("convert", "a.mtx", "missing/a.csr", code=3)


def test_damaged_end_of_a_compressed_file_is_found(spio, attempts):
    packed = bytearray(gzip.compress(mtx_text(random_matrix(300, 300)).encode()))
    packed[-6] ^= 1
    Path("a.mtx.gz").write_bytes(packed)
    assert assert_same_as_unstreamed(spio, "a.mtx.gz", "a.csr") == 3


def test_streaming_needs_no_scratch_file_beyond_the_memory_limit(spio, attempts):
    save_mtx("a.mtx", random_matrix(200, 200, 0.5))
    report = spio("convert", "a.mtx", "a.csr", "--memory-limit", "600k", "--temp-dir", "missing", "--json").record
    assert (attempts, report["in_bands"]) == ([True], False)


KILLED_MIDWAY = """
import os, signal
from spio_cli.__main__ import run
from spio_cli.assembly import streaming

def finished_or_killed(row_so_far, band, finished=streaming._finished):
    if band.first_row:
        os.kill(os.getpid(), signal.{})
    return finished(row_so_far, band)

streaming._finished = finished_or_killed
run()
"""


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_kill_in_a_streamed_run_leaves_the_old_output_whole(spio, name):
    spio_cli.write(random_matrix(600, 600, 0.5), "a.mtx")
    Path("a.csr").write_bytes(b"old")
    result = subprocess.run([SPIO[0], "-c", KILLED_MIDWAY.format(name), "convert", "a.mtx", "-o", "a.csr"])
    assert result.returncode == (-signal.SIGKILL if name == "SIGKILL" else 128 + signal.SIGTERM)
    assert Path("a.csr").read_bytes() == b"old"
    assert len(list(Path().glob(".spio-*"))) == (name == "SIGKILL")


@pytest.mark.parametrize("job", ["convert a.tar.gz a.csr", "convert a.tar.gz a.rsio", "verify a.tar.gz"])
def test_compressed_tar_is_unpacked_once(spio, monkeypatch, job):
    matrix = random_matrix(700, 700, 0.5)
    spio_cli.write(matrix, "a.mtx")
    spio_cli.write(np.ones(700), "a_b.mtx")
    with tarfile.open("a.tar.gz", "w:gz", compresslevel=1) as archive:
        for name in ("a.mtx", "a_b.mtx"):
            archive.add(name, f"a/{name}")
    unpacked = []
    readinto = compression._Decompressed.readinto
    monkeypatch.setattr(
        compression._Decompressed, "readinto", lambda *both: unpacked.append(readinto(*both)) or unpacked[-1]
    )
    spio(*job.split())
    assert 1 < sum(unpacked) / os.path.getsize("a.mtx") < 1.1
    if job.startswith("convert"):
        assert_same(spio_cli.read(job.split()[-1]), matrix)


@pytest.mark.parametrize("codec", [codec for codec in CODECS.values() if codec.layouts], ids=lambda codec: codec.name)
def test_ordered_input_is_no_surprise_to_any_codec_or_layout(spio, attempts, codec):
    for layout in codec.layouts:
        by_columns = layout == "csc" or codec.by_columns
        save_mtx("a.mtx", MATRIX.tocsc() if by_columns else MATRIX)
        spio("convert", "a.mtx", "-o", f"out-{layout}", "--to", codec.name, "--format", layout, code=None)
    assert all(attempts) and bool(attempts) == codec.streams
