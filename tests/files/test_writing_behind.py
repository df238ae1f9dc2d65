"""With cores to spare, a thread of its own writes a large file."""

import errno
import os
import threading
from pathlib import Path

import pytest

import spio_cli
from spio_cli.codecs.text.lines import chunks
from spio_cli.core.errors import OutputError
from spio_cli.files import offsets, sinks
from spio_cli.saving import streaming
from tests.support import random_matrix, save_mtx


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sinks, "_LEAST_BYTES_FOR_A_WRITER", 1)
    monkeypatch.setattr(sinks, "_BATCH_BYTES", 700)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(streaming, "LEAST_ENTRIES", 1)
    save_mtx("a.mtx", random_matrix(64, 64, 0.3).tocsr())


@pytest.mark.parametrize("limit", [None, 100_000])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "ell", "hyb"])
def test_the_bytes_do_not_depend_on_the_threads(layout, limit):
    for threads in (1, 3, 16):
        spio_cli.convert("a.mtx", f"{threads}.rsio", layout=layout, threads=threads, memory_limit=limit)
    assert Path("1.rsio").read_bytes() == Path("3.rsio").read_bytes() == Path("16.rsio").read_bytes()


def test_a_full_disk_on_that_thread_is_an_error_and_leaves_nothing(monkeypatch):
    write_together = offsets.write_together

    def until_full(file, pieces):
        assert threading.current_thread() is not threading.main_thread()
        if any(offset > 5000 for offset, _ in pieces):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_together(file, pieces)

    monkeypatch.setattr(offsets, "write_together", until_full)
    with pytest.raises(OutputError, match="No space left"):
        spio_cli.convert("a.mtx", "a.csr", threads=3)
    assert os.listdir() == ["a.mtx"]


def test_disorder_at_the_end_starts_the_file_again():
    *lines, last = Path("a.mtx").read_text().splitlines(keepends=True)
    lines.insert(len(lines) - 100, last)
    Path("late.mtx").write_text("".join(lines))
    spio_cli.convert("a.mtx", "a.csr", threads=1)
    spio_cli.convert("late.mtx", "late.csr", threads=8)
    assert Path("late.csr").read_bytes() == Path("a.csr").read_bytes()


@pytest.mark.skipif(not hasattr(os, "pwritev"), reason="this system writes one piece at a time")
@pytest.mark.parametrize("most", [0, 1, 3, 4, 9, 99])
def test_a_call_that_writes_only_a_part_is_made_good(most, monkeypatch):
    monkeypatch.setattr(os, "pwritev", lambda file, views, offset: os.pwrite(file, b"".join(views)[:most], offset))
    pieces = [(3, b"defg"), (12, b"m"), (0, b"abc"), (7, b"hij")]
    with open("a", "wb", buffering=0) as file:
        offsets.write_together(file, [(offset, memoryview(data)) for offset, data in pieces])
    assert Path("a").read_bytes() == b"abcdefghij\0\0m"
