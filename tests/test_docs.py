"""Every `sh`, `console` and `python` block of the manual is run, in a folder that holds only `examples/`.

A block that follows a `<!-- not run: why -->` line is passed over. A `console` block's output must match, apart from
blanks and times; a line of `...` stands for any lines. What a recipe writes is then checked without spio.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from matplotlib.image import imread

from scripts.interface import commands
from spio_cli.checks.verify.rules import RULES
from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from tests.compatibility.surface import json_keys
from tests.support import ROOT, SPIO, assert_same

DOCS = ROOT / "docs"
README = ROOT / "README.md"
MANUAL = sorted(DOCS.glob("*.md"))
RECIPES = dict(re.findall(r"(?ms)^## (.*?)$(.*?)(?=^## |\Z)", (DOCS / "recipes.md").read_text()))
BLOCK = re.compile(r"(<!-- not run: .*? -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.fixture(autouse=True)
def clone(spio, mirror, monkeypatch, tmp_path_factory):
    shutil.copytree(ROOT / "examples", "examples")
    command = tmp_path_factory.mktemp("bin") / "spio"
    command.write_text(f'#!/bin/sh\nexec {shlex.join(SPIO)} "$@"\n')
    command.chmod(0o755)
    monkeypatch.setenv("PATH", str(command.parent), prepend=os.pathsep)


def shell(script):
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, f"{script}\n{result.stdout}\n{result.stderr}"
    return result.stdout


def is_shown_by(printed, shown):
    def words(text):
        # An HDF5 file's size depends on the library's version.
        text = re.sub(r"(?m)^(\S+\.h5ad: .*), [\d.]+ kB", r"\1", text)
        return " ".join(re.sub(r"\d+\.\d\d s\b", "TIME", text).split())

    stretches = re.split(r"(?m)^\.\.\.$", shown)
    return re.fullmatch(".*".join(re.escape(words(stretch)) for stretch in stretches), words(printed))


def run_blocks(text):
    for skipped, language, code in BLOCK.findall(text):
        if skipped:
            continue
        if language == "sh":
            shell(code)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", code)[1:]:
                command, _, shown = step.partition("\n")
                shows_failure = re.search(r"(?m)^error: |: (failed|different|not solved)", shown)
                printed = shell(f"{'! ' if shows_failure else ''}{{ {command}; }} 2>&1")
                assert is_shown_by(printed, shown), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [page for page in MANUAL if page.name != "recipes.md"], ids=lambda page: page.name)
def test_page_runs(page):
    run_blocks(page.read_text())


def test_readme_runs_and_draws_its_picture():
    run_blocks(README.read_text())

    def shares_of_colours(path):
        """Fonts and margins move with matplotlib's version, so pixels are counted and not compared."""
        red, _, blue = imread(path)[..., :3].reshape(-1, 3).T
        return [np.mean(red - blue > 0.3), np.mean(blue - red > 0.3)]

    assert shares_of_colours("stokes.png") == pytest.approx(shares_of_colours(DOCS / "stokes.png"), rel=0.1)


def petsc_system(path):
    """The matrix and the vector after it."""
    with open(path, "rb") as file:
        _, rows, cols, nnz = np.fromfile(file, ">i4", 4)
        pointers = np.r_[0, np.fromfile(file, ">i4", rows).cumsum()]
        indices = np.fromfile(file, ">i4", nnz).astype(int)
        values = np.fromfile(file, ">f8", nnz).astype(float)
        _, length = np.fromfile(file, ">i4", 2)
        return sp.csr_array((values, indices, pointers), (rows, cols)), np.fromfile(file, ">f8", length).astype(float)


def scipy_gets_the_system():
    matrix, rhs = petsc_system("examples/system.petsc")
    assert_same(sp.load_npz("system.npz"), matrix)
    assert np.array_equal(np.load("rhs.npy").ravel(), rhs)


def balanced_system_has_the_same_solution():
    matrix, rhs = petsc_system("examples/system.petsc")
    balanced, _ = petsc_system("balanced.petsc")
    assert np.allclose(abs(balanced).max(axis=1).toarray(), 1, atol=1e-4)
    assert np.allclose(np.load("x.npy"), np.linalg.solve(matrix.toarray(), rhs), rtol=1e-6)


def ranks_hold_the_permuted_system():
    def lines_of(name):
        return np.vstack([np.loadtxt(f"{name}.{rank:05}", skiprows=1) for rank in range(4)]).T

    matrix, rhs = petsc_system("examples/system.petsc")
    order = np.loadtxt("p.txt", dtype=int)
    rows, cols, values = lines_of("A")
    assert_same(sp.coo_array((values, (rows.astype(int), cols.astype(int)))), matrix[order][:, order])
    assert np.array_equal(lines_of("A.rhs")[1], rhs[order])


def samples_are_merged_and_filtered():
    def sample(name):
        genes = pd.read_csv(f"examples/{name}/features.tsv", sep="\t", header=None)[1]
        return pd.DataFrame(scipy.io.mmread(f"examples/{name}/matrix.mtx").toarray().T, columns=genes)

    counts = pd.concat({name: sample(name) for name in ("liver", "lung")}).fillna(0)
    seen = counts > 0
    expected = counts.loc[seen.sum(axis=1) >= 5, seen.sum(axis=0) >= 5]
    assert all(0 < kept < before for kept, before in zip(expected.shape, counts.shape, strict=True))
    found = anndata.read_h5ad("kept.h5ad")
    assert np.array_equal(found.X.toarray(), expected)
    assert list(found.var_names) == list(expected.columns)
    assert list(found.obs["source"]) == list(expected.index.get_level_values(0))


def cluster_is_anndatas_slice():
    whole = anndata.read_h5ad("examples/analysed.h5ad")
    expected, found = whole[whole.obs["leiden"] == "0"].copy(), anndata.read_h5ad("cluster.h5ad")
    pd.testing.assert_frame_equal(found.obs, expected.obs)
    assert_same(found.X, expected.X)
    assert_same(found.layers["counts"], expected.layers["counts"])
    assert_same(found.obsp["connectivities"], expected.obsp["connectivities"])
    assert np.array_equal(found.obsm["X_pca"], expected.obsm["X_pca"])


def ratings_share_one_index():
    def table(*months):
        ratings = pd.concat(pd.read_csv(f"examples/ratings/month{month}.csv") for month in months)
        return ratings.pivot_table("rating", "user", "item", aggfunc="last")

    users, items = (Path(f"train.npz.{axis}.tsv").read_text().split() for axis in ("rows", "cols"))
    assert (sorted(users), sorted(items)) == (list(table(1, 2).index), list(table(1, 2).columns))
    for name, expected in (("train.npz", table(1, 2)), ("test.npz", table(3))):
        assert np.array_equal(sp.load_npz(name).toarray(), expected.reindex(index=users, columns=items).fillna(0))


def fixture_expects_the_product_and_fails_a_wrong_kernel():
    x, y = (np.fromfile(f"heat.raw/{name}.bin") for name in "xy")
    assert np.allclose(y, scipy.io.mmread("examples/heat.mtx") @ x)
    Path("wrong.c").write_text(Path("examples/csr_test.c").read_text().replace("+=", "-="))
    shell("cc -I heat.raw wrong.c -o wrong; ! ./wrong heat.raw")


def example_matrices():
    return {path.stem: scipy.io.mmread(path) for path in sorted(Path("examples/matrices").iterdir())}


def tables_hold_the_figures():
    listed = re.findall(r"(\w+) *& *(\d+) *& *(\d+) *&", Path("matrices.tex").read_text())
    by_size = sorted(example_matrices().items(), key=lambda item: item[1].nnz)
    assert listed == [(name, str(matrix.shape[0]), str(matrix.nnz)) for name, matrix in by_size]
    assert re.search(r"scipy csr *& *1\.00", Path("speedups.tex").read_text())
    assert Path("profile.pdf").read_bytes().startswith(b"%PDF")


def collection_is_converted_once():
    for name, matrix in example_matrices().items():
        assert_same(sp.load_npz(f"packed/{name}.npz"), matrix)
    run_blocks(RECIPES["A whole collection"])
    assert [json.loads(line)["skipped"] for line in Path("log.jsonl").read_text().splitlines()] == [True] * 3


def git_shows_the_lost_entry():
    assert re.findall(r"(?m)^([-+]) +(\d.*)", shell("git -C project diff")) == [("-", "0\t0\t1.0")]
    assert "1 only left" in shell("git -C project difftool --no-prompt --tool spio")


CHECKS = {
    "PETSc to SciPy": scipy_gets_the_system,
    "Balance a system": balanced_system_has_the_same_solution,
    "A file for each rank": ranks_hold_the_permuted_system,
    "From 10x samples to AnnData": samples_are_merged_and_filtered,
    "One cluster of an analysis": cluster_is_anndatas_slice,
    "Train and test sets on one index": ratings_share_one_index,
    "A kernel's unit test": fixture_expects_the_product_and_fails_a_wrong_kernel,
    "Tables for a paper": tables_hold_the_figures,
    "A whole collection": collection_is_converted_once,
    "Matrices in git diff": git_shows_the_lost_entry,
}


@pytest.mark.parametrize("title", RECIPES)
def test_recipe_does_what_it_says(title):
    for program in re.findall(r"(?m)^(cc|git) ", RECIPES[title]):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    run_blocks(RECIPES[title])
    CHECKS[title]()


def test_layouts_page_shows_the_arrays_that_spio_writes(spio):
    options = {"sell": ["--slice-size", 2]}
    shown = {}
    for block in re.findall(r"(?s)```text\n(.*?)```", (DOCS / "layouts.md").read_text())[1:]:
        starts = {}  # by the column at which its name stands, the layout that is being shown
        for line in block.splitlines():
            for word in re.finditer(r"([a-z][a-z_-]*)((?: +[-\d·×|]+(?![a-z]))*)", line):
                name, numbers = word.groups()
                if name in LAYOUTS:
                    starts[word.start()] = name
                else:
                    numbers = re.sub(r"·×(\d+)", lambda run: "· " * int(run[1]), numbers)
                    numbers = numbers.replace("·", "0" if "values" in name else "-1").replace("|", " ")
                    layout = starts[max(start for start in starts if start < word.start())]
                    shown.setdefault(layout, {})[name] = [int(number) for number in numbers.split()]
    assert shown.keys() == set(LAYOUTS)
    for layout, arrays in shown.items():
        spio("convert", "examples/small.mtx", f"{layout}.raw", "--format", layout, *options.get(layout, []))
        described = json.loads(Path(f"{layout}.raw/spio.json").read_text())
        written = {
            name: np.fromfile(f"{layout}.raw/{array['file']}", array["dtype"]).tolist()
            for name, array in described["arrays"].items()
        }
        if "width" in arrays:
            written["width"] = [described["width"]]
        assert arrays == written, layout


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in re.findall(r"(?m)^#+ (.*)", prose(page))}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in [*ROOT.glob("*.md"), *MANUAL]:
        for path, anchor in re.findall(r"""(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)""", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in README.read_text()] == []


def test_every_flag_in_the_manual_exists():
    flags = {name for command in commands() for option in command.options for name in option.names}
    of_other_programs = {"--long", "--job", "--petsc", "--tool"}
    named = {
        flag
        for page in [README, *MANUAL]
        for span in re.findall(r"`([^`]+)`", prose(page))
        for flag in re.findall(r"--[a-z][\w-]*", span)
    }
    assert named - flags - of_other_programs == set()


def test_manual_names_every_rule_codec_layout_and_json_key(spio):
    def missing(page, names):
        words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", (DOCS / page).read_text()))))
        return sorted(set(names) - words)

    assert missing("verify.md", [rule for rule in RULES if not rule.startswith("require_")]) == []
    assert missing("formats.md", CODECS) == []
    assert missing("layouts.md", LAYOUTS) == []
    keys = {key.rpartition(".")[2] for keys in json_keys(spio).values() for key in keys}
    assert missing("solve.md", missing("reference.md", keys)) == []
