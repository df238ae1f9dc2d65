"""The two helps of each command."""

import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest

import spio_cli
from scripts.interface import commands
from spio_cli.codecs.formats.libsvm import reader as libsvm
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.spec import ORDERS
from spio_cli.codecs.text.tables.dialects import DIALECTS
from tests.support import ROOT, SPIO

each_command = pytest.mark.parametrize("command", commands(), ids=lambda command: command.name)


@pytest.fixture(autouse=True)
def screen(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def entries_of(page):
    """The text about each option, by its last flag."""
    found = re.findall(r"(?m)^  (?:-\S+, )?(-[\w-]+)(.*(?:\n   .*)*)", page)
    return {flag: " ".join(text.split()) for flag, text in found}


@pytest.mark.parametrize("name", [None, *(command.name for command in commands())])
def test_short_help_fits_one_screen(spio, name):
    lines = spio(*filter(None, [name, "-h"])).out.splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    assert "Examples:" in lines


def test_short_help_of_convert_names_formats_and_the_long_help(spio):
    assert {".mtx", ".h5ad", ".npz", "--help"} <= set(re.findall(r"[.\w-]+", spio("convert", "-h").out))


@each_command
def test_long_help_has_every_option_with_its_values_and_every_example(spio, command):
    page = spio(command.name, "--help").out
    entries = entries_of(page)
    for option in command.options:
        assert set(option.choices) <= set(re.findall(r"[\w-]+", entries[option.names[-1]])), option.names
    assert all(line in page for _, line in command.examples)


def test_offered_dialects_are_those_that_the_readers_know():
    assert set(ReadOptions.declared["input_dialect"].choices) == {
        *ORDERS,
        *DIALECTS,
        *libsvm._DIALECTS,
        "rocsparse",
        "rocalution",
    }


@each_command
def test_help_speaks_of_no_flag_and_no_argument_that_the_command_lacks(command):
    flags = {name for option in command.options for name in option.names}
    own_words = " ".join([command.arguments, *(option.value or "" for option in command.options)])
    for option in command.options:
        text = re.sub("`.*?`", "", option.help)
        assert set(re.findall(r"--[a-z][\w-]*", text)) <= flags, option.names
        assert all(word in own_words for word in re.findall(r"\b(?:IN|OUT|OTHER|FILE)\b", text)), option.names
        assert (command.takes_files and command.name != "generate") or not re.search(r"\binput", text), option.names


@each_command
def test_examples_run(spio, mirror, command):
    os.mkdir("matrices")
    for name in ("a.mtx", "matrices/one.mtx", "matrices/two.mtx"):
        shutil.copy(ROOT / "examples" / "heat.mtx", name)
    spio_cli.convert("a.mtx", "a.csr")
    spio_cli.convert("a.mtx", "system.petsc", rhs=np.ones(spio_cli.info("a.mtx").rows))
    for _, line in command.examples:
        if not re.search("cuda|--baseline|cache warm", line):  # a GPU, a quiet machine, and a test of its own
            result = subprocess.run(line.replace("spio", shlex.join(SPIO), 1), shell=True, capture_output=True)
            assert result.returncode == 0, (line, result.stderr)
