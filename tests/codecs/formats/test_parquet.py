import re
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse as sp

import spio_cli
from tests.codecs.support import edges_of, save_csv
from tests.support import assert_same, entries_of, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")


def test_parquet_agrees_with_pandas(spio):
    coo = random_matrix(9, 12).tocoo()
    spio_cli.write(coo, "a.parquet")
    frame = pd.read_parquet("a.parquet")
    assert_same(sp.coo_array((frame.weight, (frame.source, frame.target)), shape=coo.shape), coo)
    pd.DataFrame({"w": [0.5, 2], "dst": [1, 2], "src": [2, 1]}, index=[7, 3]).to_parquet("b.parquet")
    assert "--input-base 1" in spio("info", "b.parquet", code=3).err
    assert entries_of("b.parquet", input_base=1) == [(0, 1, 2), (1, 0, 0.5)]
    pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}).to_parquet("c.parquet")
    assert "source[1]: a cell is null" in spio("info", "c.parquet", code=3).err


def test_parquet_without_pyarrow_names_the_extra(spio, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "[parquet]" in spio("convert", save_csv("a,b\n"), "a.parquet", code=4).err


def test_long_integer_in_a_complex_parquet_column_is_not_rounded_in_silence(spio):
    pd.DataFrame({"row": [0], "col": [0], "real": [2**53 + 1], "imag": [0.5]}).to_parquet("a.parquet")
    assert "is rounded" in spio("convert", "a.parquet", "a.npz").err


def test_folder_of_parts_is_one_table_and_one_input_of_a_walk(spio, tmp_path):
    (tmp_path / "tree" / "edges").mkdir(parents=True)
    for number, row in enumerate([0, 2]):
        pd.DataFrame({"row": [row], "col": [1], "value": [row + 0.5]}).to_parquet(f"tree/edges/part-{number}.parquet")
    assert entries_of("tree/edges") == [(0, 1, 0.5), (2, 1, 2.5)]
    assert entries_of("tree/edges/part-0.parquet") == [(0, 1, 0.5)]
    spio("convert", "tree", "--out-dir", "out", "--to", "mtx")
    assert entries_of("out/edges.mtx") == entries_of("tree/edges")


@pytest.mark.parametrize("keys", [["row"], ["row", "col"], ["value"], ["date"]])
def test_partitions_give_their_columns_back(spio, keys):
    entries = [(0, 0, 0.5), (0, 2, 1.5), (2, 1, 2.0), (10, 1, 1.5)]
    frame = pd.DataFrame(entries, columns=["row", "col", "value"]).assign(date=list("abab"))
    frame[list(dict.fromkeys(["row", "col", "value", *keys]))].to_parquet("table", partition_cols=keys)
    assert entries_of("table") == entries


def test_partition_of_names_is_unescaped_and_a_null_one_is_refused(spio):
    pd.DataFrame({"source": ["a/b", "007"], "target": ["x", "y"]}).to_parquet("a", partition_cols=["source"])
    assert set(edges_of("a")) == {("a/b", "x"), ("007", "y")}
    pd.DataFrame({"source": ["a", None], "target": ["x", "y"]}).to_parquet("b", partition_cols=["source"])
    assert "a cell is null" in spio("info", "b", code=3).err


@pytest.mark.parametrize("width", [2, 3, 6])
@pytest.mark.parametrize("is_index", [True, False])
def test_dense_table_is_offered_and_read(spio, width, is_index):
    counts = abs(random_matrix(4, width, 0.7, "int64")).toarray()
    frame = pd.DataFrame(counts, pd.Index(list("abcd"), name="gene"), [f"s{k}" for k in range(width)])
    (frame if is_index else frame.reset_index()).to_parquet("a.parquet")
    assert f"--input-label-columns 1 gives 4 × {width}" in spio("info", "a.parquet", code=3).err
    found = read_quietly("a.parquet", input_label_columns=1)
    assert_same(found, counts)
    assert (list(found.row_labels), list(found.col_labels)) == (list("abcd"), list(frame))


def hinted_columns(said):
    return re.findall(r"--input-columns (\S+)", said)


@pytest.mark.parametrize(("name", "keys"), [("year", ["year"]), ("shard", ["shard"]), ("year", None), ("day", None)])
def test_key_or_period_is_not_taken_for_the_values_unasked(spio, name, keys):
    frame = pd.DataFrame({"source": [0, 1], "target": [1, 0], name: [2020, 2021]})
    frame.to_parquet("a.parquet", partition_cols=keys)
    pattern, valued = hinted_columns(spio("convert", "a.parquet", "b.mtx", "-q", code=3).err)
    assert entries_of("a.parquet", input_columns=pattern) == [(0, 1, 1), (1, 0, 1)]
    assert entries_of("a.parquet", input_columns=valued) == [(0, 1, 2020), (1, 0, 2021)]


@pytest.mark.parametrize("names", ["uir", "abc"])
@pytest.mark.parametrize("key", [0, 1, 2])
@pytest.mark.parametrize("is_noted", [True, False])
def test_partitioned_table_with_unknown_names_gets_a_right_hint(spio, names, key, is_noted):
    entries = [(0, 0, 4), (0, 2, 5), (2, 1, 3)]
    table = pa.Table.from_pandas(pd.DataFrame(entries, columns=list(names)))
    pq.write_to_dataset(table if is_noted else table.replace_schema_metadata(), "a", partition_cols=[names[key]])
    hints = hinted_columns(spio("info", "a", code=3).err)
    assert entries in [entries_of("a", input_columns=told, input_shape="fit") for told in hints]
    assert not is_noted or all(told.startswith("row,col") for told in hints)
