"""The targets of `operator` and of SpMM, in float64: `python benchmarks/products.py cpu|gpu REAL_MATRICES`.

Each result is checked before it is timed, and rivals are timed in turns. On a CPU, MKL joins if it is installed.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parent.parent))  # a checkout need not be installed

import numpy as np
import scipy.sparse as sp
import spmv_set
from spmv import MKL_PLUGIN, VALUES, heading, line
from spmv_matrices import as_matrix

import spio_cli
from spio_cli.bench import discovery
from spio_cli.bench.protocol import Backend, Problem, Skip
from spio_cli.compute.cuda.device import cupy, uploaded
from spio_cli.core.errors import RequestError
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import plan_layout

WIDTHS = {"cpu": (8, 64), "gpu": (8, 32, 128)}
ROUNDS = 5
SHORT_SECONDS = 0.05
Figures = Iterator[tuple[str, float]]


def raced(backend: Backend, runs: dict[Any, Callable[[], object]], count: int = 1) -> dict[Any, float]:
    """Median seconds."""
    times: dict[Any, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            if not times[name] or times[name][-1] < SHORT_SECONDS:
                run()  # refills the caches, and lets a rival's threads go to sleep
            times[name].append(backend.clock(run, count) / count)
    return {name: statistics.median(own) for name, own in times.items()}


def of_operator(matrix: sp.csr_array, device: str) -> Figures:
    own = "cuda" if device == "gpu" else "cpu"
    backend = discovery.load(own).backend
    x = np.random.default_rng(1).random(matrix.shape[1])
    given = matrix
    if device == "gpu":
        from cupyx.scipy.sparse import csr_matrix

        given = csr_matrix(sp.csr_matrix(matrix))
        x = cupy().asarray(x)
    times = []
    for _ in range(4):  # the first may compile kernels
        started = time.perf_counter()
        predicted = spio_cli.operator(given, own)  # its check waits for the device
        times.append(time.perf_counter() - started)
    set_up = statistics.median(times[1:])
    if device == "gpu":
        yield "set-up, ms", 1e3 * set_up
    else:
        yield "set-up, in SciPy's products", set_up / raced(backend, {"": partial(matrix.dot, x)})[""]
    searched = spio_cli.operator(matrix, own, tune=True)
    runs = {"predicted": partial(predicted.matvec, x), "searched": partial(searched.matvec, x)}
    seconds = raced(backend, runs, count=5)
    yield "predicted over searched", seconds["predicted"] / seconds["searched"]


def table_runs(name: str, layouts: dict[str, Any], nnz: int, x: Any, y: Any, expected: Any, stack: ExitStack) -> dict:
    """A backend's methods for one order of X, each checked."""
    backend = discovery.load(name).backend
    order = "row" if x.flags.c_contiguous else "column"
    runs = {}
    for method in backend.methods("spmm", False):
        if method.layout not in layouts:
            continue
        operands = {"alpha": np.float64(1), "beta": np.float64(0), "x": x, "y": y, "order": order}
        matrix = layouts[method.layout]
        problem = Problem(op="spmm", algorithm=method.algorithm, matrix=matrix, nnz=nnz, threads=cores(), **operands)
        with suppress(Skip):
            job = backend.prepare(problem)
            stack.callback(job.close or (lambda: None))
            y.fill(np.nan)
            job.run()
            if not abs(y[::101] - expected).max() <= 1e-9 * abs(expected).max():
                sys.exit(f"{name} {method} is wrong")
            runs[name, method, order] = job.run
    return runs


def laid_out(matrix: sp.csr_array, **options: Any) -> Any:
    return plan_layout(as_matrix(matrix), LayoutOptions(**options)).build()


def cores() -> int:
    return len(os.sched_getaffinity(0))


def of_tables(matrix: sp.csr_array, device: str) -> Figures:
    """Each side counts with its best method and its best order of X. SciPy allocates Y, so there `operator` runs."""
    is_gpu = device == "gpu"
    own, peer, title = ("cuda", "cusparse", "cuSPARSE") if is_gpu else ("cpu", MKL_PLUGIN, "MKL")
    xp = cupy() if is_gpu else np
    layouts = {name: laid_out(matrix, layout=name) for name in (("csr", "coo") if is_gpu else ("csr",))}
    operator = spio_cli.operator(matrix, own)
    if "block" in operator.choice:
        layouts["bsr"] = laid_out(matrix, layout="bsr", block=operator.choice["block"])
    if is_gpu:
        layouts = {name: uploaded(layout) for name, layout in layouts.items()}
    backend = discovery.load(own).backend
    some_rows = matrix[::101]
    if is_gpu:
        from cupyx.scipy.sparse import csr_matrix

        some_rows = csr_matrix(sp.csr_matrix(some_rows))
    for width in WIDTHS[device]:
        x = xp.random.default_rng(1).random((matrix.shape[1], width))
        if not is_gpu:
            seconds = raced(backend, {"spio": partial(operator.matmat, x), "SciPy": partial(matrix.dot, x)})
            yield f"{width} columns, over SciPy", seconds["SciPy"] / seconds["spio"]
        expected = some_rows @ x
        seconds = {}
        with suppress(RequestError):  # the peer is not installed
            for order in "CF":
                with ExitStack() as stack:
                    operands = (xp.asarray(x, order=order), xp.empty((matrix.shape[0], width), order=order), expected)
                    runs = table_runs(peer, layouts, matrix.nnz, *operands, stack)
                    seconds |= raced(backend, runs | table_runs(own, layouts, matrix.nnz, *operands, stack))
            ours, theirs = (min(time for key, time in seconds.items() if key[0] == name) for name in (own, peer))
            yield f"{width} columns, over {title}", theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=WIDTHS)
    parser.add_argument("real_matrices", type=Path, help=f"a folder with {', '.join(spmv_set.REAL)}")
    parser.add_argument("--job", choices=["operator", "spmm"], help="only one of the two")
    parser.add_argument("--values", choices=VALUES, default="random")
    parser.add_argument("--scale", type=float, default=1, help="of the number of entries")
    parser.add_argument("--no-held-out", action="store_true", help="leave out the matrices that tuning must not see")
    asked = parser.parse_args()
    os.environ.setdefault("KMP_BLOCKTIME", "1")  # MKL's threads would otherwise spin into the next turn
    names = [name for name, member in spmv_set.MEMBERS.items() if not (member.is_held_out and asked.no_held_out)]
    with multiprocessing.get_context("spawn").Pool(cores()) as pool:
        patterns = pool.map(partial(spmv_set.pattern, scale=asked.scale, folder=asked.real_matrices), names, 1)
    jobs = [job for name, job in (("operator", of_operator), ("spmm", of_tables)) if asked.job in (None, name)]
    show(dict(zip(names, patterns, strict=True)), jobs, asked.device, asked.values)


def show(patterns: dict[str, sp.csr_array], jobs: list[Callable[..., Figures]], device: str, values: str) -> None:
    results: dict[str, dict[str, float]] = {}
    for name, pattern in patterns.items():
        data = VALUES[values](np.random.default_rng(0), pattern.nnz)
        matrix = sp.csr_array((data, pattern.indices, pattern.indptr), pattern.shape)
        figures = {title: figure for job in jobs for title, figure in job(matrix, device)}
        if not results:
            heading("matrix", "entries", *figures)
        results[name] = figures
        label = f"{name} †" if spmv_set.MEMBERS[name].is_held_out else name
        line(label, f"{matrix.nnz / 1e6:.1f} M", *(f"{figure:.2f}" for figure in figures.values()))
    held_out = [figures for name, figures in results.items() if spmv_set.MEMBERS[name].is_held_out]
    for label, chosen in ((f"all {len(results)}", list(results.values())), (f"the {len(held_out)} held out", held_out)):
        if chosen:
            means = (statistics.geometric_mean(figures[title] for figures in chosen) for title in chosen[0])
            line(f"**{label}**", "", *(f"**{mean:.2f}**" for mean in means))


if __name__ == "__main__":
    main()
