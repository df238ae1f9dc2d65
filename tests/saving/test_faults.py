"""Whatever goes wrong, the old output stays whole and nothing partial takes its name."""

import errno
import gzip
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import spio_cli
from spio_cli.codecs.formats import rocalution
from spio_cli.codecs.text.lines import chunks
from spio_cli.core import limits
from spio_cli.files import compression, offsets
from tests.rocsparseio_bytes import MAGIC, record, vector
from tests.support import SPIO, assert_same, random_matrix, save_mtx

MATRIX = random_matrix(300, 300, 0.5)
BANNER = b"%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture(autouse=True)
def files_before(spio):
    save_mtx("a.mtx", MATRIX)
    Path("out.csr").write_bytes(b"old")


def assert_untouched():
    assert Path("out.csr").read_bytes() == b"old"
    assert sorted(os.listdir()) == ["a.mtx", "out.csr"]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


STALLED_WRITER = """
import sys, time
from spio_cli.__main__ import run
from spio_cli.files import offsets
write_at = offsets.write_at
offsets.write_at = lambda *arguments: (write_at(*arguments), time.sleep(600))
run()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_in_the_middle_of_writing(number):
    process = subprocess.Popen(
        [SPIO[0], "-c", STALLED_WRITER, "convert", "a.mtx", "-o", "out.csr"], stderr=subprocess.PIPE
    )
    wait_for(lambda: any(path.stat().st_size for path in Path().glob(".spio-*/*")))
    process.send_signal(number)
    assert process.communicate(timeout=60)[1] == b""
    if number == signal.SIGKILL:
        shutil.rmtree(next(Path().glob(".spio-*")))
    else:
        assert process.returncode == 128 + number
    assert_untouched()


def test_ctrl_c_while_waiting_on_a_pipe():
    process = subprocess.Popen([*SPIO, "convert", "-", "-o", "out.csr"], stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdin.write(BANNER + b"9 9 9999999\n" + b"1 1 1\n" * 900_000)
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert process.communicate()[1] == b""
    assert_untouched()


@pytest.mark.parametrize("options", [[], ["--to", "mtx"], ["--to", "binsparse"], ["--memory-limit", "1M"]], ids=str)
def test_disk_that_fills_up(options):
    subprocess.run([*SPIO, "convert", "a.mtx", "-", "--to", "mtx", *options], capture_output=True, check=True)
    result = subprocess.run(
        [*SPIO, "convert", "a.mtx", "-o", "out.csr", *options],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "Traceback" in result.stderr) == (5, False)
    assert_untouched()


def test_no_space_left_names_the_way_out(spio, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(offsets, "write_at", fail)
    assert "free some space" in spio("convert", "a.mtx", "-o", "out.csr", code=5).err
    assert_untouched()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_full_device_as_output_or_as_stdout(spio):
    spio("convert", "a.mtx", "/dev/full", "--to", "mtx", code=5)
    with open("/dev/full", "w") as full:
        assert subprocess.run([*SPIO, "info", "a.mtx"], stdout=full, stderr=subprocess.DEVNULL).returncode == 5


@pytest.mark.parametrize("arguments", ["convert a.mtx - --to mtx", "info a.mtx", "info a.mtx --json", "codecs"])
def test_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*SPIO, *arguments.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_bad_last_line(spio):
    Path("a.mtx").write_text(Path("a.mtx").read_text()[:-2] + "x\n")
    spio("convert", "a.mtx", "-o", "out.csr", code=3)
    assert_untouched()


def test_read_only_target_missing_folder_and_folder_as_target(spio):
    Path("out.csr").chmod(0o444)
    assert "read-only" in spio("convert", "a.mtx", "-o", "out.csr", code=5).err
    spio("convert", "a.mtx", "missing/out.csr", code=5)
    spio("convert", "a.mtx", ".", "--to", "mtx", code=5)
    assert_untouched()


def test_input_that_shrinks_while_it_is_read(spio, monkeypatch):
    read_chunk = chunks._read_chunk
    monkeypatch.setattr(chunks, "_read_chunk", lambda *arguments: os.truncate("a.mtx", 9999) or read_chunk(*arguments))
    assert "shrank" in spio("convert", "a.mtx", "-o", "out.csr", code=3).err
    assert_untouched()


def test_verify_keeps_a_wrong_output_from_its_name(spio, monkeypatch):
    def write_and_spoil(sink, *rest):
        rocalution.write(sink, *rest)
        sink.write_at(sink.size - 8, bytes(8))

    monkeypatch.setattr(rocalution, "CODEC", rocalution.CODEC._replace(write=write_and_spoil))
    assert "does not read back" in spio("convert", "a.mtx", "-o", "out.csr", "--verify", code=1).err
    assert_untouched()


@pytest.mark.parametrize("limit", [[], ["--memory-limit", "1M"]], ids=["in memory", "in bands"])
def test_converting_a_file_onto_itself_through_a_link_keeps_the_link_and_the_mode(spio, limit):
    spio("convert", "a.mtx", "a.rsio")
    Path("a.rsio").chmod(0o640)
    os.symlink("a.rsio", "link.rsio")
    spio("convert", "a.rsio", "link.rsio", "--format", "hyb", *limit)
    assert (Path("link.rsio").is_symlink(), Path("a.rsio").stat().st_mode & 0o777) == (True, 0o640)
    assert spio_cli.info("a.rsio").layout == "hyb"
    assert_same(spio_cli.read("a.rsio"), MATRIX)


def test_second_file_of_a_glob_is_not_replaced_without_o(spio):
    save_mtx("b.mtx", np.eye(2))
    assert "-o" in spio("convert", "a.mtx", "b.mtx", code=2).err
    assert spio_cli.info("b.mtx").rows == 2
    spio("convert", "a.mtx", "-o", "b.mtx")
    assert spio_cli.info("b.mtx").rows == 300


def zstd_bomb(head, filler):
    packer = compression._zstd().ZstdCompressor()
    return packer.compress(head) + b"".join(packer.compress(filler * 2**24) for _ in range(40)) + packer.flush()


CLAIMS = {
    "entries": lambda: BANNER + b"2000000 2000000 1000000000000\n1 1 1\n",
    "entries, packed": lambda: gzip.compress(BANNER + b"2000000 2000000 300000000\n1 1 1\n"),
    "rows": lambda: BANNER + b"2000000000 2000000000 1\n1 1 1\n",
    "array": lambda: b"%%MatrixMarket matrix array real symmetric\n2000000000 2000000000\n1\n",
    "binary sizes": lambda: b"#rocALUTION binary csr file\n" + np.int32([10602, 2**31 - 1, 5, 2**31 - 1]).tobytes(),
    "empty ELL": lambda: MAGIC + record(6, [2**40, 5, 0, 0, 3, 0], np.int32([]), np.zeros(0)),
    "one line": lambda: zstd_bomb(BANNER + b"1 1 1\n", b"1"),
    "blank lines": lambda: zstd_bomb(BANNER + b"1 1 1\n1 1 1\n", b"\n"),
    "header": lambda: zstd_bomb(BANNER, b"%\n"),
    "records": lambda: zstd_bomb(MAGIC, b"\0"),
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_small_file_with_a_huge_claim_is_refused_within_a_small_address_space(claim):
    Path("a.mtx").write_bytes(CLAIMS[claim]())
    result = subprocess.run(
        [*SPIO, "convert", "a.mtx", "-o", "out.csr"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1500 << 20, 1500 << 20)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode in (3, 4), result.stderr
    assert "out of memory" not in result.stderr
    assert_untouched()


def test_object_limit(spio, monkeypatch):
    monkeypatch.setattr(limits, "OBJECTS", 3)
    for count, code in ((3, 0), (4, 3)):
        spio("info", "-", stdin=MAGIC + vector("v", np.ones(1)) * count, code=code)
