"""Every `sh`, `console` and `python` block of the manual is run, page by page, in a folder with the files it names.

A block that follows a `<!-- not run: why -->` line is passed over. A `console` block's output must match.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile

import numpy as np
import pytest

import spio_cli
from scripts.interface import commands
from spio_cli.checks.rules import RULES
from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from tests.compatibility.surface import json_keys
from tests.support import ROOT, SPIO

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .*? -->\n)?```(\w+)\n(.*?)```", re.DOTALL)
SPIO_FUNCTION = f'spio() {{ {shlex.join(SPIO)} "$@"; }}\n'


@pytest.fixture(autouse=True)
def files(spio, mirror):
    shutil.copytree(ROOT / "examples", "examples")
    os.mkdir("matrices")
    for name in ("a.mtx", "matrices/one.mtx", "matrices/two.mtx"):
        shutil.copy("examples/heat.mtx", name)
    with tarfile.open("nos1.tar.gz", "w:gz") as tar:
        tar.add("a.mtx", "nos1/nos1.mtx")
    spio_cli.convert("a.mtx", "system.rsio", output_name="A")
    spio_cli.write(np.ones(101), "system.rsio", output_name="b", append=True)
    spio_cli.convert("system.rsio", "system.petsc")


def shell(script):
    result = subprocess.run(["bash", "-ec", SPIO_FUNCTION + script], capture_output=True, text=True)
    assert result.returncode == 0, f"{script}\n{result.stdout}\n{result.stderr}"
    return result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs_and_its_links_lead_somewhere(page):
    text = page.read_text()
    for skipped, language, code in BLOCK.findall(text):
        if skipped:
            continue
        if language == "sh":
            shell(code)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif language == "console":
            for command, _, shown in (step.partition("\n") for step in re.split(r"(?m)^\$ ", code)[1:]):
                assert shell(f"{command} 2>&1 || true").split() == shown.split()
    assert [link for link in re.findall(r"\]\((?!http|#)([^)#]+)", text) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("command", commands(), ids=lambda command: command.name)
def test_examples_in_the_help_run(spio, command):
    spio("convert", "a.mtx", "a.csr")
    for _, line in command.examples:
        needs_gpu = "cuda" in line or "cusparse" in line
        if not needs_gpu and "--baseline" not in line:
            shell(line)


def test_manual_names_every_rule_codec_layout_and_json_key(spio):
    def missing(page, names):
        words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text()))))
        return sorted(set(names) - words)

    assert missing("checks.md", (rule for rule in RULES if not rule.startswith("require_"))) == []
    assert missing("formats.md", CODECS) == []
    assert missing("layouts.md", LAYOUTS) == []
    keys = {key.rpartition(".")[2] for name, keys in json_keys(spio).items() if name != "bench" for key in keys}
    assert missing("json.md", keys) == []
