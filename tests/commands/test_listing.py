"""`spio info` on a folder: --where, --fields, --sort and the forms of the table."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import pytest

import spio_cli
from spio_cli.analysis.fields import COST_NAMES, FIELDS
from tests.support import random_matrix, save_mtx

MATRICES = {
    "small": random_matrix(5, 5, 0.5),
    "large": random_matrix(40, 40, 0.5),
    "whole": random_matrix(30, 20, 0.5, "int64"),
}


@pytest.fixture(autouse=True)
def folder(spio):
    os.mkdir("set")
    for name, matrix in MATRICES.items():
        save_mtx(f"set/{name}.mtx", matrix)


def names(spio, *options):
    return [Path(line).stem for line in spio("info", "set", "--names", "--jobs", "1", *options).out.splitlines()]


def test_conditions_all_have_to_hold(spio):
    assert names(spio, "--where", "nnz>100") == ["large", "whole"]
    assert names(spio, "--where", "nnz>1e2", "--where", "dtype=float64") == ["large"]
    assert names(spio, "--where", "name~ALL") == ["small"]


def test_sorting_puts_unknown_values_last(spio):
    assert names(spio, "--sort", "nnz") == ["small", "whole", "large"]
    assert names(spio, "--sort", "dtype,-rows") == ["large", "small", "whole"]
    assert names(spio, "--sort", "-pattern_symmetry")[-1] == "whole"


def test_a_file_that_a_condition_cannot_judge_is_counted(spio):
    result = spio("info", "set", "--header", "--where", "row_max>0", "--names")
    assert (result.out, result.err) == ("", "note: --where left out 3 files with no value for row_max\n")


def test_fields_are_those_of_dense_numpy(spio):
    asked = ["info", "set", "--fields", "name,rows,nnz,row_mean,row_cv,bandwidth,csr_bytes"]
    for record in spio(*asked, "--json").records:
        dense = MATRICES[record["name"]].toarray()
        lengths = np.count_nonzero(dense, axis=1)
        rows, cols = np.nonzero(dense)
        assert record == {
            "name": record["name"],
            "rows": len(dense),
            "nnz": len(rows),
            "row_mean": pytest.approx(lengths.mean()),
            "row_cv": pytest.approx(lengths.std() / lengths.mean()),
            "bandwidth": abs(rows - cols).max(),
            "csr_bytes": 4 * (len(dense) + 1) + 12 * len(rows),
        }
    rows = list(csv.DictReader(io.StringIO(spio(*asked, "--csv").out)))
    assert [(row["name"], row["rows"]) for row in rows] == [("large", "40"), ("small", "5"), ("whole", "30")]


def test_every_field_is_listed_and_has_a_value_of_its_kind(spio):
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n% kind: toy\n2 2 2\n1 1 1\n2 2 2\n")
    listed = spio("info", "--fields", "help").out
    record = spio("info", "a.mtx", "--solver", "--json", "--fields", ",".join(FIELDS)).record
    for name, field in FIELDS.items():
        assert name in listed
        assert type(record[name]) is field.kind, name
    assert tuple(cost.name for cost in spio_cli.info("a.mtx").costs) == COST_NAMES


def test_tables_for_documents_keep_a_name_as_text(spio):
    os.rename("set/small.mtx", "set/a|b_%.mtx")
    asked = ["info", "set", "--where", "rows=5", "--fields", "name,rows", "--table"]
    assert spio(*asked, "markdown").out.splitlines()[2].split() == ["|", r"a\|b\_%", "|", "5", "|"]
    assert r"a\textbar{}b\_\% &    5 \\" in spio(*asked, "latex").out


def test_default_table_fits_100_columns(spio):
    os.rename("set/small.mtx", f"set/{'long' * 40}-end.mtx")
    lines = spio("info", "set").out.splitlines()
    assert len(lines) == 4
    assert max(map(len, lines)) <= 100
    assert "long-end.mtx" in lines[2]


def test_names_are_the_paths_own_bytes(spio):
    os.rename("set/small.mtx", os.fsdecode(b"set/caf\xe9 1.mtx"))
    assert spio("info", "set", "--names", "--where", "rows=5").raw == b"set/caf\xe9 1.mtx\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--where", "__import__('os')"], "KEY OP VALUE"),
        (["--fields", "row_men"], "did you mean row_mean"),
        (["--sort", "size"], "unknown field"),
        (["--where", "condition>1"], "--solver"),
        (["--names", "--csv"], "do not go together"),
    ],
)
def test_a_wrong_query_is_refused(spio, options, cause):
    assert cause in spio("info", "set", *options, code=2).err
