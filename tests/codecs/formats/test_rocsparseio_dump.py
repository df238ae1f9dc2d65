from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.support import SHARED, manifest


@pytest.mark.parametrize("entry", manifest("golden", lambda entry: entry["file"].endswith(".txt")))
def test_dump_is_that_of_rocsparseio_convert(spio, entry):
    spio("convert", SHARED / "golden" / entry["matrix"], "-o", "out.txt")
    assert Path("out.txt").read_bytes() == entry["path"].read_bytes()


@pytest.mark.parametrize(("value", "text"), [(1 / 3, repr(1 / 3)), (2**60 + 1, str(2**60 + 1)), (2 - 0.5j, "(2,-0.5)")])
def test_dump_lists_empty_rows_and_loses_no_digit(spio, value, text):
    spio_cli.write(np.array([[0, 0], [0, value]]), "out.txt")
    assert Path("out.txt").read_text() == f"m: 2\nn: 2\nnnz: 1\nbase: 0\nline: 0\nline: 1\n col = 1, val =  {text}\n"
