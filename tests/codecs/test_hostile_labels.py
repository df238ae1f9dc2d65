"""Whatever labels spio writes, it reads back with no option. What it cannot, it refuses to write."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.text.label_text import label_lines
from spio_cli.core import limits
from tests.support import read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder

# Marks of other formats, words of headers, numbers in disguise, and whatever splits or ends a cell.
WORDS = [
    *(
        '"',
        '""',
        "'",
        ",",
        ";",
        "|",
        "\t",
        " ",
        "\n",
        "\r",
        "#",
        "%",
        "{",
        "}",
        "\\",
        ":",
        "\x1a",
        "\ufeff",
        "\xa0",
        "\u2028",
    ),
    *("*vertices 3", "p sp 2 2", "1 2:3", "qid:1", "Mat Object: 1 MPI process", "# name: a", "%%MatrixMarket", "sep=,"),
    *("BZh91AY&SY", "GINKGO", "PAR1", "ustar", "<html>", "{'weight': 2}", "graph [", "digraph {", "#REF!", "#N/A"),
    *(
        "source",
        "target",
        "row",
        "col",
        "i",
        "j",
        "value",
        "type",
        "NA",
        "nan",
        "inf",
        "0",
        "1",
        "2.5",
        "1e3",
        "-",
        "é",
        "a",
    ),
]
LABEL = st.one_of(st.sampled_from(WORDS), st.lists(st.sampled_from(WORDS), max_size=3).map("".join))
LABELS = st.lists(LABEL, min_size=2, max_size=6, unique=True)
OUTPUTS = ["a.csv", "a.tsv", "a.edges", "a.parquet", "t.csv table", "t.tsv table", "a.h5ad", "a.h5 10x-h5", "a.dir 10x"]


def labelled_matrix(labels):
    Path("labels").write_bytes(label_lines([labels]))
    values = np.arange(1.0, len(labels) ** 2 + 1).reshape(len(labels), -1)
    return values, save_mtx("in.mtx", values), {"row_labels": "labels", "col_labels": "labels"}


@settings(suppress_health_check=list(HealthCheck), max_examples=25)
@given(LABELS)
@example(['"', ","])
@example(["*vertices 3", "a"])
@example(["x" * limits.CELL_BYTES, "é" * (limits.CELL_BYTES // 2)])
@example(["x" * limits.LABEL_BYTES, "a"])
@pytest.mark.filterwarnings("ignore::spio_cli.SpioWarning")
@pytest.mark.parametrize("output", OUTPUTS)
def test_labels_come_back_or_are_refused(output, labels):
    values, source, options = labelled_matrix(labels)
    assert read_quietly(source, **options).row_labels == labels
    name, _, codec = output.partition(" ")
    is_graph = name.endswith(("a.csv", "a.tsv", ".edges", ".parquet"))
    has_breaks = any(letter in "".join(labels) for letter in "\r\n")
    if is_graph and (has_breaks or "" in labels):  # these cannot name nodes, so the edges get numbers
        return
    try:
        spio_cli.convert(source, name, to_codec=codec or None, **options)
    except spio_cli.SpioError as error:
        assert has_breaks or max(map(len, labels)) > limits.CELL_BYTES, error
        return
    found = read_quietly(name)
    assert (list(found.row_labels), list(found.col_labels)) == (labels, labels)
    np.testing.assert_array_equal(found.to_scipy().toarray(), values)
