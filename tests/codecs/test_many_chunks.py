"""Readers that judge each chunk of a file on its own, and must still get the whole right."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.text import chunks, words
from spio_cli.codecs.text.form import PADDING

pytestmark = [pytest.mark.usefixtures("spio"), pytest.mark.filterwarnings("ignore::spio_cli.SpioWarning")]
SIDE = 12
positions = st.tuples(st.integers(0, SIDE - 1), st.integers(0, SIDE - 1))
pairs = st.tuples(st.integers(-3, 40), st.integers(1, 6))


@pytest.fixture(autouse=True)
def a_few_lines_a_chunk(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 48)


@given(st.lists(positions, min_size=1, max_size=40), st.booleans())
def test_the_last_value_at_a_position_of_hypre_wins(listed, is_by_rows):
    if is_by_rows:
        listed.sort(key=lambda position: position[0])
    expected = np.zeros((SIDE, SIDE))
    lines = [f"0 {SIDE - 1} 0 {SIDE - 1}\n"]
    for value, (row, col) in enumerate(listed, 1):
        expected[row, col] = value
        lines.append(f"{row} {col} {value:e}\n")
    Path("A.00000").write_text("".join(lines))
    assert np.array_equal(spio_cli.read("A.00000").to_scipy().toarray(), expected)


@given(st.lists(st.tuples(pairs, pairs), max_size=40, unique=True))
def test_the_pairs_of_abaqus_are_numbered_in_ascending_order(listed):
    listed = [((50, 1), (51, 1)), ((51, 1), (50, 1)), *listed]  # both triangles, so nothing is mirrored
    known = sorted({pair for entry in listed for pair in entry})
    expected = np.zeros((len(known), len(known)))
    lines = []
    for value, (row, col) in enumerate(listed, 1):
        expected[known.index(row), known.index(col)] = value
        lines.append(f"{row[0]},{row[1]}, {col[0]},{col[1]}, {value:e}\n")
    Path("job_STIF1.mtx").write_text("".join(lines))
    matrix = spio_cli.read("job_STIF1.mtx")
    assert np.array_equal(matrix.to_scipy().toarray(), expected)
    assert matrix.row_labels == [f"{node}:{dof}" for node, dof in known]


@given(st.lists(st.text("ab1 \t,:#%", max_size=70), min_size=1, max_size=6))
def test_lines_are_split_into_the_words_that_a_regular_expression_finds(texts):
    data = "".join(f"{text}\n" for text in texts).encode()
    chunk = chunks.Chunk(bytearray(b"x" * PADDING + data + b"x\n#" * PADDING), PADDING, PADDING + len(data), True)
    lines = words.Lines(chunk, words.Syntax(gaps=b",:", comments=b"#%"), words._Room())
    expected = [re.findall(r"[ab1]+", re.split("[#%]", text)[0]) for text in texts]
    assert lines.lengths.tolist() == [len(own) for own in expected]
    assert lines.has_comment.tolist() == ["#" in text or "%" in text for text in texts]
    found = [re.match(rb"[ab1]+", chunk.text[start : chunk.end])[0].decode() for start in lines.starts]
    assert found == [word for own in expected for word in own]
