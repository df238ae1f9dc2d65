"""SpMV in float64 beside the vendor's library: `python benchmarks/spmv.py cpu|gpu [--scale S] [--verbose]`.

`spio bench --tune` ranks every row; the finalists are then checked and timed again in turns, and those times count.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))  # a checkout need not be installed

from spmv_matrices import FIVE, as_matrix, with_random_values

from spio_cli.bench import timing
from spio_cli.bench.report import Report, Row
from spio_cli.bench.run import Bench
from spio_cli.bench.trial import checked_job
from spio_cli.bench.workloads import workload_for
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import plan_layout
from spio_cli.matrix.matrix import Matrix

GPU_TARGETS = dict(zip(FIVE, (1.15, 1.15, 1.25, 1.05, 1.0), strict=True))
ROUNDS = 25

Group = Callable[[Row], bool]
GPU_GROUPS: dict[str, Group] = {
    "csr": lambda row: row.backend == "cusparse" and row.layout == "csr",
    "peer": lambda row: row.backend == "cusparse",
    "best": lambda row: row.backend == "cuda",
    "general": lambda row: row.backend == "cuda" and row.layout not in ("dia", "bsr"),
    "stored": lambda row: row.backend == "cuda" and not row.repacks,
}
CPU_GROUPS: dict[str, Group] = {
    "scipy": lambda row: row.backend == "scipy",
    "peer": lambda row: row.backend == "mkl",
    "best": lambda row: row.backend == "cpu",
    "stored": lambda row: row.backend == "cpu" and not row.repacks,
}


def declare_mkl_plugin(folder: str) -> None:
    """What `pip install benchmarks/mkl_plugin` would record, for this run only."""
    # MKL's threads would otherwise spin into the next backend's turn.
    os.environ.setdefault("KMP_BLOCKTIME", "1")
    (record := Path(folder, "spio_mkl-1.0.dist-info")).mkdir()
    (record / "METADATA").write_text("Name: spio-mkl\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[spio.backends]\nmkl = spio_mkl:backend\n")
    sys.path += [folder, str(Path(__file__).with_name("mkl_plugin"))]


def ranked(bench: Bench, name: str, matrix: Matrix, verbose: bool) -> Report:
    report = bench.run_matrix(name, matrix, None)
    if verbose:
        times = (f"{row.label} {row.seconds * 1e6:.0f}" for row in report.results if row.seconds)
        print(f"{name}: {', '.join(times)}", file=sys.stderr, flush=True)
    if report.failures:
        sys.exit(f"{name}: {report.failures}")
    return report


def final(bench: Bench, matrix: Matrix, report: Report, groups: dict[str, Group]) -> dict[str, tuple[str, float]]:
    """Each group's best label and its median in µs, from a race among the group's two best."""
    entrants = {name: [r for r in report.results if r.seconds and belongs(r)][:2] for name, belongs in groups.items()}
    workload, backends = workload_for(matrix, bench.operation), {each.name: each.backend for each in bench.backends}
    with ExitStack() as stack:
        jobs = {}
        for row in {row.label: row for rows in entrants.values() for row in rows}.values():
            layout = plan_layout(matrix, LayoutOptions(layout=row.layout, **row.options)).build()
            backend, problem = backends[row.backend], workload.problem(layout, row.algorithm, {})
            job = stack.enter_context(checked_job(backend, problem, workload)).job
            jobs[row.label] = backend, job, min(max(round(0.02 / row.seconds), 1), 20)
        # The first run of each turn refills the caches.
        rounds = [
            {label: (timing.sample(*job[:2], 1), timing.sample(*job))[1] for label, job in jobs.items()}
            for _ in range(ROUNDS)
        ]
    medians = {label: 1e6 * statistics.median(times[label] for times in rounds) for label in jobs}
    raced = [row for row in report.results if row.label in medians]
    winners = {name: min((r.label for r in raced if belongs(r)), key=medians.get) for name, belongs in groups.items()}
    return {name: (label.partition(" ")[2], medians[label]) for name, label in winners.items()}


def against(ratio: float, target: float) -> str:
    return f"{ratio:.2f}× ({'≥' if ratio >= target else '**missed**'} {target:g})"


def line(*cells: object) -> None:
    print("|", " | ".join(f"{c[1]:,.0f} {c[0]}" if isinstance(c, tuple) else str(c) for c in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=("cpu", "gpu"))
    parser.add_argument("--scale", type=float, default=1, help="of the number of entries")
    parser.add_argument("--only", default="", help="part of a matrix's name")
    parser.add_argument("--verbose", action="store_true", help="print every row's time")
    asked = parser.parse_args()
    on_gpu = asked.device == "gpu"
    backends, groups = (("cuda", "cusparse"), GPU_GROUPS) if on_gpu else (("cpu", "mkl", "scipy"), CPU_GROUPS)
    with tempfile.TemporaryDirectory() as folder:
        declare_mkl_plugin(folder)
        bench = Bench({"backends": backends, "tune": on_gpu, "max_time": 0.1})
    peers = ("cuSPARSE CSR", "cuSPARSE's best") if on_gpu else ("SciPy's best", "MKL's best")
    titles = ("matrix", "entries", *peers, "spio's best", "against it" if on_gpu else "against MKL")
    titles += ("without DIA and BSR" if on_gpu else "against SciPy", "best that `convert` writes")
    line(*titles)
    line(*["---"] * len(titles))
    results = []
    for name in (name for name in FIVE if asked.only in name):
        matrix = as_matrix(with_random_values(FIVE[name](asked.scale)))
        report = ranked(bench, name, matrix, asked.verbose)
        results.append(times := final(bench, matrix, report, groups))
        best = times["best"][1]
        ratio = against(times["peer"][1] / best, GPU_TARGETS[name] if on_gpu else 1)
        more = times["general"] if on_gpu else against(times["scipy"][1] / best, 1.5)
        first = times["csr" if on_gpu else "scipy"]
        line(name, f"{matrix.nnz / 1e6:.1f} M", first, times["peer"], times["best"], ratio, more, times["stored"])
    device = report.devices[0]
    print(f"\nTimes in µs. {device.name}{f', {device.threads} threads' if device.threads else ''}", end=", ")
    print(f"{device.gbytes_per_second:,.0f} GB/s measured; {', '.join(map(' '.join, report.versions.items()))}.")
    for what, group, target in (("spio's best", "best", 1.3), ("without DIA and BSR", "general", 1.2)) * on_gpu:
        mean = statistics.geometric_mean(times["csr"][1] / times[group][1] for times in results)
        print(f"Geometric mean against cuSPARSE's CSR, {what}: {against(mean, target)}.")


if __name__ == "__main__":
    main()
