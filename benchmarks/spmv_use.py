"""What a user of a GPU waits for: conjugate gradients through `spio_cli.operator`, and `spio bench --tune`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))  # a checkout need not be installed

import cupy
import scipy.sparse as sp
import spmv_matrices as make
from cupyx.scipy.sparse import csr_matrix, linalg

import spio_cli

ROOT = Path(__file__).parent.parent
POISSON_SIDE = 193  # 50 million entries
ITERATIONS = 200
ROUNDS = 5
MESH_POINTS = 2.5e6  # 20 million entries


def solved(matrix: object, right_side: cupy.ndarray) -> tuple[cupy.ndarray, float]:
    cupy.cuda.Device().synchronize()
    started = time.perf_counter()
    solution, iterations = linalg.cg(matrix, right_side, rtol=1e-300, maxiter=ITERATIONS)
    cupy.cuda.Device().synchronize()
    if iterations != ITERATIONS:
        sys.exit(f"cg stopped early, with {iterations}")
    return solution, time.perf_counter() - started


def conjugate_gradients() -> None:
    poisson = -make.star(POISSON_SIDE, 3)
    poisson.setdiag(6)
    own_csr = csr_matrix(sp.csr_matrix(poisson))
    set_ups = []
    for _ in range(2):
        started = time.perf_counter()
        operator = spio_cli.operator(own_csr, device="cuda")
        set_ups.append(1e3 * (time.perf_counter() - started))
    right_side = cupy.random.default_rng(0).random(poisson.shape[0])
    own_times = []
    our_times = []
    for _ in range(ROUNDS):
        expected, seconds = solved(own_csr, right_side)
        own_times.append(seconds)
        found, seconds = solved(operator, right_side)
        our_times.append(seconds)
        cupy.testing.assert_allclose(found, expected, rtol=1e-6)
    own = statistics.median(own_times)
    ours = statistics.median(our_times)
    print(f"cg on {poisson.nnz:,} entries: CuPy's CSR {own:.3f} s, {operator!r} {ours:.3f} s, {own / ours:.2f}×")
    print("making the operator: {:.0f} ms the first time in this process, and then {:.0f} ms".format(*set_ups))


def tuning() -> None:
    mesh = make.with_random_values(make.mesh(MESH_POINTS, 7))
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/mesh.rsio"
        spio_cli.write(mesh, path)
        command = [sys.executable, "-m", "spio_cli", "bench", path, "--tune", "--backend", "cuda"]
        for run in ("first run", "second run", "third run"):  # the first may compile kernels
            started = time.perf_counter()
            subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
            print(f"--tune on {mesh.nnz:,} entries, {run}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    conjugate_gradients()
    tuning()
