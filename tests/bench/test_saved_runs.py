"""Replays, baselines and several widths, on a plugin whose clock is scripted."""

import json
import os
import sys
from pathlib import Path

import matplotlib.axes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bench.support import SCRIPTED_PLUGIN
from tests.support import ROOT, save_mtx

BENCH = ("bench", "set", "--backend", "z.py")
REPLAY = ("bench", "--replay", "run.jsonl")
# Every other sample takes 80 times as long.
WILD_CLOCK = """
import itertools
factors = itertools.cycle([1, 80])
Scripted.clock = lambda self, run, count: count and count * self.time / 1000 * next(factors)
"""


@pytest.fixture(autouse=True)
def records(spio, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("z.py").write_text(SCRIPTED_PLUGIN)
    os.mkdir("set")
    for rows, name in ((2, "a"), (3, "b"), (4, "c")):
        save_mtx(f"set/{name}.mtx", np.eye(rows))
    result = spio(*BENCH, "--json", "--summary", "live.json")
    Path("run.jsonl").write_text(result.out)
    return result.records


def save(records, path="run.jsonl"):
    Path(path).write_text("".join(f"{json.dumps(record)}\n" for record in records))


def cells(markdown):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in markdown.splitlines() if "--" not in line]


def test_a_replay_gives_the_same_reports_and_summary_without_the_matrices_or_the_plugin(spio, records):
    os.rename("set", "gone")
    os.remove("z.py")
    assert spio(*REPLAY, "--json", "--summary", "again.json").records == records
    assert Path("again.json").read_text() == Path("live.json").read_text()
    assert "Summary of 3 matrices" in spio(*REPLAY).out


def test_a_run_that_version_1_saved_is_replayed(spio):
    assert "Example CPU" in spio("bench", "--replay", ROOT / "tests/compatibility/bench-baseline-1.json").out


def test_chosen_methods_are_ranked_as_if_they_had_run_alone(spio):
    spio(*REPLAY, "--method", "z.py:coo", "--method", "./z.py:csr:default", "--summary", "chosen.json")
    (device,) = json.loads(Path("chosen.json").read_text())["devices"]
    assert {method["method"]: method["wins"] for method in device["methods"]} == {"z.py coo": 2, "z.py csr": 1}
    first, *_ = spio(*REPLAY, "--format", "coo", "--exclude", "c.*", "--json").records
    assert (len(first["results"]), first["devices"][0]["convert_command"]) == (1, None)  # that was for ELL


def test_the_table_by_matrix_has_each_time_and_its_noise(spio):
    table = cells(spio(*REPLAY, "--format", "coo", "--format", "ell", "--by-matrix", "--table", "markdown").out)
    assert table[:3] == [
        ["matrix", "entries", "z.py coo", "z.py ell"],
        ["a.mtx", "2", "16.0 ms ±0%", "2.00 ms ±0%"],
        ["b.mtx", "3", "2.00 ms ±0%", table[2][3]],
    ]
    assert table[2][3].endswith("-")
    assert "32.0 ms ±0%" in spio(*BENCH, "--by-matrix").out


@pytest.fixture
def error_bars(monkeypatch):
    drawn = []
    usual = matplotlib.axes.Axes.errorbar

    def errorbar(axes, *points, **options):
        drawn.append(options.get("yerr") or options["xerr"])
        return usual(axes, *points, **options)

    monkeypatch.setattr(matplotlib.axes.Axes, "errorbar", errorbar)
    return drawn


def test_both_plots_have_error_bars(spio, records, error_bars):
    for row in (row for record in records for row in record["results"] if row["seconds"]):
        row["spread"] = 0.25
    save(records)
    spio(*REPLAY, "--format", "coo", "--plot", "all.svg")
    spio(*REPLAY, "--format", "coo", "--exclude", "[bc].mtx", "--plot", "one.svg")
    gflops = 4 / 0.016 / 1e9
    np.testing.assert_allclose(error_bars[0], [[0.2] * 3, [0.25] * 3])
    np.testing.assert_allclose(error_bars[1], [[0.2 * gflops], [0.25 * gflops]])


def test_a_users_own_backend_is_in_the_figure_however_slow(spio, records):
    for record in records:
        coo = next(row for row in record["results"] if row["layout"] == "coo")
        faster = [coo | {"backend": "cpu", "algorithm": f"a{k}", "seconds": 1e-6 * (k + 1)} for k in range(12)]
        record["results"] = [*faster, coo]
        record["backends"] = ["cpu", "z.py"]
    save(records)
    spio(*REPLAY, "--plot", "page.svg")
    assert "8 of 13 methods" in Path("page.svg").read_text() and "z.py coo" in Path("page.svg").read_text()


def test_a_plugin_matches_its_baseline_from_another_folder(spio, monkeypatch, tmp_path):
    monkeypatch.chdir("set")
    for plugin in ("../z.py", tmp_path / "z.py"):
        record, *_ = spio("bench", ".", "--backend", plugin, "--baseline", "../run.jsonl", "--json").records
        assert {row["slowdown"] for row in record["results"]} == {0}


def test_two_plugins_of_one_name_keep_their_own_baselines(spio):
    for folder, unit in (("old", 1000), ("new", 4000)):
        os.mkdir(folder)
        Path(folder, "z.py").write_text(SCRIPTED_PLUGIN.replace("/ 1000", f"/ {unit}"))
    both = ("bench", "set/a.mtx", "--backend", "old/z.py", "--backend", "new/z.py", "--json")
    Path("both.jsonl").write_text(spio(*both).out)
    assert {row["slowdown"] for row in spio(*both, "--baseline", "both.jsonl").record["results"]} == {0}


def test_a_row_that_is_too_noisy_says_so_passes_no_gate_and_is_no_baseline(spio):
    Path("z.py").write_text(SCRIPTED_PLUGIN + WILD_CLOCK)
    noisy = (*BENCH, "--max-time", 0.002)
    result = spio(*noisy, "--json")
    assert "too noisy to judge or to be a baseline: z.py" in result.err
    assert all(row["too_noisy"] for row in result.records[0]["results"])
    assert "z.py coo: it varied by" in spio(*noisy, "--baseline", "run.jsonl", "--max-slowdown", "1e9%", code=4).err
    save(result.records)
    assert "too noisy" in spio(*REPLAY).out
    Path("z.py").write_text(SCRIPTED_PLUGIN)
    assert "z.py coo: its baseline varied by" in spio(*BENCH, "--baseline", "run.jsonl", code=4).err


def test_two_saved_runs_are_compared_without_timing(spio, records):
    records[0]["results"][0]["seconds"] /= 2
    save(records, "old.jsonl")
    assert "csr packed: 100.0% slower" in spio(*REPLAY, "--baseline", "old.jsonl", code=1).err


def test_each_width_has_its_own_report_and_is_named(spio):
    spmm = (*BENCH, "--op", "spmm", "--columns", "2,3", "--columns", 5)
    result = spio(*spmm, "--json")
    assert [record["operation"]["columns"] for record in result.records] == [2, 3, 5] * 3
    assert [record["results"][0]["gflops"] for record in result.records[:3]] == pytest.approx([8e-6, 12e-6, 20e-6])
    save(result.records)
    shown = spio(*REPLAY, "--columns", "3,5", "--plot", "page.svg").out
    for text in (shown, Path("page.svg").read_text()):
        assert [f"3 matrices: spmm of {width} columns" in text for width in (2, 3, 5)] == [False, True, True]
    one = ("bench", "set/a.mtx", *spmm[2:], "--format", "coo", "--table", "markdown", "--plot", "one.svg")
    assert [line[0] for line in cells(spio(*one).out)[1:]] == [f"spmm of {width} columns" for width in (2, 3, 5)]
    assert "spmm of 5 columns" in Path("one.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("set", 2, "takes the place of the matrices"),
        ("--max-time 3", 2, "--max-time does not apply to --replay"),
        ("--dtype float32", 2, "--dtype does not apply to --replay"),
        ("--method cuda:csr", 2, "z.py:coo"),
        ("--format dia", 4, "no saved row matches 'dia'"),
        ("--columns 8", 4, "no timing with --columns 8"),
        ("--columns 8,x", 2, "a whole number"),
        ("--exclude *", 4, "leaves no matrix"),
        ("--summary run.jsonl", 2, "overwrite the saved run"),
        ("--by-matrix --csv", 2, "do not go together"),
        ("--replay set/a.mtx", 3, "not the output"),
    ],
)
def test_a_bad_replay_gets_one_message(spio, arguments, code, words):
    result = spio(*REPLAY, *arguments.split(), code=code)
    assert words in result.err and not result.out


@given(data=st.data(), value=st.sampled_from([None, -1, 0, "x", [], {}, [1], True, 1e308]))
def test_a_damaged_saved_run_is_shown_or_refused(spio, records, data, value):
    record = json.loads(json.dumps(records[0]))
    part = data.draw(st.sampled_from([record, record["operation"], record["devices"][0], record["results"][0]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    save([record])
    assert spio(*REPLAY, "--relative-to", "z.py", code=None).code in (0, 1, 3)
