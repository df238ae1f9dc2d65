"""spio removes only what it wrote, and what it replaces keeps its place, owner and permissions."""

import errno
import json
import os
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import spio_cli
from tests.support import ROOT, SPIO, assert_same, mtx_text, random_matrix, save_mtx

SMALL = ROOT / "examples" / "small.mtx"
NOBODY = 65534


def snapshot(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def shell(arguments):
    return subprocess.run(["bash", "-c", f"{shlex.join(SPIO)} {arguments}"], capture_output=True, text=True)


@pytest.mark.parametrize("exists", [False, True])
def test_file_that_appears_in_a_raw_folder_during_the_run_is_kept(spio, monkeypatch, exists):
    if exists:
        spio("convert", SMALL, "out.raw")
    before = snapshot("out.raw") if exists else {}
    make_folder = os.mkdir

    def make_folder_and_notes(path, *arguments):
        make_folder(path, *arguments)
        if not os.path.isdir("out.raw"):
            make_folder("out.raw")
        Path("out.raw/notes.txt").write_text("mine")

    monkeypatch.setattr(os, "mkdir", make_folder_and_notes)
    assert "notes.txt" in spio("convert", SMALL, "out.raw", "--format", "coo", code=5).err
    assert snapshot("out.raw") == before | {"notes.txt": b"mine"}
    assert os.listdir() == ["out.raw"]


def test_raw_folder_stays_the_same_private_folder_and_loses_its_old_arrays(spio):
    os.mkdir("out.raw", 0o700)
    before = os.stat("out.raw")
    spio("convert", SMALL, "out.raw")
    os.chmod("out.raw/values.bin", 0o600)
    os.chdir("out.raw")
    spio("convert", SMALL, ".", "--to", "raw", "--format", "coo")
    assert sorted(os.listdir(".")) == ["cols.bin", "rows.bin", "spio.json", "values.bin"]
    assert (os.stat(".").st_ino, os.stat(".").st_mode) == (before.st_ino, before.st_mode)
    assert os.stat("values.bin").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("protected", ["out.raw", "out.raw/values.bin"])
def test_read_only_raw_folder_is_refused(spio, protected):
    spio("convert", SMALL, "out.raw")
    before = snapshot("out.raw")
    os.chmod(protected, 0o555)
    assert "read-only" in spio("convert", SMALL, "out.raw", "--transpose", code=5).err
    assert snapshot("out.raw") == before


def test_users_array_that_a_description_names_is_not_removed(spio):
    spio("convert", SMALL, "out.raw")
    os.rename("out.raw/values.bin", "out.raw/measured.dat")
    description = Path("out.raw/spio.json")
    description.write_text(description.read_text().replace("values.bin", "measured.dat"))
    assert "measured.dat" in spio("convert", SMALL, "out.raw", code=5).err


@pytest.mark.parametrize("failing", range(8))
def test_raw_folder_is_restored_when_any_rename_fails(spio, monkeypatch, failing):
    spio("convert", SMALL, "out.raw")
    before = snapshot("out.raw")
    rename = os.rename
    calls = []

    def rename_or_fail(source, destination):
        calls.append(source)
        if len(calls) == failing + 1:
            raise OSError(errno.EIO, "Input/output error")
        rename(source, destination)

    monkeypatch.setattr(os, "rename", rename_or_fail)
    monkeypatch.setattr(os, "replace", rename_or_fail)
    spio("convert", SMALL, "out.raw", "--transpose", code=5)
    assert snapshot("out.raw") == before


def test_six_appends_at_once_leave_six_objects(spio):
    names = list("abcdef")
    runs = []
    for name in names:
        os.mkfifo(name)
        runs.append(subprocess.Popen([*SPIO, "convert", name, "all.rsio", "--append", "--output-name", name, "-q"]))
    text = mtx_text(random_matrix(300, 300))
    pipes = [open(name, "w") for name in names]  # noqa: SIM115 (closing them all at once starts the race)
    for pipe in pipes:
        pipe.write(text)
    for pipe in pipes:
        pipe.close()
    assert [run.wait() for run in runs] == [0] * 6
    assert sorted(each.name for each in spio_cli.info("all.rsio", header=True).objects) == names
    assert sorted(os.listdir()) == sorted([*names, "all.rsio"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_replaced_file_keeps_its_owner_and_group(spio):
    Path("a.csr").touch()
    os.chown("a.csr", NOBODY, NOBODY)
    spio("convert", SMALL, "a.csr")
    assert (os.stat("a.csr").st_uid, os.stat("a.csr").st_gid) == (NOBODY, NOBODY)


def test_file_that_is_a_mount_point_is_refused_with_the_cause(spio, monkeypatch):
    def refuse(source, destination):
        raise OSError(errno.EBUSY, "Device or resource busy")

    spio("convert", SMALL, "a.csr")
    monkeypatch.setattr(os, "replace", refuse)
    assert "mount its folder instead" in spio("convert", SMALL, "a.csr", code=5).err
    assert os.listdir() == ["a.csr"]


@pytest.mark.parametrize("name", ["/dev/fd/1", "/proc/self/fd/1", "link", "/dev/fd/3 3>&1"])
def test_summary_stays_out_of_standard_output_under_any_name(spio, name):
    os.symlink("/dev/stdout", "link")
    result = shell(f"convert {SMALL} --to mtx -o {name}")
    assert result.stdout == spio("convert", SMALL, "-", "--to", "mtx").out
    assert "7 entries" in result.stderr


def test_junit_on_standard_output_is_xml_alone(spio):
    assert ElementTree.fromstring(spio("verify", SMALL, "--junit", "-").out).tag.startswith("testsuite")


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_do_not_stop_a_conversion(spio, closing):
    matrix = random_matrix(9, 9)
    save_mtx("a.mtx", matrix)
    assert shell(f"convert a.mtx a.csr --format hyb {closing}").returncode == 0
    assert_same(spio_cli.read("a.csr"), matrix)


def test_notices_do_not_fall_into_the_json_when_stderr_is_closed(spio):
    result = shell(f"convert {SMALL} a.csr --format hyb --json 2>&-")
    assert (result.returncode, json.loads(result.stdout)["layout"]) == (0, "hyb")


def test_matrix_for_a_closed_standard_output_is_an_error(spio):
    result = shell(f"convert {SMALL} - --to mtx >&-")
    assert (result.returncode, "standard output is closed" in result.stderr) == (5, True)
