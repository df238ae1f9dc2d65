"""Plugins installed from outside, and the harness's distrust of them."""

import re
import shlex
import shutil
import sys
import tomllib
from importlib.metadata import distributions

import numpy as np
import pytest

from spio_cli.bench import discovery
from spio_cli.bench.options import OPERATIONS, Operation
from spio_cli.bench.workloads import workload_for
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import plan_layout
from tests.bench.support import as_matrix, definite
from tests.support import ROOT, random_matrix, save_mtx

PLUGIN = """
from spio_cli.bench.protocol import Backend, Job, Method, Skip

class Dense(Backend):
    def methods(self, op, transpose):
        names = ("right", "single", "lazy", "tiring", "choosy", "crashing")
        return [Method("csr", name) for name in names if op == "spmv"]

    def prepare(self, problem):
        if problem.algorithm in ("choosy", "crashing"):
            raise Skip("not today") if problem.algorithm == "choosy" else KeyError("oops")
        dense, runs = problem.matrix.to_scipy().toarray(), []
        dense = dense.astype("float32") if problem.algorithm == "single" else dense
        written = slice(-1 if problem.algorithm == "lazy" else None)

        def run():
            runs.append(None)
            problem.y[written] = (dense @ problem.x)[written] * (problem.algorithm != "tiring" or len(runs) == 1)

        return Job(run, lambda: problem.y)

backend = Dense()
"""


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    def installed(name, points):
        (record := tmp_path / "site" / f"{name}-1.dist-info").mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (record / "entry_points.txt").write_text(
            "[spio.backends]\n" + "".join(f"{k} = {v}\n" for k, v in points.items())
        )
        monkeypatch.syspath_prepend(record.parent)

    installed("outside", {"dense": "dense:backend", "exits": "exits:backend", "odd": "dense:Dense", "cpu": "no:such"})
    (tmp_path / "site/dense.py").write_text(PLUGIN)
    (tmp_path / "site/exits.py").write_text("raise SystemExit('no licence')")
    save_mtx(tmp_path / "a.mtx", random_matrix(40, 30))
    yield installed
    sys.modules.pop("dense", None)


def test_only_a_right_result_gets_a_time(spio):
    record = spio("bench", "a.mtx", "--backend", "dense", "--max-time", 0.002, "--json", code=1).record
    assert {row["algorithm"]: (row["status"], bool(row["seconds"])) for row in record["results"]} == {
        "right": ("ok", True),
        **dict.fromkeys(("single", "lazy", "tiring"), ("wrong", False)),
        "choosy": ("skipped", False),
        "crashing": ("failed", False),
    }
    assert (
        "fastest: dense csr right"
        in spio("bench", "a.mtx", "--backend", "dense", "--algorithm", "right", "--max-time", 0.002).out
    )


def test_a_broken_plugin_is_listed_and_harms_nothing_else(spio):
    listed = {record["backend"]: record for record in spio("bench", "--list-backends", "--json").records}
    assert listed["dense"]["available"] and listed["cpu"]["available"]
    assert "no licence" in listed["exits"]["reason"] and "not an instance" in listed["odd"]["reason"]
    assert "no licence" in spio("bench", "--list-backends").out
    assert "is broken" in spio("bench", "a.mtx", "--backend", "exits", code=4).err
    assert "fastest" in spio("bench", "a.mtx", "--format", "coo", "--max-time", 0.002).out


@pytest.mark.skipif(not list(distributions(name="mkl")), reason="MKL is not installed")
def test_the_mkl_plugin_runs(spio, install, monkeypatch):
    folder = ROOT / "benchmarks/mkl_plugin"
    install(
        "mkl_plugin", tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"]["spio.backends"]
    )
    monkeypatch.syspath_prepend(folder)
    rows = spio("bench", "a.mtx", "--backend", "mkl", "--threads", 1, "--max-time", 0.002, "--json").record["results"]
    assert [row["status"] for row in rows] == ["ok"] * 3


@pytest.mark.parametrize("op", OPERATIONS)
def test_the_check_notices_one_element_that_is_slightly_off(op):
    workload = workload_for(as_matrix(definite("complex128", 40)), Operation(op=op))
    backend = discovery.load("scipy" if op in ("spmm", "spgemm", "spgeam", "convert") else "cpu").backend
    csr = plan_layout(workload.matrix, LayoutOptions()).build()
    job = backend.prepare(workload.problem(csr, "default", {"layout": "csc"}))
    job.reset and job.reset()
    job.run()
    result = job.result()
    assert workload.worst(result).error <= 1
    (result if isinstance(result, np.ndarray) else result.data).flat[-1] *= 1 + 1e-9
    assert workload.worst(result).error > 1
    assert workload.worst(result).place[0] == 39


def test_a_plugin_in_a_file_runs_and_its_printed_command_repeats_it(spio, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copy(ROOT / "examples/backend.py", tmp_path / "my kernel.py")
    (row,) = spio("bench", "a.mtx", "--backend", "./my kernel.py", "--max-time", 0.002, "--json").record["results"]
    (again,) = spio(*shlex.split(row["command"])[1:], "--max-time", 0.002, "--json").record["results"]
    assert (row["backend"], row["status"]) == (again["backend"], again["status"]) == ("my kernel.py", "ok")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "there is no file"),
        ("", "`backend` is not an instance"),
        ("\ndef (", "line 2"),
        ("\n\nimport no_such_module", "'no_such_module' (line 3)"),
    ],
)
def test_a_broken_file_gets_one_message(spio, tmp_path, monkeypatch, source, words):
    monkeypatch.setattr(sys, "path", list(sys.path))
    if source is not None:
        (tmp_path / "mine.py").write_text(source)
    assert words in spio("bench", "a.mtx", "--backend", "./mine.py", code=4).err


def test_a_wrong_result_names_its_row_and_both_values(spio, tmp_path):
    lazy = spio("bench", "a.mtx", "--backend", "dense", "--algorithm", "lazy", code=1).err
    assert re.search(r"row 39 of y, counting from 0: expected -?\d\S+, found nan", lazy)
    diagonal = np.ones(9)
    diagonal[6] = 1 + 2.0**-30  # the only entry that single precision changes
    save_mtx(tmp_path / "a.mtx", np.diag(diagonal))
    single = spio("bench", "a.mtx", "--backend", "dense", "--algorithm", "single", code=1).err
    expected, found = map(float, re.search(r"row 6 of y.*expected (\S+), found (\S+),", single).groups())
    assert expected / found == pytest.approx(diagonal[6], rel=1e-14)
