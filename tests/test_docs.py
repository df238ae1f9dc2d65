"""Every `sh`, `console` and `python` block of the manual is run, page by page, in a folder with the files it names.

A block that follows a `<!-- not run: why -->` line is passed over. A `console` block's output must match, apart from
blanks and times; a line of `...` stands for any lines.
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
from spio_cli.checks.verify.rules import RULES
from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from tests.compatibility.surface import json_keys
from tests.mirror import INDEX, path_of
from tests.support import ROOT, SHARED, SPIO

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
CAVITY = SHARED / "corpus" / "archives" / "cavity14.tar.gz"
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


def is_shown_by(printed, shown):
    def words(text):
        return " ".join(re.sub(r"\d+\.\d\d s\b", "TIME", text).split())

    stretches = re.split(r"(?m)^\.\.\.$", shown)
    return re.fullmatch(".*".join(re.escape(words(stretch)) for stretch in stretches), words(printed))


def run_blocks(page):
    for skipped, language, code in BLOCK.findall(page.read_text()):
        if skipped:
            continue
        if language == "sh":
            shell(code)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", code)[1:]:
                command, _, shown = step.partition("\n")
                printed = shell(f"{command} 2>&1 || true")
                assert is_shown_by(printed, shown), printed


@pytest.mark.parametrize("page", [page for page in PAGES if page != TUTORIAL], ids=lambda page: page.name)
def test_page_runs(page):
    run_blocks(page)


@pytest.mark.skipif(not CAVITY.exists(), reason="the tutorial's matrix is among the reference files, which are absent")
def test_tutorial_shows_what_its_matrix_gives(mirror):
    mirror.files[INDEX] = b"1\n01-Jan-2020 00:00:00\nDRIVCAV,cavity14,2597,2597,76258,1,0,1,0,0.94,0,fluid dynamics\n"
    mirror.files[path_of("DRIVCAV/cavity14")] = CAVITY.read_bytes()
    run_blocks(TUTORIAL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
    readme, *manual = PAGES
    assert [page.name for page in manual if f"(docs/{page.name})" not in readme.read_text()] == []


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

    rules = [rule for rule in RULES if not rule.startswith("require_")]
    assert missing("comparing.md", missing("checks.md", rules)) == []
    assert missing("formats.md", CODECS) == []
    assert missing("layouts.md", LAYOUTS) == []
    keys = {key.rpartition(".")[2] for name, keys in json_keys(spio).items() if name != "bench" for key in keys}
    assert missing("solve.md", missing("solving.md", missing("json.md", keys))) == []
