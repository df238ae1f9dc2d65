"""A folder holds more than matrices."""

import shutil
from pathlib import Path

import pytest

from tests.support import ROOT

COMMANDS = [["verify"], ["info"], ["convert", "--out-dir", "out", "--to", "csr"]]
BYSTANDERS = {
    "README.txt": "Matrices of a heat problem.\nSee the paper.\n",
    "LICENSE-MIT": "Permission is hereby granted\n",
    "make.py": "import numpy\n",
    "a.petsc.info": "-matload_block_size 1\n",
    "a.md": "",
}


@pytest.fixture(autouse=True)
def folder(spio):
    Path("set").mkdir()
    shutil.copy(ROOT / "examples" / "small.mtx", "set/a.mtx")
    for name, text in BYSTANDERS.items():
        Path("set", name).write_text(text)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_files_that_are_no_matrices_are_passed_over_with_one_count(spio, command):
    result = spio(*command, "set", "--json")
    assert result.record["file"] == "set/a.mtx"
    assert result.err.count("passed over 5 files") == 1


@pytest.mark.parametrize("name", ["b.mtx", "README.mtx", "b.mtx.gz", "b.dat", "b"])
def test_damaged_file_that_could_be_a_matrix_still_fails(spio, name):
    Path("set", name).write_text("<html>Not found</html>")
    assert "1 ok, 0 failed, 1 not checked" in spio("verify", "set", "-j1", code=3).out


def test_matrix_is_read_whatever_its_name_and_a_named_file_is_never_passed_over(spio):
    shutil.copy("set/a.mtx", "set/b.log")
    assert "2 ok" in spio("verify", "set", "-j1").out
    spio("verify", "set/make.py", code=3)
