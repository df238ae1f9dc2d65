"""A run keeps to the memory and the cores that it was given."""

import os
import subprocess
import sys
import tracemalloc
from concurrent import futures

import pytest

from spio_cli.core import machine
from tests.support import ROOT, SPIO, random_matrix, save_mtx


@pytest.fixture
def matrices(spio):
    os.mkdir("set")
    for seed in range(6):
        save_mtx(f"set/{seed}.mtx", random_matrix(9, 9, seed=seed))


def test_batch_starts_no_more_workers_than_the_memory_limit_holds(spio, matrices, monkeypatch):
    workers = []

    class CountingPool(futures.ProcessPoolExecutor):
        def __init__(self, count, *arguments, **options):
            workers.append(count)
            super().__init__(count, *arguments, **options)

    monkeypatch.setattr(futures, "ProcessPoolExecutor", CountingPool)
    spio("convert", "set", "--out-dir", "out", "--to", "csr", "--memory-limit", "256M", "--threads", 32)
    assert (workers, len(os.listdir("out"))) == ([2], 6)


@pytest.mark.parametrize("cache", ["cache", "/dev/null/unwritable"])
def test_first_batch_loads_the_compiler_in_one_process(matrices, cache):
    environment = os.environ | {"SPIO_CACHE_DIR": cache, "PYTHONPROFILEIMPORTTIME": "1"}
    command = [*SPIO, "convert", "set", "--out-dir", "out", "--to", "csr", "--jobs", "3"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    imported = [line.rpartition("|")[2].strip() for line in result.stderr.splitlines()]
    assert (imported.count("numba"), len(os.listdir("out"))) == (1, 6)


def test_bench_measures_the_bandwidth_within_the_memory_limit(spio):
    arguments = ["bench", ROOT / "examples" / "heat.mtx", "--format", "csr", "--backend", "scipy", "--max-time", 0.01]
    spio(*arguments, "--threads", 1, "--memory-limit", "100M")  # imports and compiling are not what is measured
    tracemalloc.start()
    try:
        result = spio(*arguments, "--threads", 3, "--memory-limit", "150M")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50 << 20
    assert "the cache may inflate it" in result.err


def control_group(root, membership, files):
    (root / "membership").write_text(membership)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return str(root / "membership"), str(root)


@pytest.mark.parametrize(
    ("high", "statistics", "free"), [("5000", "file 300\n", 4300), ("max", "file 300\nshmem 200\n", 8100)]
)
def test_free_memory_honours_the_high_mark_and_leaves_out_shared_memory(tmp_path, high, statistics, free):
    files = {"memory.max": "9000", "memory.high": high, "memory.current": "1000", "memory.stat": statistics}
    assert min(machine._free_in_control_groups(*control_group(tmp_path, "0::/\n", files))) == free


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/a/b\n", {"a/cpu.max": "250000 100000\n", "a/b/cpu.max": "max 100000\n"}, [3]),
        ("4:cpu,cpuacct:/\n", {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, [1]),
        ("4:cpu,cpuacct:/\n", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, []),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
def test_cores_follow_a_control_groups_quota(tmp_path, monkeypatch, membership, files, cores):
    from spio_cli.native import control_groups, threads

    place = control_group(tmp_path, membership, files)
    monkeypatch.setattr(threads, "core_quotas", lambda: control_groups.core_quotas(*place))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    assert threads.usable_cores() == min([64, *cores])
