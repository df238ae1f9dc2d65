"""Whatever fails, the files of a job are all old or all new, and nothing that an input held is gone."""

import errno
import os
import stat
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.text.lines import chunks
from spio_cli.files import sinks
from tests.saving import full_files
from tests.support import save_mtx

KEEPING = ["--verify", "--save-labels=names", "--drop-zeros"]
CHANGING = ["--reorder=random --save-permutation=p.txt.gz", "--scale=2 --save-scaling=d", "--transpose", "--parts=2"]
WRITES = [(sinks.FileSink, "write_at"), (sinks.FileSink, "seekable"), (sinks.StreamSink, "write_at")]
WRITES += [(os, name) for name in ("mkdir", "rename", "replace", "fsync")]


def snapshot():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def pieces_of(path):
    report = spio_cli.info(path)
    labels = [labels and labels.fingerprint for labels in (report.row_labels, report.col_labels)]
    return {(each.name, each.dtype): each.fingerprint for each in report.objects}, report.extras, labels


def run_with_fault(spio, arguments, failing):
    """The exit code, and how many writes were tried."""
    calls = []

    def faulty(function):
        def call(*given, **keywords):
            calls.append(function)
            if len(calls) == failing:
                raise OSError(errno.EIO, "Input/output error")
            return function(*given, **keywords)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in WRITES:
            patch.setattr(owner, name, faulty(getattr(owner, name)))
        return spio(*arguments, code=None).code, len(calls)


@pytest.mark.parametrize("make", full_files.MAKERS, ids=lambda make: make.__name__)
@settings(max_examples=8)
@given(
    output=st.sampled_from(["in place", "in place", "same format", "out.npz", "out.raw", "out.00000"]),
    options=st.lists(st.sampled_from([*KEEPING, *CHANGING, "--object=0"]), max_size=3, unique=True),
)
def test_fault_at_any_write_loses_nothing(spio, make, output, options):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        source = make()
        target = {"in place": source, "same format": f"out{Path(source).suffix}"}.get(output, output)
        for old in ("p.txt.gz", "d.rows.txt", "names.rows.tsv", "names.cols.tsv"):
            Path(old).write_text("1\n")
        arguments = ["convert", source, "-o", target, *" ".join(options).split()]
        pieces = pieces_of(source)
        before = snapshot()
        failing = 1
        while (outcome := run_with_fault(spio, arguments, failing))[1] >= failing and outcome[0]:
            assert (outcome[0], snapshot()) == (5, before)
            failing += 1
        after = snapshot()
        assert not any(".spio-" in name for name in after)
        if outcome[0]:
            assert outcome[0] in (2, 4) and after == before
        elif target != source or "--parts=2" in options:
            assert after[source] == before[source]
        elif set(options) <= {*KEEPING, "--object=0"}:
            assert pieces_of(source) == pieces
        else:
            objects, extras, _ = pieces_of(source)
            assert (objects.keys(), extras) == (pieces[0].keys(), pieces[1])
        if not outcome[0]:
            sides = {"p.txt.gz": "--save-permutation", "d.rows.txt": "--save-scaling"}
            assert all((after[name] != before[name]) == (flag in " ".join(options)) for name, flag in sides.items())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_permutation_that_fails_at_its_last_byte_leaves_the_matrix_as_it_was(spio):
    before = Path(save_mtx("a.mtx", full_files.A)).read_bytes()
    os.symlink("/dev/full", "p.txt.gz")
    spio("convert", "a.mtx", "a.mtx", "--reorder", "random", "--save-permutation", "p.txt.gz", code=5)
    assert Path("a.mtx").read_bytes() == before


@pytest.fixture
def synced(monkeypatch):
    """Whether each thing that was synced is a folder."""
    kinds = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: kinds.append(stat.S_ISDIR(os.fstat(descriptor).st_mode)))
    return kinds


def test_file_and_folder_are_synced_when_a_name_is_replaced_or_will_be_trusted(spio, synced):
    save_mtx("a.mtx", full_files.A)
    spio("convert", "a.mtx", "a.npz")
    assert synced == []
    spio("convert", "a.mtx", "a.npz")
    assert synced == [False, True]
    spio("convert", "a.mtx", "--out-dir", "out", "--to", "npz", "--skip-existing")
    assert synced == [False, True] * 2


def test_unfinished_output_is_private_and_the_finished_one_has_the_usual_mode(spio, monkeypatch):
    modes = set()
    write_at = sinks.FileSink.write_at

    def watched(*arguments):
        modes.update(stat.S_IMODE(path.stat().st_mode) for path in [*Path().glob(".spio-*"), *Path().glob(".spio-*/*")])
        write_at(*arguments)

    monkeypatch.setattr(sinks.FileSink, "write_at", watched)
    spio("convert", save_mtx("a.mtx", full_files.A), "a.csr")
    assert modes == {0o700, 0o600}
    assert os.stat("a.csr").st_mode == os.stat("a.mtx").st_mode


@pytest.mark.parametrize("job", ["convert a.mtx a.csr", "info a.mtx", "verify a.mtx"])
def test_input_that_is_rewritten_while_it_is_read_is_an_error(spio, monkeypatch, job):
    save_mtx("a.mtx", np.eye(3))
    os.utime("a.mtx", (0, 0))
    read_chunk = chunks._read_chunk
    monkeypatch.setattr(chunks, "_read_chunk", lambda *given: save_mtx("a.mtx", 2 * np.eye(3)) and read_chunk(*given))
    assert "changed while it was being read" in spio(*job.split(), code=3).err
    assert os.listdir() == ["a.mtx"]
