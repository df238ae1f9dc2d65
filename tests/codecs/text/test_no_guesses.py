"""A bare table is read right or refused, and each hint of a refusal is a promise."""

import re
import shlex
from collections import Counter

import numpy as np
import pytest

import spio_cli
from tests.codecs.support import saved
from tests.support import read_quietly

pytestmark = pytest.mark.usefixtures("spio")

FORMS = ("triplets", "pairs", "headed", "pandas", "indexed", "counted", "timed", "printed", "dense", "labelled", "ids")


def bare_file(random):
    """(its form, its text, its matrix). Its last corner has an entry, since no list could show the shape otherwise."""
    form = random.choice(FORMS)
    rows = int(random.integers(3, 40))
    cols = rows if form == "pairs" or random.random() < 0.5 else int(random.integers(3, 40))
    is_whole = random.random() < 0.5
    matrix = (random.random((rows, cols)) < random.uniform(0.1, 0.6)) * random.integers(1, 99, (rows, cols))
    matrix[-1, -1] = 7
    matrix = (matrix != 0) * 1 if form == "pairs" else matrix if is_whole else matrix / 8
    base = int(random.integers(2))
    entries = [(i + base, j + base, matrix[i, j]) for i, j in np.argwhere(matrix)]
    if random.random() < 0.5:
        entries = [entries[k] for k in random.permutation(len(entries))]
    lines = {
        "triplets": entries,
        "pairs": [entry[:2] for entry in entries],
        "headed": [("row", "col", "value"), *entries],
        "pandas": [(0, 1, 2), *entries],
        "indexed": [(k, *entry) for k, entry in enumerate(entries)],
        "counted": [(rows, cols, len(entries)), *entries],
        "timed": [(*entry, 1_700_000_000 + k) for k, entry in enumerate(entries)],
        "printed": [(f"({i},{j}) {value}",) for i, j, value in entries],
        "dense": matrix,
        "labelled": [("", *(f"c{j}" for j in range(cols))), *((f"r{i}", *row) for i, row in enumerate(matrix))],
        "ids": [("id", *(f"c{j}" for j in range(cols))), *((100 + 7 * i, *row) for i, row in enumerate(matrix))],
    }[form]
    separator = random.choice([",", "\t"] if form in ("pandas", "labelled") else [",", "\t", " "])
    return form, "".join(separator.join(map(str, line)) + "\n" for line in lines), matrix


def hints_in(said):
    return [
        (shlex.split(words), (int(rows), int(cols)))
        for words, rows, cols in re.findall(r"hint: (.*) gives (\d+) × (\d+)", said)
    ]


def test_random_matrix_in_a_bare_form_is_read_right_or_refused(record_property):
    random = np.random.default_rng(0)
    outcomes = Counter()
    for _ in range(400):
        form, text, matrix = bare_file(random)
        try:
            found = read_quietly(saved("in.txt", text)).to_scipy().toarray()
        except spio_cli.InputError:
            found = None
        assert found is None or np.array_equal(found, matrix), f"{form}:\n{text[:300]}"
        if np.count_nonzero(matrix) >= 100:
            outcomes[str(form), "refused" if found is None else "read"] += 1
    record_property("outcomes", sorted(outcomes.items()))
    assert not outcomes["labelled", "refused"] and all(
        outcomes[form, "read"] for form in ("pairs", "triplets", "dense")
    )


def test_each_hint_gives_the_shape_it_promises_and_one_gives_the_matrix(spio):
    random = np.random.default_rng(1)
    followed = 0
    for _ in range(60):
        form, text, matrix = bare_file(random)
        result = spio("convert", saved("in.txt", text), "-o", "out.npz", code=None)
        readings = []
        for words, shape in hints_in(result.err):
            spio("convert", "in.txt", "-o", "out.npz", *words)
            readings.append(read_quietly("out.npz").to_scipy().toarray())
            assert readings[-1].shape == shape
        assert not result.code or any(np.array_equal(each, matrix) for each in readings), f"{form}: {result.err}"
        followed += len(readings)
    assert followed > 60


# Each has the value 1 at (0, 0), and an odd word at (1, 1).
FORMATS = {
    "a.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 {}\n",
    "amgx.mtx": "%%MatrixMarket matrix coordinate real general\n%%AMGX\n2 2 2\n1 1 1\n2 2 {}\n",
    "a.edges": "# row col value\n0 0 1\n1 1 {}\n",
    "named.csv": "source,target,weight\na,a,1\nb,b,{}\n",
    "table.csv": ",a,b\nx,1,0\ny,0,{}\n",
    "a.svm": "1 1:1\n1 2:{}\n",
    "a.gr": "p sp 2 2\na 1 1 1\na 2 2 {}\n",
    "a.net": "*Vertices 2\n*Arcs\n1 1 1\n2 2 {}\n",
    "octave.txt": "# name: A\n# type: sparse matrix\n# nnz: 2\n# rows: 2\n# columns: 2\n1 1 1\n2 2 {}\n",
    "petsc.m": "% Size = 2 2\n% Nonzeros = 2\nzzz = [\n1 1 1\n2 2 {}\n];\n",
    "a.00000": "0 1 0 1\n0 0 1\n1 1 {}\n",
    "stream.txt": "2 2\n0 1 2\n0 1\n1 {}\n",
    "a.mps": "ROWS\n L r\n L s\nCOLUMNS\n x r 1\n y s {}\nENDATA\n",
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("word", "value", "rules"),
    [
        ("+.5E1", 5, set()),
        ("2.5D-1", 0.25, {"number_spelling"}),
        ("1.5-100", 1.5e-100, {"bare_exponent"}),
        ("0x1.8p1", 3, {"number_spelling"}),
        ("\u22122.5", -2.5, set()),
        ("1e999", None, None),
        ("1.5.2", None, None),
        ("1_0", None, None),
    ],
)
def test_an_odd_number_has_one_value_and_one_finding_in_every_format(spio, name, word, value, rules):
    saved(name, FORMATS[name].format(word))
    if value is None:
        spio("convert", name, "out.npz", code=3)
        return
    assert read_quietly(name).to_scipy().toarray().tolist() == [[1, 0], [0, value]]
    assert {finding.rule for finding in spio_cli.verify(name).findings} == rules


def test_last_number_that_is_shorter_than_all_others_and_unended_is_cut(spio):
    text = "0 0 1.25\n0 1 2.50\n1 0 3.75\n1 1 4.2"
    assert "cut short" in spio("info", saved("a.txt", text), code=3).err
    assert read_quietly(saved("a.txt", text + "5")).nnz == read_quietly(saved("b.txt", text + "\n")).nnz == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("   (1,1)      2.0000 + 1.0000i\n   (2,1)      3.0000 - 1.0000i\n", "rounded the complex values"),
        ("   1.0e+03 *\n\n   (1,1)      2.0000\n   (2,2)      0.0030\n", "common factor"),
        ("  (1, 1) -> 2\n  (1, 4) -> 9.54\n", "Octave has rounded"),
        ("  (0, 0)\t2.0\n  (0, 3)\t9.5\n  :\t:\n  (3, 1)\t1.5\n  (3, 3)\t2.5\n", "leaves out a part"),
    ],
)
def test_display_that_is_no_longer_the_matrix_is_refused(spio, text, cause):
    assert cause in spio("convert", saved("in.txt", text), "a.npz", code=3).err


@pytest.mark.parametrize(
    ("text", "matrix"),
    [
        ("A = 2×3 sparse double matrix (2 nonzeros)\n   (1,1)   2\n   (2,2)   4.5\n", [[2, 0, 0], [0, 4.5, 0]]),
        (
            '2 x 3 sparse Matrix of class "dgCMatrix", with 2 entries\n i j x\n1 1 1 2\n2 2 2 4\n',
            [[2, 0, 0], [0, 4, 0]],
        ),
        ("  (0, 0)\tTrue\n  (1, 1)\tTrue\n", [[1, 0], [0, 1]]),
        ("   row  col  value\n0    0    1    2.5\n1    1    0    4.0\n", [[0, 2.5], [4, 0]]),
    ],
    ids=["MATLAB", "R", "SciPy", "pandas"],
)
def test_printed_entries_are_read(text, matrix):
    assert read_quietly(saved("in.txt", text)).to_scipy().toarray().tolist() == matrix


def test_full_first_column_is_not_taken_for_an_index():
    matrix = np.random.default_rng(0).integers(1, 9, (300, 300))
    lines = "".join(f"{row} {col} {matrix[row, col]}\n" for col in range(300) for row in range(300))
    assert np.array_equal(read_quietly(saved("in.txt", lines)).to_scipy().toarray(), matrix)


@pytest.mark.parametrize(
    ("text", "words", "promise"),
    [
        (
            "uid,song,rating\n1,7,5\n2,7,3\n2,2,4\n3,1,1\n",
            ["--input-dialect", "named"],
            "--input-shape fit gives 3 × 3",
        ),
        ("source,target\n01,1\n1,0\n", [], "--input-dialect named gives 3 × 3"),
        ("score,source,target\n0.5,0,1\n1.5,1,0\n", [], "--input-columns value,row,col gives 2 × 2"),
    ],
    ids=["users and items", "postcodes", "values first"],
)
def test_list_that_could_lose_ids_or_values_is_asked_about(spio, text, words, promise):
    assert promise in spio("convert", saved("in.csv", text), "a.npz", *words, code=3).err


@pytest.mark.parametrize("text", ["3 3\n0 1 2 3\n0 1 2\n-0 1e17 2\n", "3 3\n0 1 2 3\n0 1 2\n-0.0\n1e17\n2\n"])
def test_stream_of_whole_values_keeps_the_sign_of_zero(text):
    values = read_quietly(saved("in.txt", text)).to_scipy().data
    assert values.tobytes() == np.array([-0.0, 1e17, 2]).tobytes()
