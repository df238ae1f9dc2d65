"""Edge lists with names, dense tables, and what is said of a guess; against pandas, NetworkX and NumPy."""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import spio_cli
from tests.support import assert_same, entries_of, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")
NAMES = st.lists(st.text("ab01 ,;|#%\"'{}é\t", min_size=1, max_size=12), min_size=2, max_size=6, unique=True)
in_one_folder = settings(suppress_health_check=list(HealthCheck))


def save(text, name="in.csv"):
    Path(name).write_text(text)
    return name


def edges_of(path, **options):
    coo = read_quietly(path, layout="coo", **options)
    entries = zip(coo.rows, coo.cols, coo.values.tolist(), strict=True)
    return {(coo.row_labels[row], coo.col_labels[col]): value for row, col, value in entries}


@pytest.mark.parametrize(
    ("text", "offered", "settling"),
    [
        ("2,1,0\n1,3,1\n0,1,4\n", "--from table", ["--from", "edges"]),
        ("4 3\n0 1\n1 2\n2 3\n", "--input-skip 1", ["--input-skip", 0]),
        ("0,1,2\n0,0,4.5\n1,1,2.5\n", "--input-skip 1", ["--input-skip", 1]),
        ("0,1,1\n1,0,1\n2,1,0\n", "--input-columns _,row,col", ["--input-columns", "row,col,value"]),
        ("1 2 0.5\n2 1 0.5\n", "--input-base 1", ["--input-base", 0]),
        ("0 5 0.5\n1 1 0.5\n", "--input-shape fit", ["--input-shape", "square"]),
        ("0 1 2 0.5\n1 0 2 0.5\n", "row,col,value,_", ["--input-dtype", "complex128"]),
    ],
)
def test_guess_is_one_alert_until_an_option_settles_it(spio, text, offered, settling):
    for command in (["convert", save(text), "a.npz"], ["info", "in.csv"], ["verify", "in.csv", "--strict"]):
        (alert,) = spio(*command, "-q").err.splitlines()
        assert offered in alert
        assert offered not in spio(*command, "-q", *settling).err


def test_first_of_labelled_rows_may_be_a_header(spio):
    assert "--input-skip 1" in spio("info", "-q", save("id,2019,2020,2021\na,1,2,3\nb,0,3,4\n")).err
    assert_same(read_quietly("in.csv", input_skip=1), np.array([[1, 2, 3], [0, 3, 4]]))


def test_options_for_edge_lists_settle_an_unknown_file():
    assert entries_of(save("a title\n" * 40 + "0 1\n", "in"), input_skip=40) == [(0, 1, 1)]
    assert edges_of(save("user,item,score\nann,7,2\n"), input_columns="row,col,value") == {("ann", "7"): 2}


def test_list_that_leaves_nothing_open_is_quiet(spio):
    assert not spio("convert", "-q", save("source,target\n0,1\n1,0\n"), "a.npz").err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,2\n#N/A,2,4\n2,0,1\n", ":2: row index '#N/A'"),
        ("#REF!,1,2\n1,2,4\n2,0,1\n", ":1: row index '#REF!'"),
        ("0 1 1e0\n" + "1 1 1D0\n" * 600 + "#N/A 1 1\n", ":602: row index '#N/A'"),
        ("w,from,to\n1,0,1\n#N/A,1,0\n", ":3: #N/A"),
        ("a,b\nb,#N/A\n", ":2: #N/A"),
        ("0,1\n1,2\nx,0\n", ":3: row index 'x'"),
        ("a,b,n/a\nc,d,2\nd,e,2\n", ":1: 'n/a' is not a number"),
        (",a,b\nx,1,2\ny,n/a,1\nz,0,0\n", ":3: 'n/a' is not a number"),
        ("a,b,1\n#c,b,2\n", ":2: this could be a comment"),
        ("a b\nb c\nNew York a\n", ":3: the line has more cells"),
        ("a,b,1\nb,c,2\n,c,2\n", ":3: the edge lacks a node"),
        ('a,b,1\nb,c,2\n"b,c,2\n', ":3: a quote"),
        ("a,b,1\n\nb,c,heavy\n", ":3: 'heavy' is not a number"),
        ("0 1 {'weight': __import__('os').getpid()}\n", "is not a number"),
        (",a,b\nx,1,2\ny,3\n", ":3: the row has 1 value,"),
        (",a,b\n" + "x,1,2\n" * 30 + "y,#N/A,1\n", ":32: '#N/A' is not a number"),
    ],
)
def test_fault_is_refused_with_its_line(spio, text, cause):
    assert cause in spio("convert", save(text), "a.npz", code=3).err


def test_columns_and_skip_pick_the_entries():
    save("made by hand\n9 9 9\nx;0.5;1;2;0\ny;-1;0;3;2\n")
    assert entries_of("in.csv", input_skip=2, input_columns="_,imag,col,real,row") == [(0, 1, 2 + 0.5j), (2, 0, 3 - 1j)]
    with pytest.raises(spio_cli.UsageError, match="input-columns"):
        entries_of("in.csv", input_columns="row,value")


def test_gephi_says_of_each_edge_whether_it_is_undirected():
    save("weight;type;target;source\n2;Undirected;b;a\n3;directed;c;b\n4;Undirected;c;c\n")
    assert edges_of("in.csv") == {("a", "b"): 2, ("b", "a"): 2, ("b", "c"): 3, ("c", "c"): 4}
    assert edges_of(save("source,target,type\na,b,friend\n")) == {("a", "b"): 1}


def test_mfem_line_that_fixes_the_shape_is_no_entry():
    assert entries_of(save("% size 2 3\n% Non Zeros 2\n1 1 5\n2 3 7\n2 3 0.0\n")) == [(0, 0, 5), (1, 2, 7)]


@pytest.mark.parametrize("shape", ["fit", "square", (4, 5)])
def test_mfem_closing_line_is_no_entry_under_another_shape(shape):
    assert entries_of(save("% size 2 3\n% Non Zeros 1\n1 2 5\n2 3 0.0\n"), input_shape=shape) == [(0, 1, 5)]
    assert entries_of(save("% size 2 3\n% Non Zeros 0\n2 3 0.0\n"), input_shape=shape) == []


def test_cholmod_mirrors_a_lone_triangle_unless_stype_is_zero():
    assert len(entries_of(save("2 2 2\n1 1 4\n1 2 3\n"), input_dialect="cholmod")) == 3
    assert len(entries_of(save("2 2 2 0\n1 1 4\n1 2 3\n"), input_dialect="cholmod")) == 2
    assert entries_of(save("2 2 1 -1\n2 1 1 2\n"), input_dialect="cholmod") == [(0, 1, 1 - 2j), (1, 0, 1 + 2j)]


def test_two_kinds_of_node_and_scattered_numbers_on_request():
    assert read_quietly(save("g1 c1 2\ng2 c1 3\n"), input_shape="fit").shape == (2, 1)
    assert edges_of(save("900 007\n7 900\n"), input_dialect="named") == {("900", "007"): 1, ("7", "900"): 1}


def test_networkx_reads_and_writes_the_same_graph():
    graph = nx.DiGraph()
    graph.add_edge("ann", "7", colour="a 'weight': 9}", inner={"weight": 8}, weight=np.float64(2.5))
    graph.add_edge("7", "NA", weight=-3)
    graph.add_edge("NA", "ann")
    nx.write_edgelist(graph, "graph")
    expected = {(source, target): weight for source, target, weight in graph.edges(data="weight", default=1)}
    assert edges_of("graph") == expected
    spio_cli.convert("graph", "out.edgelist", verify=True)
    found = nx.read_weighted_edgelist("out.edgelist", create_using=nx.DiGraph)
    assert nx.get_edge_attributes(found, "weight") == expected


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_many_names_are_numbered_as_pandas_numbers_them(kind):
    random = np.random.default_rng(0)
    ends = np.array([f"n{'x' * (number % 20)}{number}" for number in random.integers(0, 40_000, 300_000)], object)
    frame = pd.DataFrame({"weight": random.integers(1, 9, len(ends) // 2), "source": ends[::2], "target": ends[1::2]})
    getattr(frame, f"to_{kind}")("edges")
    codes, names = pd.factorize(ends)
    found = read_quietly("edges")
    assert found.row_labels == list(names)
    assert_same(found, sp.csr_array((frame.weight, (codes[::2], codes[1::2])), shape=(len(names),) * 2))


@in_one_folder
@given(names=NAMES, name=st.sampled_from(["a.csv", "a.tsv", "a.edges", "a.parquet"]))
def test_any_names_are_written_back(names, name):
    ring = np.roll(np.diag(np.arange(1.0, len(names) + 1)), 1, axis=1)
    spio_cli.write(replace(spio_cli.from_scipy(sp.csr_array(ring)), row_labels=names, col_labels=names), name)
    expected = {(names[k], names[(k + 1) % len(names)]): k + 1 for k in range(len(names))}
    assert edges_of(name) == expected
    if name == "a.csv":
        rows = list(csv.reader(Path(name).read_text().splitlines()))[-len(names) :]
        assert {(source, target): float(weight) for source, target, weight in rows} == expected


def test_node_without_edges_is_named_and_base_asks_for_numbers(spio):
    save(",a,b,c\na,0,1,0\nb,0,0,0\nc,0,0,0\n")
    assert "'c'" in spio("convert", "in.csv", "out.csv", "--verify").err
    assert pd.read_csv("out.csv").to_numpy().tolist() == [["a", "b", 1.0]]
    spio("convert", "in.csv", "out.edges", "--base", 0)
    assert read_quietly("out.edges").shape == (3, 3)


@in_one_folder
@given(rows=NAMES, cols=NAMES, separator=st.sampled_from([",", "\t"]), seed=st.integers(0, 99))
def test_pandas_reads_a_written_table(rows, cols, separator, seed):
    matrix = random_matrix(len(rows), len(cols), 0.5, seed=seed)
    name = "a.csv" if separator == "," else "a.tsv"
    spio_cli.write(replace(spio_cli.from_scipy(matrix), row_labels=rows, col_labels=cols), name, to_codec="table")
    cells = pd.read_csv(name, sep=separator, header=None, dtype=str, keep_default_na=False).to_numpy()
    assert (list(cells[1:, 0]), list(cells[0, 1:])) == (rows, cols)
    assert_same(cells[1:, 1:].astype(float), matrix)
    found = read_quietly(name, from_codec="table")
    assert (found.row_labels, found.col_labels) == (rows, cols)
    assert_same(found, matrix)


@pytest.mark.parametrize(
    "options",
    [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"index_label": "gene"}, {"index_label": False, "sep": " "}],
    ids=str,
)
def test_table_from_pandas_is_known_and_spills_to_the_same_matrix(options):
    matrix = random_matrix(700, 300, 0.5)
    frame = pd.DataFrame(matrix.toarray()).rename(index="gene {}".format, columns="cell{}".format)
    frame.to_csv("table", **options)
    assert spio_cli.convert("table", "a.h5ad", memory_limit="2M").in_bands
    found = read_quietly("a.h5ad")
    assert_same(found, matrix)
    assert (found.row_labels, found.col_labels) == (list(frame.index), list(frame.columns))


def test_missing_value_is_no_zero(spio):
    assert "NaN (2 in all)" in spio("convert", save(",a,b\nx,,1\ny,0,NA\n"), "a.npy").err
    np.testing.assert_array_equal(np.load("a.npy"), [[np.nan, 1], [0, np.nan]])


def test_bare_table_and_vector_agree_with_numpy(spio):
    array = random_matrix(5, 3, 0.5).toarray()
    spio_cli.write(array, "a.csv", to_codec="table", verify=True)
    np.testing.assert_array_equal(np.loadtxt("a.csv", delimiter=","), array)
    np.savetxt("vector", array[:, 0])
    spio("convert", "vector", "a.npy")
    np.testing.assert_array_equal(np.load("a.npy"), array[:, 0], strict=True)


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u2", "f2", "c8", "?"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_of_any_type_and_order_comes_back(spio, dtype, order):
    array = np.array(np.arange(6).reshape(2, 3), dtype, order=order)
    np.save("in.npy", array)
    spio("convert", "in.npy", "-o", "out.npy", "--order", "column")
    np.testing.assert_array_equal(np.load("out.npy"), array)


@pytest.mark.parametrize(("array", "cause"), [(np.array([{}]), "pickled"), (np.ones((2, 2, 2)), "3 dimensions")])
def test_npy_that_is_no_matrix_is_refused(spio, array, cause):
    np.save("in.npy", array)
    assert cause in spio("info", "in.npy", code=3).err


def test_parquet_agrees_with_pandas(spio):
    coo = random_matrix(9, 12).tocoo()
    spio_cli.write(coo, "a.parquet")
    frame = pd.read_parquet("a.parquet")
    assert_same(sp.coo_array((frame.weight, (frame.source, frame.target)), shape=coo.shape), coo)
    pd.DataFrame({"w": [0.5, 2], "dst": [1, 2], "src": [2, 1]}, index=[7, 3]).to_parquet("b.parquet")
    assert "--input-base 1" in spio("info", "-q", "b.parquet").err
    assert entries_of("b.parquet", input_base=1) == [(0, 1, 2), (1, 0, 0.5)]
    pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}).to_parquet("c.parquet")
    assert "source[1]: a cell is null" in spio("info", "c.parquet", code=3).err


def test_parquet_without_pyarrow_names_the_extra(spio, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "[parquet]" in spio("convert", save("a,b\n"), "a.parquet", code=4).err


def dense_of(path, **options):
    return read_quietly(path, **options).to_scipy().toarray().tolist()


@pytest.mark.parametrize("top", ["0", "2"], ids=["pandas", "length"])
def test_a_line_above_a_vector_gets_an_alert_whose_hint_works(top, spio):
    save(f"{top}\n1.5\n2.5\n")
    assert "--input-skip 1" in spio("convert", "in.csv", "b.npy", "-q").err
    assert not spio("convert", "in.csv", "b.npy", "-q", "--input-skip", 1).err
    assert np.load("b.npy").tolist() == [1.5, 2.5]


def test_pandas_series_is_a_vector():
    pd.Series([1.5, 0, 3]).to_csv("in.csv")
    assert dense_of("in.csv") == [[1.5], [0], [3]]


def test_times_are_labels_and_no_libsvm_items():
    frame = pd.DataFrame(np.eye(2), index=pd.date_range("2020", periods=2, freq="h"), columns=["a", "b"])
    frame.to_csv("in.csv")
    assert list(read_quietly("in.csv").row_labels) == list(map(str, frame.index))


def test_cross_table_of_numbers_keeps_its_index_out_of_the_values(spio):
    frame = pd.crosstab(pd.Series([10, 10, 20, 30], name="user"), pd.Series([1, 2, 3, 1]))
    frame.to_csv("in.csv")
    assert "--from table" in spio("info", "in.csv", code=3).err
    assert dense_of("in.csv", from_codec="table") == frame.to_numpy().tolist()


@pytest.mark.parametrize(
    ("names", "offered"), [([None, None], "--input-columns"), (["gene", "cell"], "--input-skip 1")]
)
def test_stacked_table_is_not_misread_in_silence(names, offered, spio):
    frame = pd.DataFrame([[1.5, 2], [3, 4]], index=["a", "b"], columns=["x", "y"])
    frame.stack().rename_axis(names).to_csv("in.csv")
    assert offered in spio("info", "in.csv", "-q", code=None).err
    options = {"input_columns": "row,col,value"} if offered == "--input-columns" else {"input_skip": 1}
    assert edges_of("in.csv", **options) == frame.stack().to_dict()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,2\n,\n3,4\n", "line 2 has only separators"),
        ("1\t2\n\t\n3\t4\n", "line 2 has only separators"),
        (",2.5\n1.5,4\n", "line 1 and the first column are read as labels"),
        (",u,v\n,1,2\na,5,6\nb,7,8\n", "line 2 is read as a row"),
    ],
)
def test_missing_values_and_further_headers_that_change_the_shape_get_an_alert(text, said, spio):
    assert said in spio("convert", save(text), "out.npy", "--from", "table", "-q").err


def test_table_that_may_lack_its_corner_and_its_last_column_gets_an_alert_whose_hint_works(spio):
    text = '"a","b","c"\n"x",1,2,\n"y",3,4,\n'
    assert "start the line with a separator" in spio("convert", save(text), "a.npy", "-q").err
    assert not spio("convert", save(f'"id",{text}'), "-o", "a.npy", "-q").err
    assert not spio("convert", save(f",{text}"), "-o", "a.npy", "-q").err
    np.testing.assert_array_equal(np.load("a.npy"), [[1, 2, np.nan], [3, 4, np.nan]])
    assert not spio("convert", save(text.replace('"c"', '"c",')), "-o", "a.npy", "-q").err


def test_long_integer_in_a_complex_parquet_column_is_not_rounded_in_silence(spio):
    pd.DataFrame({"row": [0], "col": [0], "real": [2**53 + 1], "imag": [0.5]}).to_parquet("a.parquet")
    assert "is rounded" in spio("convert", "a.parquet", "a.npz").err


def test_spoilt_row_whose_label_starts_like_a_comment_is_refused(spio):
    assert ":3: '2x' is not a number" in spio("info", save(",a,b\nx,1,2\n#7,1,2x\n"), code=3).err


def test_header_alone_states_the_guess_and_shows_labels_that_are_kept_apart(spio):
    said = spio("info", save("2,1,5\n1,3,1\n3,1,4\n"), "--header", "-q").err
    assert "--from table" in said and "--input-base 1" in said
    save('*Vertices 2\n1 "ann"\n2 "bob"\n*Arcs\n1 2\n', "a.net")
    assert spio("info", "a.net", "--header", "--json").record["row_labels"]["last"] == "bob"
    assert "bob" in spio("info", "a.net", "--header").out


def test_every_line_with_a_rounded_integer_is_counted(spio):
    save(",a,b\nfirst,0.5,1\n" + "".join(f"r{row},{2**53 + 1},1\n" for row in range(30)))
    assert "is rounded (30 in all)" in spio("verify", "in.csv").out


@pytest.mark.parametrize("text", [",a,b\nx,{},{}\n", "row,col,value\n0,0,{}\n0,1,{}\n"])
@pytest.mark.parametrize(("values", "dtype"), [([-(2**63), 2**53 + 1], "int64"), ([2**63, 1], "float64")])
def test_long_integers_are_int64_just_if_all_fit(text, values, dtype):
    found = read_quietly(save(text.format(*values))).values
    assert (found.dtype, found.tolist()) == (dtype, values)
