"""Run every GPU kernel and operation against the reference: `python benchmarks/gpu_check.py [--sanitize]`.

It runs tests/bench/test_gpu.py. With --sanitize it then does so under compute-sanitizer's memcheck, and runs the
kernels that use shared memory or warp shuffles under racecheck and synccheck.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "tests/bench/test_gpu.py"]
WORKERS = ["-n", str(min(os.cpu_count() or 1, 8))]


def main() -> int:
    commands = [[*PYTEST, *WORKERS]]
    if "--sanitize" in sys.argv:
        # CuPy probes the driver with calls that are meant to fail.
        sanitizer = ["compute-sanitizer", "--error-exitcode=1", "--report-api-errors=no", "--print-limit=10"]
        commands += [
            [*sanitizer, "--tool=memcheck", *PYTEST, *WORKERS],
            *(
                [*sanitizer, f"--tool={tool}", *PYTEST, *WORKERS, "-k", "own_kernels and (float32 or complex128)"]
                for tool in ("racecheck", "synccheck")
            ),
        ]
    environment = os.environ | {"SPIO_REQUIRE_GPU": "1"}
    return max(subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode for command in commands)


if __name__ == "__main__":
    sys.exit(main())
