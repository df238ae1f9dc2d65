"""Readers that judge each chunk of a file on its own, and must still get the whole right."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.text.lines import chunks, words
from spio_cli.codecs.text.lines.word_kinds import PADDING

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


# The lines above the entries, and an entry's line.
COORDINATE_FORMATS = {
    "a.mtx": ("%%MatrixMarket matrix coordinate real general\n%%AMGX 1 1\n12 12 {count}\n", "{row} {col} {value}"),
    "a.txt": ("# name: A\n# type: sparse matrix\n# nnz: {count}\n# rows: 12\n# columns: 12\n", "{row} {col} {value}"),
    "a.net": ("*Vertices 12\n*Arcs\n", "{row} {col} {value}"),
    "a.gr": ("p sp 12 {count}\n", "a {row} {col} {value}"),
}


def coordinate_lines(name, listed):
    head, line = COORDINATE_FORMATS[name]
    lines = [line.format(row=row + 1, col=col + 1, value=value) for (row, col), value in listed.items()]
    return head.format(count=len(lines)).splitlines() + lines


@pytest.mark.parametrize("name", COORDINATE_FORMATS)
@given(st.dictionaries(positions, st.sampled_from(["3", "-7", "12", "+4", "  5", "0.5", "-2e-3", "1D2"]), min_size=1))
def test_plain_chunks_and_odd_ones_make_one_matrix(name, listed):
    expected = np.zeros((SIDE, SIDE))
    for position, value in listed.items():
        expected[position] = float(value.replace("D", "e"))
    Path(name).write_text("\n".join([*coordinate_lines(name, listed), ""]))
    assert np.array_equal(spio_cli.read(name).to_scipy().toarray(), expected)


@pytest.mark.parametrize("name", COORDINATE_FORMATS)
def test_plain_chunks_are_not_split_into_words_and_keep_their_line_numbers(name, monkeypatch):
    lines = coordinate_lines(name, {(row, col): "9" for row in range(SIDE) for col in range(3)})
    Path(name).write_text("\n".join([*lines[:-1], f"{lines[-1]}?", ""]))
    with pytest.raises(spio_cli.InputError) as refusal:
        spio_cli.read(name)
    assert refusal.value.place.line == len(lines)
    Path(name).write_text("\n".join([*lines, ""]))
    monkeypatch.setattr(words, "Lines", type("Lines", (), {}))
    assert spio_cli.read(name).nnz == 3 * SIDE


@pytest.mark.parametrize("name", ["a.txt", "a.gr"])
def test_an_entry_too_many_in_a_plain_chunk_has_its_line(name):
    lines = coordinate_lines(name, {(row, col): "9" for row in range(SIDE) for col in range(3)})
    Path(name).write_text("\n".join([*lines, ""]).replace(str(3 * SIDE), str(3 * SIDE - 2), 1))
    with pytest.raises(spio_cli.InputError, match="more than") as refusal:
        spio_cli.read(name)
    assert refusal.value.place.line == len(lines) - 1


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
    lines = words.Lines(chunk, words.Syntax(gaps=b",:", comments=b"#%"))
    expected = [re.findall(r"[ab1]+", re.split("[#%]", text)[0]) for text in texts]
    assert lines.lengths.tolist() == [len(own) for own in expected]
    assert lines.has_comment.tolist() == ["#" in text or "%" in text for text in texts]
    found = lines.texts(words.EVERY_WORD)
    assert found == [word for own in expected for word in own]
