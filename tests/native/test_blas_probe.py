"""Compiling a kernel does not load SciPy's BLAS, and the caller's own numba code can still use it."""

import os
import subprocess
import sys

SCRIPT = """
import sys
import numba, numpy as np, spio_cli

spio_cli.read(sys.argv[1], layout="csr")
print("spio_cli.native.compiler" in sys.modules, "scipy.linalg" in sys.modules)
convolve = numba.njit(lambda a, b: np.convolve(a, b))
print(convolve(np.array([1.0, 2.0]), np.array([3.0, 4.0])), "scipy.linalg" in sys.modules)
"""


def test_the_blas_is_loaded_only_for_code_that_calls_it(tmp_path):
    source = tmp_path / "a.mtx"
    source.write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2.5\n")
    command = [sys.executable, "-c", SCRIPT, source]
    environment = os.environ | {"SPIO_CACHE_DIR": str(tmp_path / "cache")}
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    assert result.stdout.splitlines() == ["True False", "[ 3. 10.  8.] True"]
