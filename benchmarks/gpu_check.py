"""Run every GPU kernel and operation against the reference: `python benchmarks/gpu_check.py [--sanitize]`.

It runs tests/bench/test_gpu.py. With --sanitize it then does so under compute-sanitizer's memcheck, and runs spio's
own kernels, in the narrowest and the widest value type, under racecheck and synccheck.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parent.parent
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "-p", "no:benchmark"]
# CuPy probes the driver with calls that are meant to fail.
SANITIZER = ["compute-sanitizer", "--error-exitcode=1", "--report-api-errors=no", "--print-limit=10"]


OWN = "not test_cusparse and not verify"
EXTREME_TYPES = "own_kernels and (float32 or complex128)"
# The sanitizer's options, the tests, and the processes that share them. CuPy's own scan draws racecheck's warnings.
SANITIZED = (
    (["--tool=memcheck"], OWN, 7),
    (["--tool=memcheck"], f"not ({OWN})", 6),
    (["--tool=racecheck", "--kernel-name-exclude", "kns=cupy_"], EXTREME_TYPES, 3),
    (["--tool=synccheck"], EXTREME_TYPES, 3),
)


def run(prefix: list[str], selection: str, workers: int) -> bool:
    command = [*prefix, *PYTEST, "-n", str(workers), "-k", selection, "tests/bench/test_gpu.py"]
    environment = os.environ | {"SPIO_REQUIRE_GPU": "1"}
    result = subprocess.run(command, cwd=ROOT, env=environment, check=False, capture_output=True, text=True)
    print(
        f"== {' '.join(prefix[len(SANITIZER) :]) or 'results'} {selection}\n{result.stdout}{result.stderr}", flush=True
    )
    return not result.returncode


def main() -> int:
    passed = [run([], "", min(os.cpu_count() or 1, 16))]
    if "--sanitize" in sys.argv:
        with ThreadPoolExecutor(len(SANITIZED)) as pool:
            passed += pool.map(lambda each: run([*SANITIZER, *each[0]], *each[1:]), SANITIZED)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
