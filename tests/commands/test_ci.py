"""spio among the tools of CI: GitHub's log, JUnit, pre-commit and git."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest

import spio_cli
from tests.support import ROOT, SPIO, save_mtx

A = np.array([[3.0, 0], [0, 4]])
HEAD = "%%MatrixMarket matrix coordinate real general\n"
BAD_INDEX = f"{HEAD}2 2 2\n1 1 3\n9 2 4\n"
TWICE = f"{HEAD}2 2 2\n1 1 3\n1 1 4\n"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def workflow_commands(result):
    """(name, properties, message) of each line that a runner would obey."""
    found = []
    for line in (result.out + result.err).splitlines():
        if command := re.match(r"\s*::([^ :]*) ?(.*?)::(.*)", line):
            pairs = (pair.partition("=") for pair in command[2].split(","))
            found.append((command[1], {key: unquote(value) for key, _, value in pairs}, unquote(command[3])))
        elif "##[" in line:
            found.append(("old form", {}, line))
    return found


def test_annotations_give_file_line_rule_and_level(spio, monkeypatch, tmp_path):
    Path("bad.mtx").write_text(BAD_INDEX)
    Path("twice.mtx").write_text(TWICE)
    result = spio("verify", "bad.mtx", "./twice.mtx", save_mtx("ok.mtx", A), "absent.mtx", "--github", code=3)
    bad, twice, absent = workflow_commands(result)
    assert bad[:2] == ("error", {"file": "bad.mtx", "line": "4", "title": "spio verify: invalid_index"})
    assert (twice[0], twice[1]["file"]) == ("warning", "twice.mtx")
    assert absent[:2] == ("error", {"file": "absent.mtx", "title": "spio verify"})
    assert "ok.mtx: ok\n" in result.out

    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    ((level, properties, _),) = workflow_commands(spio("verify", "twice.mtx", "--github", "--strict", code=1))
    assert (level, properties["file"]) == ("error", f"{tmp_path.name}/twice.mtx")


def test_damaged_manifest_is_annotated(spio):
    Path("pins.jsonl").write_text("\n<<<<<<< HEAD\n")
    ((_, properties, _),) = workflow_commands(spio("verify", "--manifest", "pins.jsonl", "--github", code=3))
    assert (properties["file"], properties["line"]) == ("pins.jsonl", "2")


@pytest.mark.parametrize("options", [["-j", "1"], ["-j", "2"], ["--json"]])
@pytest.mark.parametrize("name", ["::notice::x", "  ::notice::x", "a\n::notice::x", "a##[error]x", "a,line=9%0A::b\r"])
def test_no_name_acts_as_a_workflow_command(spio, name, options):
    Path(name).write_text(BAD_INDEX)
    save_mtx(f"{name}.ok", A)
    result = spio("verify", name, f"{name}.ok", f"{name}.absent", "--github", *options, code=3)
    found = [
        (level, properties.get("file"), properties.get("line")) for level, properties, _ in workflow_commands(result)
    ]
    assert found == [("error", name, "4"), ("error", f"{name}.absent", None)]
    if "--json" in options:
        records = [json.loads(line) for line in result.out.splitlines() if line.startswith("{")]
        assert [record["file"] for record in records] == [name, f"{name}.ok", f"{name}.absent"]


def test_no_quoted_line_or_argument_acts_as_a_workflow_command(spio):
    Path("list.txt").write_text("::notice::a 1 2\n##[group]b 2 1\n1 1 2\n")
    Path("b.mtx").write_text(f"{HEAD}1 1 1\n::notice::x 1 1\n")
    shown = spio("verify", "list.txt", "b.mtx", "--against", "b.mtx", "--github", code=None)
    assert {properties["title"][:11] for _, properties, _ in workflow_commands(shown)} == {"spio verify"}
    quoting = spio("verify", save_mtx("a.mtx", A), "--against", "b.mtx", "--github", code=3)
    assert "notice::x 1 1" in quoting.err
    assert [name for name, _, _ in workflow_commands(quoting)] == ["error"]
    assert workflow_commands(spio("verify", "--github", "--##[error]x", code=2)) == []
    assert "standard output" in spio("verify", "a.mtx", "--github", "--junit", "-", code=2).err


def test_junit_cases_have_a_file_and_a_time_in_the_order_given(spio):
    Path("bad.mtx").write_text(BAD_INDEX)
    spio_cli.generate("poisson", "large.mtx", size="300x300")
    names = ["absent", "large.mtx", "bad.mtx"]
    spio("verify", *names, "--junit", "report.xml", code=3)
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert [case.get("file") for case in suite] == names
    seconds = [float(case.get("time")) for case in suite]
    assert seconds[1] > 0
    assert float(suite.get("time")) == pytest.approx(sum(seconds), abs=0.003)


@needs("actionlint")
def test_workflow_passes_actionlint():
    subprocess.run(["actionlint", ROOT / "examples" / "workflow.yml"], check=True)


def test_workflows_gate_runs(spio):
    (line,) = re.findall(r"run: spio (.*)", (ROOT / "examples" / "workflow.yml").read_text())
    os.mkdir("matrices")
    save_mtx("matrices/a.mtx", A)
    spio("verify", "matrices", "--manifest", "pins.jsonl", "--update")
    assert workflow_commands(spio(*line.split())) == []
    save_mtx("matrices/a.mtx", 2 * A)
    ((_, _, message),) = workflow_commands(spio(*line.split(), code=1))
    assert "Frobenius norm 5 → 10" in message


def save_tenx(folder):
    spio_cli.write(A.astype(int), folder, to_codec="10x", row_labels=["g1", "g2"], col_labels=["c1", "c2"])


def every_file():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def test_each_file_that_pre_commit_passes_leads_to_its_matrix(spio):
    save_mtx("a.mtx", A)
    save_tenx("counts")
    save_tenx("noted")
    Path("noted/README.md").write_text("# Counts\n")
    Path(".gitattributes").write_text("*.mtx diff=spio\n")
    Path("g.csv").write_text("source,target\na,b\n")
    spio("convert", "g.csv", "g.csr")
    spio("convert", "a.mtx", "a.raw")
    spio("convert", "a.mtx", "a.zarr")
    spio("convert", "a.mtx", "H", "--to", "hypre", "--parts", "2")
    os.mkdir("geo")
    save_mtx("geo/genes_x_cells.mtx", A)
    Path("geo/genes.txt").write_text("g1\ng2\n")
    Path("geo/cells.txt").write_text("c1\nc2\n")

    def checked(*paths):
        return [record["file"] for record in spio("verify", "--pre-commit", *paths, "--json").records]

    matrices = "H.00000 a.mtx a.raw a.zarr counts g.csr g.csv geo/genes_x_cells.mtx noted/matrix.mtx.gz"
    assert checked(*every_file()) == matrices.split()
    assert checked("counts/barcodes.tsv.gz", "counts/features.tsv.gz") == ["counts"]
    assert checked("noted/barcodes.tsv.gz") == ["noted/matrix.mtx.gz"]
    assert checked("g.csr.rows.tsv", "H.00001", "geo/cells.txt") == ["g.csr", "H.00000", "geo/genes_x_cells.mtx"]
    assert checked("noted/README.md", ".gitattributes") == checked("a.mtx", "--exclude", "a.*") == []


def test_pre_commit_holds_only_the_changed_files_to_their_pins(spio):
    spio("verify", save_mtx("a.mtx", A), save_mtx("b.mtx", A), "--manifest", "pins.jsonl", "--update")
    save_mtx("b.mtx", 2 * A)
    assert spio("verify", "--pre-commit", "--manifest", "pins.jsonl", "pins.jsonl", "a.mtx").out == "a.mtx: ok\n"
    spio("verify", "--pre-commit", "--manifest", "pins.jsonl", "b.mtx", code=1)


@pytest.fixture
def git(spio, monkeypatch):
    """Runs git in a new repository that is set up as the manual says, and gives what it prints."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def run(*arguments):
        return subprocess.run(["git", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout

    run("init", "--quiet")
    run("config", "user.name", "test")
    run("config", "user.email", "test@example.invalid")
    run("config", "diff.spio.textconv", f"{shlex.join(SPIO)} diff --textconv")
    run("config", "difftool.spio.cmd", f'{shlex.join(SPIO)} diff "$LOCAL" "$REMOTE"')
    Path(".git/info").mkdir(exist_ok=True)
    Path(".git/info/attributes").write_text("* diff=spio\n")
    return run


def commit(git):
    git("add", "--all")
    git("commit", "--quiet", "--message", "matrices")


def changed_lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if re.match(r"[-+](?![-+])", line)]


@needs("git")
def test_git_diff_shows_the_entries_that_changed_in_every_object(git):
    def save(corner, b):
        Path("s.rsio").unlink(missing_ok=True)
        spio_cli.write(np.array([[3, 0], [0, corner]]), "s.rsio", output_name="A", dtype="float32")
        spio_cli.write(np.array([1, b]), "s.rsio", output_name="b", append=True)

    save(4.0, 2.0)
    commit(git)
    save(0.1, 2.5)
    assert changed_lines(git("diff")) == ["- 1 1 4.0", "+ 1 1 0.1", "- 1 0 2.0", "+ 1 0 2.5"]


@needs("git")
def test_git_diff_uses_a_files_own_labels_and_none_from_beside_it(git):
    save_tenx("counts")
    Path("t.csv").write_text(",x,y\nann,1,2\nbob,3,4\n")
    commit(git)
    spio_cli.write(np.diag([3, 5]), "counts", to_codec="10x", row_labels=["g1", "g2"], col_labels=["c1", "c2"])
    Path("t.csv").write_text(",x,y\nann,1,2\nbob,7,4\n")
    assert changed_lines(git("diff")) == ["- 2 2 4", "+ 2 2 5", "- bob x 3.0", "+ bob x 7.0"]


@needs("git")
def test_git_shows_added_deleted_and_damaged_files(git):
    spio_cli.write(A, "old.csr")
    commit(git)
    os.remove("old.csr")
    spio_cli.write(np.array([[0, 7.0, 0]]), "new.npz")
    commit(git)
    lines = changed_lines(git("diff", "HEAD~", "HEAD"))
    assert {"+ 0 1 7.0", "- 0 0 3.0", "- 1 1 4.0"} <= set(lines)
    screens = git("difftool", "--no-prompt", "--tool", "spio", "HEAD~", "HEAD")
    assert re.search(r"(?s)new\.npz: added\n.*1 × 3.*old\.csr: deleted\n.*2 × 2", screens)

    spio_cli.write(np.array([[0, 8.0, 0]]), "new.npz")
    assert "1 changed" in git("difftool", "--no-prompt", "--tool", "spio")
    Path("new.npz").write_bytes(Path("new.npz").read_bytes()[:100])
    assert "+spio cannot read this version" in git("diff")


def test_text_of_a_large_matrix_is_its_fingerprint(spio, monkeypatch):
    monkeypatch.setattr("spio_cli.render.matrix_text.MOST_LINES", 1)
    text = spio("diff", "--textconv", save_mtx("a.mtx", A)).out
    assert text.endswith(f"too many to list; fingerprint {spio_cli.info('a.mtx').fingerprint}\n")


def test_diff_needs_two_files_and_textconv_one(spio):
    assert "Missing argument 'B'" in spio("diff", "a", code=2).err
    assert "takes one file" in spio("diff", "--textconv", "a", "b", code=2).err
    assert "none of this name" in spio("diff", "--textconv", "a", code=3).err
    assert "a.mtx: added" in spio("diff", os.devnull, save_mtx("a.mtx", A), code=1).out


def test_annotation_names_the_part_that_has_the_fault(spio):
    os.mkdir("counts")
    for name, text in {"matrix.mtx": BAD_INDEX, "features.tsv": "g1\ng2\n", "barcodes.tsv": "c1\nc2\n"}.items():
        Path("counts", name).write_text(text)
    save_tenx("cut")
    os.truncate("cut/barcodes.tsv.gz", 20)
    for name in ("counts", "cut"):
        with tarfile.open(f"{name}.tar", "w") as archive:
            archive.add(name)
    found = workflow_commands(spio("verify", "counts", "cut", "counts.tar", "cut.tar", "--github", code=1))
    assert [(properties["file"], properties.get("line")) for _, properties, _ in found] == [
        ("counts/matrix.mtx", "4"),
        ("cut/barcodes.tsv.gz", None),
        ("counts.tar", None),
        ("cut.tar", None),
    ]
    assert "in counts.tar:counts/matrix.mtx\nat line 4" in found[2][2]
    assert "in cut.tar:cut/barcodes.tsv.gz" in found[3][2]


def test_junit_report_never_takes_the_name_of_the_manifest(spio):
    arguments = ["verify", save_mtx("a.mtx", A), "--manifest", "pins.jsonl", "--junit", "./pins.jsonl"]
    assert "would write over it" in spio(*arguments, "--update", code=2).err
    assert not os.path.exists("pins.jsonl")


def test_junit_report_tells_of_an_emptied_folder_and_of_a_run_that_could_not_start(spio):
    os.mkdir("set")
    spio("verify", save_mtx("set/a.mtx", A), "--manifest", "pins.jsonl", "--update")
    os.remove("set/a.mtx")
    spio("verify", "set", "--manifest", "pins.jsonl", "--junit", "report.xml", code=1)
    assert ElementTree.parse("report.xml").find(".//failure").get("message") == "missing_file"
    spio("verify", "set", "--manifest", "absent.jsonl", "--junit", "report.xml", code=3)
    assert ElementTree.parse("report.xml").find(".//error").get("message") == "there is no such manifest"
