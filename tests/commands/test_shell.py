"""Help, suggestions, man pages and completions, the last two in the real programs."""

import os
import shutil
import subprocess
import sys

import pytest

from scripts.generate import generated
from spio_cli.commands.main import COMMANDS
from tests.support import ROOT, SPIO


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def test_man_pages_completions_and_typed_api_are_up_to_date():
    found = {
        str(path.relative_to(ROOT)): path.read_text()
        for room in ("man", "completions")
        for path in (ROOT / room).iterdir()
    }
    found |= {
        name: (ROOT / name).read_text() for name in ("spio_cli/__init__.pyi", "spio_cli/core/options/keywords.py")
    }
    assert found == generated(), "run: python -m scripts.generate"


@pytest.mark.parametrize("arguments", ["--help", "--version", *(f"{name} --help" for name in COMMANDS)])
def test_help_imports_nothing_heavy(arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *SPIO[1:], *arguments.split()], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert not {"numpy", "numba", "rich", "scipy"} & {
        line.split("|")[-1].strip() for line in result.stderr.splitlines()
    }
    assert arguments == "--version" or "Examples:" in result.stdout


@pytest.mark.parametrize(
    ("line", "suggestion"),
    [
        ("convrt a b", "convert"),
        ("convert a b.csr --fromat hyb", "--format"),
        ("convert a b.csr --format hybrid", "mean hyb"),
        ("convert a b --to petcs", "mean petsc"),
        ("verify a --require symetric", "mean symmetric"),
        ("convert a b.xyz", "--to"),
        ("convert a b.rsio --ell-width 3", "--format hyb"),
        ("convert a b.rsio --format hell --hack-size 48", "32"),
        ("convert a b.rsio --format hyb --partition user", "--ell-width"),
        ("convert a b c", "--out-dir"),
        ("convert a b.csr --memory-limit lots", "512M"),
        ("verify a --rtol 1", "--against"),
    ],
)
def test_wrong_usage_points_the_way(spio, line, suggestion):
    assert suggestion in spio(*line.split(), code=2).err


def test_codecs_lists_the_registry(spio):
    assert {record["codec"]: record["writes"] for record in spio("codecs", "--json").records}["rocalution"] is True
    assert "Matrix Market" in spio("codecs").out


@needs("man")
@pytest.mark.parametrize("page", sorted(os.listdir(ROOT / "man")))
def test_man_renders_without_a_warning(page):
    result = subprocess.run(["man", "--warnings", "-l", ROOT / "man" / page], capture_output=True, text=True)
    assert "warning" not in result.stderr
    assert all(title in result.stdout for title in ("EXAMPLES", "EXIT STATUS", "ENVIRONMENT", "FILES"))


# Types a line and a tab into an interactive shell on a pseudo-terminal, and prints what the shell shows.
TYPIST = """
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; PS1=; echo READ''Y"
zpty -r shell seen '*READY*'
zpty -w -n shell "$3"$'\\t'
zpty -w shell $'\\C-a'"echo DON''E "
zpty -r shell seen '*DONE*'$'\\n'
print -r -- $seen
"""
SHELLS = {
    "bash": ("bash --norc -i", f"source {ROOT}/completions/spio.bash"),
    "zsh": ("zsh -f -i", f"bindkey -e; fpath=({ROOT}/completions $fpath); autoload compinit; compinit -u -D"),
}


@needs("zsh")
@pytest.mark.parametrize("shell", ["bash", "zsh", pytest.param("fish", marks=needs("fish"))])
@pytest.mark.parametrize(
    ("typed", "completed"),
    [("spio conv", "convert"), ("spio convert --reorder-r", "--reorder-rows"), ("spio convert a --format hy", "hyb"),
     ("spio convert --to=pet", "petsc"), ("spio info exam", "example.mtx"), ("spio cache w", "warm"),
     ("spio convert --out-dir res", "results")],
)  # fmt: skip
def test_completion_in_the_real_shell(tmp_path, shell, typed, completed):
    (tmp_path / "example.mtx").touch()
    (tmp_path / "results").mkdir()
    if shell == "fish":
        command = ["fish", "--no-config", "-c", f"source {ROOT}/completions/spio.fish; complete -C '{typed}'"]
    else:
        command = ["zsh", "-f", "-c", TYPIST, "typist", *SHELLS[shell], typed]
    environment = os.environ | {"TERM": "dumb", "HOME": str(tmp_path)}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
    assert completed in result.stdout.rpartition("DONE")[2]
