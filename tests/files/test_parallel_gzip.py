"""rapidgzip must change nothing but the time: not a byte, and not a message."""

import gzip
import io
import os
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path

import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli.core.budget import Budget
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError
from spio_cli.files import parallel_gzip
from spio_cli.files.sources import open_source
from spio_cli.native.threads import Threads
from tests.support import assert_same, mtx_text, random_matrix

pytest.importorskip("rapidgzip")

MATRIX = random_matrix(400, 400, 0.3)
TEXT = mtx_text(MATRIX).encode()
PACKED = gzip.compress(TEXT, 1)
MANY = 8


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


def cut_between_blocks():
    packer = zlib.compressobj(1, wbits=31)
    return packer.compress(TEXT) + packer.flush(zlib.Z_SYNC_FLUSH)


SOUND = {
    "one member": PACKED,
    "two members": PACKED + gzip.compress(TEXT[:999]),
    "an empty last member, as bgzip writes": PACKED + gzip.compress(b""),
}
PADDED = {"zeros at the end": PACKED + bytes(999), "zeros between": PACKED + bytes(512) + PACKED}
DAMAGED = {
    "cut in the middle": PACKED[: len(PACKED) // 2],
    "cut between blocks": cut_between_blocks(),
    "cut before the trailer": PACKED[:-8],
    "cut in the trailer": PACKED[:-2],
    "cut in a second header": PACKED + PACKED[:5],
    "a second member cut between blocks": PACKED + cut_between_blocks(),
    "checksum": flipped(PACKED, len(PACKED) - 6),
    "size": flipped(PACKED, len(PACKED) - 2),
    "data": flipped(PACKED, len(PACKED) // 2),
    "checksum of the first member": flipped(PACKED, len(PACKED) - 6) + PACKED,
    "text at the end": PACKED + b"the end of it all",
}


@pytest.fixture(autouse=True)
def programs(monkeypatch, tmp_path):
    """Every inflating program that was started."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parallel_gzip, "LEAST_FILE_BYTES", 1000)
    monkeypatch.setattr(parallel_gzip, "FIRST_BYTES", 1000)
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            started.append(self)

    monkeypatch.setattr(parallel_gzip.subprocess, "Popen", Recorded)
    return started


def inflated(data, threads, memory=8 << 30):
    Path("a.gz").write_bytes(data)
    with open_source("a.gz", Context(threads=Threads(threads), budget=Budget(memory))) as source:
        stream = source.stream()
        return b"".join(iter(lambda: stream.read(50_000), b""))


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_file_is_inflated_by_rapidgzip_to_its_end(name, programs):
    assert inflated(SOUND[name], MANY) == gzip.decompress(SOUND[name])
    assert programs[-1].returncode == 0


@pytest.mark.parametrize("name", PADDED)
def test_isal_goes_on_where_rapidgzip_gives_up(name, programs):
    assert inflated(PADDED[name], MANY) == gzip.decompress(PADDED[name])
    assert programs[-1].returncode == 1


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_gets_the_message_of_isal_and_no_other(name, programs, capfd):
    with pytest.raises(InputError) as alone:
        inflated(DAMAGED[name], threads=1)
    assert not programs
    with pytest.raises(InputError) as hastened:
        inflated(DAMAGED[name], MANY)
    assert programs
    assert (hastened.value.message, hastened.value.rule) == (alone.value.message, alone.value.rule)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("threads", [1, 3, 16])
def test_a_bad_line_is_reported_before_later_damage_however_far_the_threads_read_ahead(threads):
    lines = 4_000_000
    text = b"%%%%MatrixMarket matrix coordinate real general\n9 9 %d\n" % (2 * lines + 1)
    text += b"1 1 1\n" * lines + b"1 1 x\n" + b"1 1 1\n" * (lines // 4)
    Path("a.mtx.gz").write_bytes(gzip.compress(text, 1)[:-8])
    with pytest.raises(InputError, match="'x' is not a number") as refusal:
        spio_cli.read("a.mtx.gz", threads=threads, memory_limit="8G")
    assert refusal.value.place.line == lines + 3


@pytest.mark.parametrize(("threads", "memory"), [(4, 8 << 30), (MANY, 1 << 30)])
def test_few_cores_or_little_memory_keep_isal(threads, memory, programs):
    assert inflated(PACKED, threads, memory) == TEXT
    assert not programs


def test_a_stream_keeps_isal(programs):
    assert_same(spio_cli.read(io.BytesIO(PACKED), threads=MANY).to_scipy(), MATRIX)
    assert not programs


def test_a_program_that_cannot_start_costs_nothing(monkeypatch):
    monkeypatch.setattr(sys, "executable", "no such python")
    assert inflated(PACKED, MANY) == TEXT


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_the_program_gives_up_at_its_share_of_the_memory():
    packer = zlib.compressobj(9, wbits=-15)
    zeros = packer.compress(bytes(1 << 24)) + packer.flush(zlib.Z_FULL_FLUSH)
    Path("a.gz").write_bytes(PACKED[:10] + 300 * zeros + packer.flush() + bytes(8))
    command = [sys.executable, parallel_gzip._PROGRAM, "2", str(200 << 20), "0"]
    watcher = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
    watcher += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    with open("a.gz", "rb") as packed:
        peak = subprocess.run([sys.executable, "-c", watcher, *command], stdin=packed, capture_output=True).stdout
    assert 150 << 20 < int(peak) << 10 < 1 << 30  # rapidgzip would take over 4 GB


def test_an_archive_converts_to_the_same_bytes_and_leaves_no_program_behind(programs):
    Path("m.mtx").write_bytes(TEXT)
    with tarfile.open("m.tar.gz", "w:gz") as archive:
        archive.add("m.mtx", "m/m.mtx")
    spio_cli.convert("m.tar.gz", "one.npz", threads=1)
    spio_cli.convert("m.tar.gz", "many.npz", threads=MANY, memory_limit="8G")
    assert Path("one.npz").read_bytes() == Path("many.npz").read_bytes()
    assert_same(sp.load_npz("many.npz"), MATRIX)
    assert programs
    assert all(program.poll() is not None for program in programs)
    assert sorted(os.listdir()) == ["m.mtx", "m.tar.gz", "many.npz", "one.npz"]
