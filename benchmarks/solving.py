"""The speed targets of `spio solve`, from a matrix in memory to x. Run it from the repository's root:

python benchmarks/solving.py cpu memory multigrid gpu defaults
python benchmarks/solving.py petsc --petsc /path/to/an/environment/with/petsc4py
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pyamg
import scipy.sparse as sp
from scipy.sparse.linalg import cg
from timing import print_heading, row

import spio_cli
from spio_cli.native.threads import usable_cores
from spio_cli.solving import run

sys.path.append(str(Path(__file__).parent.parent))
from tests.solving import systems

ROUNDS = 3
RTOL = 1e-8


def in_turns(*jobs):
    """Each job's median, after a round that warms up. A job may return a time of its own."""

    def timed(job):
        started = time.perf_counter()
        own = job()
        return own if isinstance(own, float) else time.perf_counter() - started

    rounds = [[timed(job) for job in jobs] for _ in range(ROUNDS + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def faster(job, ours, peer, target):
    row(job, f"{ours:.3f} s", f"{peer:.3f} s", peer / ours, target)


def narrow(matrix):
    return sp.csr_array((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)))


def large_systems(side, length, width):
    for name, matrix in ("Poisson", systems.poisson(side)), ("elasticity", systems.clamped_beam(length, width)[0]):
        yield f"{name}, {matrix.nnz / 1e6:.0f} million entries", narrow(matrix), systems.load(matrix)


def ours(matrix, b, preconditioner, **options):
    found = spio_cli.solve(matrix, b, method="cg", preconditioner=preconditioner, max_time=600, **options)
    assert found.solved, found
    return found.tries[0]


def theirs(solver, diagonal_matrix, matrix, b, preconditioner):
    inverse = diagonal_matrix(1 / matrix.diagonal()) if preconditioner == "jacobi" else None
    assert solver(matrix, b, rtol=RTOL, M=inverse)[1] == 0


def cpu(_arguments):
    for name, matrix, b in large_systems(100, 48, 24):
        for preconditioner in ("none", "jacobi"):
            job = (matrix, b, preconditioner)
            times = in_turns(partial(ours, *job), partial(theirs, cg, sp.diags_array, *job))
            faster(f"CG, {preconditioner}, {name}; SciPy", *times, 2.3)


def petsc(arguments):
    programs = Path(arguments.petsc, "bin")
    peer = [
        programs / "mpiexec",
        "-n",
        str(usable_cores()),
        programs / "python",
        Path(__file__).with_name("petsc_peer.py"),
    ]

    def in_petsc(path, options):
        result = json.loads(subprocess.check_output([*peer, path, *options.split()]))
        assert result["residual"] < 10 * RTOL
        return result["seconds"]

    for name, matrix, b in large_systems(100, 48, 24):
        with tempfile.TemporaryDirectory() as folder:
            spio_cli.write(matrix, path := f"{folder}/system.petsc", rhs=b)
            for preconditioner in ("none", "jacobi"):
                options = spio_cli.solve(matrix, b, method="cg", preconditioner=preconditioner).petsc_options
                times = in_turns(partial(ours, matrix, b, preconditioner), partial(in_petsc, path, options))
                faster(f"CG, {preconditioner}, {name}; PETSc", *times, 1.2)


def gpu(_arguments):
    import cupy
    from cupyx.scipy import sparse
    from cupyx.scipy.sparse import linalg

    def waited(job):
        job()
        cupy.cuda.Device().synchronize()

    for name, matrix, b in large_systems(162, 80, 39):
        on_device = sparse.csr_matrix(sp.csr_matrix(matrix)), cupy.asarray(b)
        for preconditioner in ("none", "jacobi"):
            own = partial(ours, *on_device, preconditioner, device="cuda")
            peer = partial(theirs, linalg.cg, sparse.diags, *on_device, preconditioner)
            whole, loop, other = in_turns(
                partial(waited, own), lambda own=own: own().solve_seconds, partial(waited, peer)
            )
            faster(f"CG, {preconditioner}, {name}; CuPy", whole, other, 1.8)
            faster("the same without set-up", loop, other, 2.5)


def multigrid(_arguments):
    beam, points = systems.clamped_beam(96, 32)
    for name, matrix, points in ("Poisson", systems.poisson(100), None), ("elasticity", beam, points):  # noqa: B020
        _multigrid(name, narrow(matrix), systems.load(matrix), points)


def _multigrid(name, matrix, b, points):
    from spio_cli.solving.modes import rigid_motions

    loops = {"ours": [], "theirs": []}

    def own():
        loops["ours"].append(ours(matrix, b, "amg", coordinates=points).solve_seconds)

    def peer():
        given = (matrix,) if points is None else (matrix.tobsr((3, 3)), rigid_motions(points, 3))
        hierarchy = pyamg.smoothed_aggregation_solver(*given)
        started = time.perf_counter()
        assert cg(matrix, b, rtol=RTOL, M=hierarchy.aspreconditioner())[1] == 0
        loops["theirs"].append(time.perf_counter() - started)

    faster(f"CG, multigrid, {name}, {len(b):,} unknowns; PyAMG", *in_turns(own, peer), 1)
    faster("the solve alone", *(statistics.median(times[1:]) for times in loops.values()), 1.3)


def memory(_arguments):
    """The matrix, and the peak of all that is allocated beside it. The try runs in this process, to be counted."""
    isolated, run.isolated = run.isolated, lambda function, _seconds: function()
    for name, matrix, b in large_systems(100, 48, 24):
        ours(matrix, b, "jacobi")
        size = matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
        tracemalloc.start()
        ours(matrix, b, "jacobi")
        peak = size + tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(f"memory of CG, jacobi, {name}; CSR", f"{peak / 1e6:.0f} MB", f"{size / 1e6:.0f} MB", peak / size, 3, False)
    run.isolated = isolated


def _typical_systems():
    free, points = systems.beam(80, 12)
    is_fixed = np.repeat(points[:, 0] == 0, 3)
    yield "clamped beam", *systems.clamped_beam(80, 12)
    yield "identity rows", systems.with_identity_rows(free, is_fixed), points
    yield "penalty rows", systems.with_penalty(free, is_fixed), points
    yield "Stokes", systems.stokes(115), None
    yield "convection", systems.convection(200, 30), None
    yield "Helmholtz", systems.helmholtz(200), None
    yield "complex Helmholtz", systems.helmholtz(200, 0.02), None
    yield "Neumann", systems.poisson(34, is_fixed=False), None
    yield "jumps", systems.poisson(34, jump=1e6), None


def defaults(_arguments):
    """Whole processes. Start-up is what solving a tiny system takes."""

    def solve(*words):
        return json.loads(subprocess.check_output([sys.executable, "-m", "spio_cli", "solve", *words, "--json"]))

    for name, matrix, points in _typical_systems():
        with tempfile.TemporaryDirectory() as folder:
            b = systems.load(matrix) * (matrix.diagonal() != 1)
            spio_cli.write(matrix, path := f"{folder}/system.rsio", rhs=b - b.mean() if name == "Neumann" else b)
            words = [path]
            if points is not None:
                np.save(f"{folder}/nodes.npy", points)
                words += ["--coordinates", f"{folder}/nodes.npy"]
            report = solve(*words, "--compare", "--max-time", "5")
            best = report["tries"][report["best"]]
            whole, start = in_turns(partial(solve, *words), partial(solve, "examples/heat.mtx"))
            least = start + best["setup_seconds"] + best["solve_seconds"]
            job = f"no options, {name}; start-up and {best['method']} + {best['preconditioner']}"
            row(job, f"{whole:.2f} s", f"{least:.2f} s", whole / least, 3, at_least=False)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cpu, petsc, gpu, multigrid, memory, defaults)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--petsc", help="an environment with petsc4py and mpiexec")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    ROUNDS = arguments.rounds
    print_heading()
    for name in arguments.parts:
        parts[name](arguments)
