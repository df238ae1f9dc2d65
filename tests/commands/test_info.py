import csv
import io
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import spio_cli
from tests.support import random_matrix, save_mtx

HOSTILE = "=[bold red]x[link=a]\x1b[31m<b>&'$\\frac$:smile:"


def test_header_reads_no_entry_and_leaves_the_rest_null(spio):
    Path("a.mtx").write_text(
        "%%MatrixMarket matrix coordinate real symmetric\n% name: G/a\n% kind: test\n9 9 5000\nbad\n"
    )
    report = spio("info", "a.mtx", "--header", "--json").record
    assert [report[key] for key in ("rows", "stored", "nnz", "structure", "fingerprint")] == [9, 5000, None, None, None]
    assert report["metadata"] == {"name": "G/a", "kind": "test"}
    assert "G/a" in spio("info", "a.mtx", "--header").out


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [("1,:", [[1, 0, 3], [1, 2, 5]]), (":1,1:", [[0, 1, 1], [0, 2, 2]]), ("-1,-1", [[1, 2, 5]]), ("7:,:", [])],
)
def test_entries_prints_a_slice(spio, ranges, expected):
    save_mtx("a.mtx", np.array([[0, 1, 2], [3, 0, 5]]))
    assert spio("info", "a.mtx", f"--entries={ranges}", "--json").record["slice"]["entries"] == expected
    assert spio("info", "a.mtx", "--entries", "1,:").out.splitlines()[-1].split() == ["1", "3", ".", "5"]
    spio("info", "a.mtx", "--entries", "1", code=2)


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0), (1, 1), (3, 900), (900, 2)])
def test_any_shape_is_shown_and_plotted(spio, shape):
    save_mtx("a.mtx", random_matrix(*shape, density=0.6))
    assert f"{shape[0]} × {shape[1]}" in spio("info", "a.mtx", "--plot", "a.png").out
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_several_files_give_a_row_each_and_the_worst_exit_code(spio):
    os.mkdir("set")
    save_mtx("set/a.mtx", np.eye(3))
    save_mtx("set/c.mtx", np.ones((2, 5)))
    Path("set/b.mtx").write_text("rubbish")
    assert [line.split()[0] for line in spio("info", "set", code=3).out.splitlines()] == [
        "file",
        "set/a.mtx",
        "set/c.mtx",
    ]
    records = spio("info", "set", "--json", "--jobs", "2", code=3).records
    assert [record.get("nnz") or record["error"]["exit_code"] for record in records] == [3, 3, 10]
    rows = list(csv.DictReader(io.StringIO(spio("info", "set", "--csv", code=3).out)))
    assert [row["structure.row_lengths.max"] for row in rows] == ["1", "", "5"]


def test_hostile_names_and_comments_stay_text_everywhere(spio):
    Path(HOSTILE).write_text(f"%%MatrixMarket matrix coordinate real general\n%{HOSTILE}\n1 1 1\n1 1 nan\n")
    spio_cli.convert(HOSTILE, "a.rsio", output_name=HOSTILE)
    shown = HOSTILE.replace("\x1b", "\\x1b")
    for arguments in (["info", HOSTILE], ["info", "a.rsio"], ["info", HOSTILE, "a.rsio"], ["verify", HOSTILE]):
        assert shown in spio(*arguments).out
        assert "\x1b" not in spio(*arguments).out
    assert shown in spio("info", f"{HOSTILE}.missing", code=3).err
    assert spio("info", HOSTILE, "--json").record["comments"] == [HOSTILE]
    assert next(csv.DictReader(io.StringIO(spio("info", HOSTILE, "--csv").out)))["file"] == f"'{shown}"
    spio("verify", HOSTILE, "--strict", "--junit", "report.xml", code=1)
    assert ElementTree.parse("report.xml").find(".//testcase").get("name") == shown
    spio("info", HOSTILE, "--plot", "a.svg")
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


def test_file_name_that_is_no_utf8_is_still_valid_json(spio):
    save_mtx(os.fsdecode(b"caf\xe9.mtx"), np.eye(2))
    assert spio("info", os.fsdecode(b"caf\xe9.mtx"), "--json").record["file"] == "caf\\xe9.mtx"


def test_plot_without_matplotlib_gives_the_install_line(spio, monkeypatch):
    monkeypatch.setattr("spio_cli.render.figures.find_spec", lambda name: None)
    assert "spio-cli[plot]" in spio("info", save_mtx("a.mtx", np.eye(2)), "--plot", "a.pdf", code=4).err
