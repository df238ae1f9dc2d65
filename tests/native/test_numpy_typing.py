"""Whatever asks for NumPy's type aliases after they were put off gets the real ones."""

import subprocess
import sys

import pytest

START = "from spio_cli.native.numpy_typing import put_off_aliases; put_off_aliases(); import sys, numpy as np\n"


def printed(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_numpy_works_without_its_aliases():
    script = "print(np.linalg.eigh(np.diag([3.0, 2.0])).eigenvalues, 'numpy._typing._dtype_like' in sys.modules)"
    assert printed(START + script) == "[2. 3.] False\n"


@pytest.mark.parametrize("first", ["", "del sys.modules['numpy']; put_off_aliases(); sys.modules['numpy'] = np\n"])
@pytest.mark.parametrize(
    "statement",
    [
        "from numpy.typing import NDArray as alias",
        "from numpy._typing import ArrayLike, NDArray as alias",
        "from numpy._typing._array_like import NDArray as alias",
    ],
)
def test_aliases_are_the_real_ones(first, statement):
    """`first` stands for a NumPy that does not ask for them while it is imported."""
    script = f"{statement}\nprint(alias)"
    assert printed(START + first + script) == printed(script)
