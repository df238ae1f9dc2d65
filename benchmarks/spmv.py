"""SpMV in float64 beside the vendor's library: `python benchmarks/spmv.py cpu|gpu REAL_MATRICES`.

The rows of `spio bench` are checked and ranked on random values. The finalists are then checked and timed again in
turns, for each kind of values, and those times count.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parent.parent))  # a checkout need not be installed

import numpy as np
import scipy.sparse as sp
import spmv_set
from spmv_matrices import as_matrix

from spio_cli.bench import discovery, timing
from spio_cli.bench.discovery import Loaded
from spio_cli.bench.options import Operation
from spio_cli.bench.protocol import Method, Skip
from spio_cli.bench.report import row_label
from spio_cli.bench.trial import checked_job
from spio_cli.bench.workloads import Workload, workload_for
from spio_cli.compute.candidates import affordable_plan, candidates
from spio_cli.compute.cuda.device import cupy
from spio_cli.core.errors import RequestError
from spio_cli.layouts.registry import LayoutOptions

MKL_PLUGIN = str(Path(__file__).with_name("mkl_plugin") / "spio_mkl.py")
RANKING_SECONDS = 0.02
TURN_SECONDS = 0.002
ROUNDS = 15
FINALISTS = 2
VALUES: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "random": lambda random, count: random.uniform(0.1, 1, count),
    "ones": lambda _, count: np.ones(count),
    "100 values": lambda random, count: random.choice(random.uniform(0.1, 1, 100), count),
}


class Contest(NamedTuple):
    own: str
    peer: str
    peer_title: str
    targets: dict[str, float]  # for the geometric means


CONTESTS = {
    "gpu": Contest("cuda", "cusparse", "cuSPARSE", {"random": 1.35, "stored": 1.2, "ones": 1.8, "100 values": 1.8}),
    "cpu": Contest("cpu", MKL_PLUGIN, "MKL", {"random": 1.3, "ones": 1.8, "100 values": 1.8}),
}


class Entrant(NamedTuple):
    loaded: Loaded
    method: Method
    options: LayoutOptions

    @property
    def label(self) -> str:
        side = "peer" if self.loaded.name in ("cusparse", MKL_PLUGIN) else "spio"
        return row_label(side, self.method.layout, self.options.given, self.method.algorithm)


class Best(NamedTuple):
    label: str
    microseconds: float

    def __str__(self) -> str:
        return f"{self.microseconds:,.0f} {self.label.partition(' ')[2]}"


class Result(NamedTuple):
    name: str
    nnz: int
    device: str
    pairs: dict[str, tuple[Best, Best]]  # the peer's and spio's, for each kind of values and for "stored"
    ranking: dict[str, float]

    def ratio(self, case: str) -> float:
        peer, own = self.pairs[case]
        return peer.microseconds / own.microseconds


def workload_with(pattern: sp.csr_array, values: str) -> Workload:
    data = VALUES[values](np.random.default_rng(0), pattern.nnz)
    return workload_for(as_matrix(sp.csr_array((data, pattern.indices, pattern.indptr), pattern.shape)), Operation())


def ranked(
    workload: Workload, backends: list[Loaded], *, tune: bool, turn: AbstractContextManager
) -> list[tuple[float, Entrant]]:
    offered = [(loaded, method) for loaded in backends for method in loaded.backend.methods("spmv", False)]
    times = []
    for name in dict.fromkeys(method.layout for _, method in offered):
        for options in candidates(workload.matrix, name, LayoutOptions(), tune):
            try:
                layout = affordable_plan(workload.matrix, options, is_named=False).build()
            except RequestError:
                continue
            for loaded, method in (each for each in offered if each[1].layout == name):
                problem = workload.problem(layout, method.algorithm, {})
                try:
                    with turn, checked_job(loaded.backend, problem, workload, is_rehearsed=False) as ready:
                        seconds = timing.measure(loaded.backend, ready.job, RANKING_SECONDS).seconds
                except Skip:
                    continue
                times.append((seconds, Entrant(loaded, method, options)))
    return sorted(times, key=lambda each: each[0])


def raced(workload: Workload, entrants: Iterable[Entrant], turn: AbstractContextManager) -> dict[str, float]:
    """Median microseconds by label."""
    layouts = {}
    problems = {}
    for entrant in entrants:
        key = tuple(entrant.options.words())
        if key not in layouts:
            layouts[key] = affordable_plan(workload.matrix, entrant.options, is_named=True).build()
        problems[entrant.label] = entrant.loaded.backend, workload.problem(layouts[key], entrant.method.algorithm, {})
    with turn, ExitStack() as stack:
        jobs = {
            label: (backend, stack.enter_context(checked_job(backend, problem, workload, is_rehearsed=False)).job)
            for label, (backend, problem) in problems.items()
        }
        samples: dict[str, list[float]] = {label: [] for label in jobs}
        for _ in range(ROUNDS):
            for label, (backend, job) in jobs.items():
                once = timing.sample(backend, job, 1)  # refills the caches
                count = min(max(round(TURN_SECONDS / once), 1), 20)
                samples[label].append(timing.sample(backend, job, count))
    return {label: 1e6 * statistics.median(times) for label, times in samples.items()}


def best_of(entrants: list[Entrant], times: dict[str, float]) -> Best:
    label = min((entrant.label for entrant in entrants), key=times.__getitem__)
    return Best(label, times[label])


def measured(name: str, asked: argparse.Namespace, turn: AbstractContextManager) -> Result:
    contest = CONTESTS[asked.device]
    pattern = spmv_set.pattern(name, asked.scale, asked.real_matrices)
    with turn:
        own = discovery.load(contest.own)
        peer = discovery.load(contest.peer)
    workload = workload_with(pattern, "random")
    ranking = ranked(workload, [own, peer], tune=asked.device == "gpu", turn=turn)
    order = [entrant for _, entrant in ranking]
    peers = [each for each in order if each.loaded is peer][:FINALISTS]
    stored = [each for each in order if each.loaded is own and not each.method.repacks][:FINALISTS]
    repacking = [each for each in order if each.loaded is own and each.method.repacks]
    pairs = {}
    for values in VALUES:
        if values != "random":
            workload = workload_with(pattern, values)
            stored = stored[:1]
        times = raced(workload, [*peers, *stored, *repacking], turn)
        pairs[values] = best_of(peers, times), best_of([*stored, *repacking], times)
        if values == "random":
            pairs["stored"] = best_of(peers, times), best_of(stored, times)
    if asked.device == "gpu":
        with turn:
            cupy().get_default_memory_pool().free_all_blocks()
    versions = ", ".join(f"{library} {number}" for library, number in peer.device.versions.items())
    all_times = {entrant.label: 1e6 * seconds for seconds, entrant in ranking}
    return Result(name, pattern.nnz, f"{peer.device.name}; {versions}", pairs, all_times)


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    line(*titles)
    line(*["---"] * len(titles))


def show_row(result: Result) -> None:
    name = f"{result.name} †" if spmv_set.MEMBERS[result.name].is_held_out else result.name
    ratios = (f"{result.ratio(case):.2f}×" for case in ("random", "ones", "100 values", "stored"))
    line(name, f"{result.nnz / 1e6:.1f} M", *result.pairs["random"], *ratios, result.pairs["stored"][1])


def show_means(results: list[Result], contest: Contest) -> None:
    held_out = [result for result in results if spmv_set.MEMBERS[result.name].is_held_out]
    heading("case", f"all {len(results)}", f"the {len(held_out)} held out", "worst", "target")
    for case in ("random", "ones", "100 values", "stored"):
        mean = statistics.geometric_mean(result.ratio(case) for result in results)
        held_mean = f"{statistics.geometric_mean(each.ratio(case) for each in held_out):.2f}×" if held_out else ""
        target = contest.targets.get(case)
        verdict = f"≥ {target:g}×, {'met' if mean >= target else '**missed**'}" if target else ""
        line(case, f"{mean:.2f}×", held_mean, f"{min(result.ratio(case) for result in results):.2f}×", verdict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=CONTESTS)
    parser.add_argument("real_matrices", type=Path, help=f"a folder with {', '.join(spmv_set.REAL)}")
    parser.add_argument("--scale", type=float, default=1, help="of the number of entries")
    parser.add_argument("--only", action="append", help="part of a matrix's name; may be repeated")
    parser.add_argument("--no-held-out", action="store_true", help="leave out the matrices that tuning must not see")
    parser.add_argument("--jobs", type=int, default=1, help="processes that build layouts, and take turns on the GPU")
    parser.add_argument("--times", type=Path, metavar="FILE", help="gets every row's time, as lines of JSON")
    asked = parser.parse_args()
    if asked.jobs > 1 and asked.device == "cpu":
        parser.error("--jobs would disturb the times of a CPU")
    os.environ.setdefault("KMP_BLOCKTIME", "1")  # MKL's threads would otherwise spin into the next backend's turn
    contest = CONTESTS[asked.device]
    names = [
        name
        for name, member in spmv_set.MEMBERS.items()
        if any(part in name for part in asked.only or [""]) and not (member.is_held_out and asked.no_held_out)
    ]
    peer = f"{contest.peer_title}'s best"
    heading("matrix", "entries", peer, "spio's best", *VALUES, "stored", "best that `convert` writes")
    results = []
    processes = multiprocessing.get_context("spawn")
    with processes.Manager() as manager, processes.Pool(asked.jobs) as pool:
        turn = manager.Lock()
        for result in pool.imap(partial(measured, asked=asked, turn=turn), names):
            results.append(result)
            show_row(result)
            if asked.times:
                asked.times.write_text("".join(f"{json.dumps(each._asdict())}\n" for each in results))
    print(f"\nTimes in µs, on random values. † is held out. {results[0].device}.\n")
    show_means(results, contest)


if __name__ == "__main__":
    main()
