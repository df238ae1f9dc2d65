import subprocess
import sys

from tests.support import ROOT

OUT_OF_BOUNDS = """
import numpy as np
from spio_cli.matrix.sorting.row_sort import kernels
from tests.fuzz import guard_kernels
guard_kernels()
kernels.count_rows(
    rows=np.int32([3]), cols=np.int32([0]), first=0, last=1, origin=0, shift=0, mirrors=0, counts=np.zeros(3, np.int64)
)
"""


def test_guard_pages_catch_a_kernel_that_writes_one_element_too_far():
    assert subprocess.run([sys.executable, "-c", OUT_OF_BOUNDS], cwd=ROOT).returncode < 0


def test_mutated_files_give_a_valid_matrix_or_a_clear_error():
    result = subprocess.run([sys.executable, "-m", "tests.fuzz", "25"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
