from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli.codecs.text.lines import chunks
from tests.codecs.support import dense, saved

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def test_hypre_adds_what_a_rank_has_for_another_and_needs_every_part(spio):
    saved("A.00000", "0 0 0 0\n0 0 1\n1 1 10\n1 1 20\n")
    saved("A.00001", "1 0 1 0\n")
    saved("A.00002", "1 1 1 1\n1 1 5\n1 1 2\n")
    np.testing.assert_array_equal(dense("A.00001"), [[1, 0], [0, 32]])
    assert len(spio("info", ".", "--json").records) == 1
    Path("A.00001").unlink()
    assert "A.00001 is missing" in spio("info", "A.00000", code=3).err


def test_hypre_replaces_repeats_beyond_memory(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 4096)
    lines = [f"{row} {col} {value}\n" for row in range(300) for value in (9, row) for col in range(40)]
    saved("A.00000", "0 299 0 39\n" + "".join(lines))
    spio_cli.convert("A.00000", "out.npz", memory_limit="200K")
    np.testing.assert_array_equal(sp.load_npz("out.npz").toarray(), np.repeat(np.arange(300)[:, None], 40, axis=1))


@pytest.mark.parametrize(("parts", "said"), [(1, "read from 1 part"), (2, "read from 2 parts")])
def test_summary_counts_the_parts_read(spio, parts, said):
    spio_cli.write(np.eye(4), "A", to_codec="hypre", layout="coo", parts=parts)
    result = spio("convert", "A.00000", "a.mtx")
    assert said in result.out + result.err
