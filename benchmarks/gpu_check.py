"""Run every GPU kernel and operation against the reference: `python benchmarks/gpu_check.py [--sanitize]`.

It runs tests/bench/test_gpu.py. With --sanitize it then does so under compute-sanitizer's memcheck, and runs spio's
own kernels, in the narrowest and the widest value type, under racecheck and synccheck.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "-p", "no:benchmark"]
# CuPy probes the driver with calls that are meant to fail.
SANITIZER = ["compute-sanitizer", "--error-exitcode=1", "--report-api-errors=no", "--print-limit=10"]


def run(title: str, prefix: list[str], *selection: str) -> bool:
    print(f"== {title}", flush=True)
    workers = ["-n", str(min(os.cpu_count() or 1, 12))]
    command = [*prefix, *PYTEST, *workers, "tests/bench/test_gpu.py", *selection]
    return not subprocess.run(command, cwd=ROOT, env=os.environ | {"SPIO_REQUIRE_GPU": "1"}, check=False).returncode


def main() -> int:
    passed = [run("results", [])]
    if "--sanitize" in sys.argv:
        passed.append(run("memcheck", [*SANITIZER, "--tool=memcheck"]))
        own = ("-k", "own_kernels and (float32 or complex128)")
        passed += [run(tool, [*SANITIZER, f"--tool={tool}"], *own) for tool in ("racecheck", "synccheck")]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
