"""Several matrices. A plugin with a scripted clock gives times that are known, so nothing here is really timed."""

import json
import os
import sys
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest

from spio_cli.bench.methods import Reference, method_of
from spio_cli.bench.ranking import leaders
from spio_cli.bench.report import Trial
from tests.bench.support import SCRIPTED_PLUGIN
from tests.support import save_mtx

BENCH = ("bench", "set", "--backend", "z.py")


@pytest.fixture(autouse=True)
def collection(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "z.py").write_text(SCRIPTED_PLUGIN)
    (tmp_path / "set").mkdir()
    (tmp_path / "set/README.md").write_text("no matrix")
    for rows, name in ((2, "a"), (3, "b"), (4, "c_&|")):
        save_mtx(tmp_path / f"set/{name}.mtx", np.eye(rows))


def saved_summary(spio, *arguments, code=0):
    spio(*BENCH, *arguments, "--summary", "summary.json", code=code)
    return json.loads(Path("summary.json").read_text())


def test_the_summary_has_each_methods_mean_wins_and_worst_case(spio):
    (device,) = saved_summary(spio)["devices"]
    keys = ("method", "speedup", "wins", "ties", "timed", "worst_speedup", "worst_file")
    assert [tuple(method[key] for key in keys) for method in device["methods"]] == [
        ("z.py csr packed", pytest.approx((8 * 4 / 4) ** (1 / 3)), 1, 1, 3, 0.25, "set/c_&|.mtx"),
        ("z.py coo", pytest.approx((4 * 2 / 2) ** (1 / 3)), 1, 1, 3, 0.5, "set/a.mtx"),
        ("z.py csr", 1, 0, 0, 3, 1, "set/a.mtx"),
        ("z.py ell", pytest.approx(4), 0, 0, 1, 4, "set/a.mtx"),
    ]
    assert (device["relative_to"], device["best_speedup"]) == ("z.py:csr", pytest.approx((8 * 4 * 2) ** (1 / 3)))


@pytest.mark.parametrize(
    ("reference", "speedups"),
    [
        ("z.py:coo", [2, 0.25, 0.5]),
        ("z.py:csr:packed", [0.125, 0.25, 4]),
        ("z.py", [0.125, 0.25, 0.5]),
        ("z.py:ell", [0.25, None, None]),
    ],
)
def test_relative_to_picks_the_reference(spio, reference, speedups):
    (device,) = saved_summary(spio, "--relative-to", reference)["devices"]
    assert next(method["speedups"] for method in device["methods"] if method["method"] == "z.py csr") == speedups


def test_a_bad_file_is_left_out_and_json_keeps_a_line_for_each_input(spio):
    Path("set/bad.mtx").write_text("%%MatrixMarket nonsense")
    assert len(spio(*BENCH, "--json", "--summary", "set/summary.json", code=3).records) == 4
    assert len(spio(*BENCH, "--json", "--summary", "set/summary.json", code=3).records) == 4  # it is no input
    summary = saved_summary(spio, "--exclude", "a.*", code=3)
    assert ([matrix["rows"] for matrix in summary["matrices"]], summary["failed"]) == ([3, 4], ["set/bad.mtx"])


def test_the_screen_shows_ties_explains_itself_once_and_warns_once(spio, monkeypatch):
    monkeypatch.setattr("spio_cli.render.bench.table.PIPED_WIDTH", 80)
    result = spio(*BENCH)
    assert result.out.count("fastest: a tie of z.py csr packed and z.py coo") == 1
    assert result.out.count("over the device's measured peak") == 1
    assert max(len(line) for line in result.out.splitlines() if "spio convert" not in line) <= 80
    assert result.err.count("fits in the") == 1 and "set/a.mtx, set/b.mtx, set/c_&|.mtx: " in result.err


def test_a_row_ties_only_where_its_noise_reaches():
    def row(name, seconds, spread, least):
        return Trial("b", "d", name, {}, "default", False, "", seconds=seconds, spread=spread, least_seconds=least)

    rows = [row("best", 10, 0.1, 9), row("near", 12, 0.1, 10), row("steady", 12, 0.01, 11), row("wild", 50, 13, 40)]
    assert [each.layout for each in leaders(rows)] == ["best", "near"]


def test_an_ordering_makes_another_method_and_a_parameter_does_not():
    def row(seconds, **options):
        return Trial("cpu", "d", "hell", options, "default", False, "", seconds=seconds)

    rows = [row(1, hack_size=32, reorder="rcm"), row(2, hack_size=64), row(3, hack_size=32)]
    assert [method_of(each).label for each in rows] == ["cpu hell after rcm", "cpu hell", "cpu hell"]
    assert (Reference("cpu").seconds_in(rows), Reference("cpu", "hell").seconds_in(rows)) == (1, 2)


def test_a_table_for_a_document_is_all_that_is_printed(spio):
    head, _, first, *others = spio(*BENCH, "--table", "markdown").out.splitlines()
    assert "speed-up over z.py:csr" in head and len(others) == 3
    assert first.replace(" ", "") == r"|z.pycsrpacked|2.00×|1|1|3/3|0.25×|c\_\&\|.mtx|"
    one = spio("bench", "set/a.mtx", "--backend", "z.py", "--table", "latex").out
    assert one.startswith(r"\begin{tabular}") and r"1.00 ms & $\pm$0\%" in one


def test_the_plot_of_a_collection_is_one_page(spio):
    for number in range(15):
        save_mtx(f"set/more{number}.mtx", np.eye(3))
    assert "and 16 more: " in spio(*BENCH, "--plot", "page.png").err
    height, width, _ = matplotlib.image.imread("page.png").shape
    assert height < width


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--relative-to cusparse:csr", 2, "z.py:csr, z.py:coo, z.py:ell"),
        ("--format coo --relative-to z.py:csr", 2, "does not time"),
        ("--table latex --json", 2, "do not go together"),
        ("--summary set/a.mtx", 2, "overwrite a matrix"),
        ("--summary -", 2, "standard output"),
        ("--summary nowhere/summary.json", 5, "folder does not exist"),
        ("--summary set", 5, "is a folder"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_timed(spio, arguments, code, words):
    result = spio(*BENCH, *arguments.split(), code=code)
    assert words in result.err and not result.out and sorted(os.listdir()) == ["set", "z.py"]
