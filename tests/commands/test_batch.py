import gzip
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import spio_cli
from spio_cli.commands.batches.tasks import Task, run_tasks
from tests.saving.test_faults import STALLED_WRITER, wait_for
from tests.support import SPIO, assert_same, mtx_text, random_matrix, save_mtx

TREE = {"a.mtx": "a.csr", "sub/b.v2.mtx.gz": "sub/b.v2.csr", "sub/deep/a.mtx": "sub/deep/a.csr"}
ON_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(autouse=True)
def collection(spio):
    os.makedirs("in/sub/deep")
    for seed, name in enumerate(TREE):
        text = mtx_text(random_matrix(9, 9, seed=seed)).encode()
        Path("in", name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)


def written(folder="out"):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("jobs", [1, 2])
def test_tree_is_kept_and_one_bad_file_stops_nothing(spio, jobs):
    Path("in/bad.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 9\n")
    Path("in/README.md").write_text("words")
    result = spio(
        "convert", "in", "--out-dir", "out", "--to", "rocalution", "--exclude", "*.md", "--json", "-j", jobs, code=3
    )
    assert written() == sorted(TREE.values())
    assert ["error" in record for record in result.records] == [False, True, False, False]
    assert "3 files converted, 1 failed" in result.err
    for seed, name in enumerate(TREE.values()):
        assert_same(spio_cli.read(f"out/{name}"), random_matrix(9, 9, seed=seed))


def test_clashes_are_an_error_before_any_work(spio):
    Path("in/a.mtx.gz").write_bytes(b"")
    assert "both" in spio("convert", "in", "--out-dir", "out", "--to", "npz", code=2).err
    assert "an input too" in spio("convert", "in/a.mtx", "in/a.mtx.gz", "--out-dir", "in", "--to", "mtx.gz", code=2).err
    spio("convert", "in/sub", "--out-dir", "out", "--to", "rocalution", "--format", "hyb", code=4)
    assert not Path("out").exists()


def test_skip_existing_resumes_and_the_output_folder_is_no_input(spio):
    command = ["convert", "in", "--out-dir", "in/out", "--to", "mtx.gz", "--skip-existing", "--json"]
    spio(*command)
    os.remove("in/out/a.mtx.gz")
    assert [record["file"] for record in spio(*command).records if "skipped" not in record] == ["in/a.mtx"]
    assert len(written("in/out")) == 3


def die_on_b(path, **_):
    return os.kill(os.getpid(), signal.SIGKILL) if path == "b" else path


def test_killed_worker_costs_only_its_own_file():
    outcomes = [each.result for each in run_tasks([Task(die_on_b, (name,), {}) for name in "abcde"], jobs=2)]
    assert [getattr(outcome, "exit_code", outcome) for outcome in outcomes] == ["a", 4, "c", "d", "e"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_the_batch_and_clean_up(number):
    command = [SPIO[0], "-c", STALLED_WRITER, "convert", "in", "--out-dir", "out", "--to", "rsio", "-j", "2"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE)
    wait_for(lambda: Path("out").exists() and len(written()) == 2)
    process.send_signal(number)
    assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert written() == []


def test_batch_on_a_dask_cluster_survives_a_killed_worker(spio):
    distributed = pytest.importorskip("distributed")
    for seed in range(200):
        save_mtx(f"in/{seed}.mtx", random_matrix(200, 200, seed=seed))
    spio("convert", "in", "--out-dir", "local", "--to", "rsio", "--format", "hyb")
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **ON_LOOPBACK) as cluster:
        victim, done_at_kill = cluster.workers[0].pid, []

        def kill_midway():
            wait_for(lambda: Path("out").exists() and len(written()) >= 5)
            os.kill(victim, signal.SIGKILL)
            done_at_kill.append(len(written()))

        (killer := threading.Thread(target=kill_midway)).start()
        command = ["convert", "in", "--out-dir", "out", "--to", "rsio", "--format", "hyb", "--scheduler"]
        subprocess.run([*SPIO, *command, cluster.scheduler_address], check=True)
        killer.join()
    assert done_at_kill[0] < len(written("local"))
    assert [name for name in written() if ".spio-" not in name] == written("local")
    assert all(Path("out", name).read_bytes() == Path("local", name).read_bytes() for name in written("local"))


def test_files_that_options_name_are_found_by_workers_in_another_folder(spio, monkeypatch):
    distributed = pytest.importorskip("distributed")
    matrix = random_matrix(4, 4, seed=1)
    os.makedirs("job/in")
    save_mtx("job/in/a.mtx", matrix)
    Path("job/names.txt").write_text("a\nb\nc\nd\n")
    Path("job/rows.txt").write_text("d\nb\n")
    Path("job/order.txt").write_text("1\n0\n")
    Path("order.txt").write_text("0\n1\n")  # in the workers' own folder
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **ON_LOOPBACK) as cluster:
        monkeypatch.chdir("job")
        options = ["--row-labels", "names.txt", "--rows", "@rows.txt", "--cols", ":2", "--reorder", "@order.txt"]
        spio("convert", "in", "--out-dir", "out", "--to", "mtx", *options, "--scheduler", cluster.scheduler_address)
    assert np.array_equal(scipy.io.mmread("out/a.mtx").toarray(), matrix.toarray()[[1, 3]][:, [1, 0]])


def test_scheduler_without_dask_gives_the_install_line(spio, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = spio("convert", "in", "--out-dir", "out", "--to", "rsio", "--scheduler", "tcp://127.0.0.1:1", code=4)
    assert "spio-cli[dask]" in result.err


def test_batch_without_a_scheduler_opens_no_socket():
    guard = "import sys; sys.addaudithook(lambda event, _: event in ('socket.bind', 'socket.connect') and sys.exit(99))"
    script = f"{guard}\nfrom spio_cli.__main__ import run; run()"
    subprocess.run([SPIO[0], "-c", script, "convert", "in", "--out-dir", "out", "--to", "rsio", "-j", "2"], check=True)
    assert len(written()) == 3
