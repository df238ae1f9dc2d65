"""Edge lists as people and programs save them."""

import csv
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
from tests.codecs.support import edges_of, save_csv, saved
from tests.support import assert_same, entries_of, matrices, random_matrix, read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")

ENTRIES = [(0, 1, 2.5), (2, 0, -1)]


def save(text, name="in"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2.5\n2 0 -1",
        "# note\r\n  0\t1  2.5 % why\r\n\r\n2\t0\t-1\r\n",
        "0,1,2.5,\n,,,\n2, 0, -1\n",
        "0|1|2.5\n2|0|-1\n",
        'My matrix\n\n"row","col","value"\n"0","1","2.5"\n"2","0","-1"\n',
        "sep=;\nZeile;Spalte;Wert\n0;1;2,5\n2;0;-1\n",
        '0,1,"2,5"\n2,0,-1\n',
        "x,y,value\n0,1,2.5\n2,0,-1\n",
        "from,to,id,cost\n0,1,7,2.5\n2,0,8,-1\n",
        ",i,j,v\n0,0,1,2.5\n1,2,0,-1\n",
        "Weight\tTarget Node\tSource Node\n2.5\t1\t0\n-1\t0\t2\n",
        "u,v,label,timestamp,w\n0,1,a b,17,2.5\n2,0,,18,-1\n",
        "src dst weight time\n0 1 2.5 17\n2 0 -1 18\n",
        "# col row value\n1 0 2.5\n0 2 -1\n",
        "0.0e+00 1.0e+00 2.5e+00\n2.0e+00 0.0e+00 -1.0e+00\n",
        "row\tcol\tvalue\r\n0\t1\t2.5\r\n2\t0\t-1\r\n".encode("utf-16"),
    ],
)
def test_each_way_of_saving_gives_the_same_entries(spio, text):
    assert entries_of(save(text), input_shape="square") == ENTRIES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 2.5\n2 0\n1 1 3\n", "in:2: the entry has no value"),
        ("0 1\n1 2\n2 0 3.5\n", "in:3:"),
        ("x 1 2.5\n2 0 1\n1 1 1\n", "in:1: row index 'x'"),
        ("0 1 1\n-2 0 1\n", "in:2: row index -2"),
        ("0;1;1,234\n2;0;5\n", "decimals or thousands"),
        ("0 1 2 1700000000\n2 0 1 1700000001\n", "--input-columns row,col,value,_"),
        ("col,value\n1,2\n0,3\n", "which columns hold the indices"),
        ("row,col,a,b\n0,1,2,3\n", "several columns"),
        ("row\tcol\tvalue\ttime\n0\t1\t2\t5\n2\t0\t\t6\n", "in:3:"),
        ("0,1,2.5\n2,0,1\nTotal,,3.5\n", "in:3:"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(spio, text, cause):
    assert cause in spio("convert", save(text), "out.mtx", code=3).err


def test_names_are_numbered_as_they_first_appear(spio):
    assert entries_of(save("cy,bob\nbob,ann\n", "in.csv")) == [(0, 1, 1), (1, 2, 1)]


def test_open_base_and_shape_are_one_refusal_and_options_settle_them(spio):
    said = spio("convert", save("3 1 0.5\n1 5 2\n"), "a.mtx", code=3).err
    assert (
        "--input-base 1 --input-shape fit gives 3 × 5" in said
        and "--input-base 0 --input-shape square gives 6 × 6" in said
    )
    assert read_quietly("in", input_base=1, input_shape="fit").shape == (3, 5)
    assert read_quietly("in", input_base=0, input_shape=(9, 7)).shape == (9, 7)
    assert "in:2: column 5" in spio("convert", "in", "c.mtx", "--input-base", 0, "--input-shape", "4x4", code=3).err
    assert "more than the shape" in spio("convert", "in", "c.mtx", "--input-shape", "4x4", code=3).err


@pytest.mark.parametrize(
    ("header", "shape"), [("source,target,w", (6, 6)), ("row,col,value", (4, 6)), ("userId,movieId,rating", (4, 6))]
)
def test_header_says_whether_the_list_is_a_graph(header, shape):
    assert read_quietly(save(f"{header}\n3,0,1\n1,5,2\n")).shape == shape


def test_dialects_combine():
    assert edges_of(save("70 5\n5 9\n9 9\n"), input_dialect="named,undirected").keys() == {
        ("70", "5"), ("5", "70"), ("5", "9"), ("9", "5"), ("9", "9"),
    }  # fmt: skip


def test_ids_of_64_bits_are_told_of_names(spio):
    for first in (2**63 + 5, 2**55):
        assert "--input-dialect named" in spio("info", save(f"{first} 7\n7 9\n9 11\n"), code=3).err


def test_rounded_index_is_refused_and_rs_short_form_is_exact(spio):
    assert entries_of(save("0 1e+05\n1.1e+07 0\n0 0\n")) == [(0, 0, 1), (0, 10**5, 1), (11 * 10**6, 0, 1)]
    assert ":2: row index 1.2345e+05 is rounded" in spio("info", save("0 1\n1.2345e+05 0\n0 0\n"), code=3).err


def test_decimal_mark_on_request_also_takes_grouped_thousands():
    save("0;1;1.234\n1;0;2.500\n")
    assert entries_of("in", input_decimal="comma") == [(0, 1, 1234), (1, 0, 2500)]
    assert entries_of("in", input_decimal="point") == [(0, 1, 1.234), (1, 0, 2.5)]


def test_konect_counts_from_one_and_has_a_time_in_the_fourth_column(spio):
    assert entries_of(save("% bip posweighted\n% 2 3 7\n1 2 2.5 17.5\n3 1 -1 18\n")) == ENTRIES
    assert read_quietly("in").shape == (3, 7)


def test_fourth_column_is_imaginary_only_on_request(spio):
    assert entries_of(save("0 0 2 3\n"), input_dtype="complex128") == [(0, 0, 2 + 3j)]
    assert entries_of("in", input_columns="row,col,value") == [(0, 0, 2)]


def test_graph_that_says_it_is_undirected_is_mirrored():
    assert entries_of(save("% sym unweighted\n1 2\n2 1\n3 1\n")) == [(0, 1, 1), (0, 2, 1), (1, 0, 1), (2, 0, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "3 3 3\n1 1 2\n2 1 1\n3 3 4\n",
        "% comment\n4 4 2\n1 2\n3 1\n",
        "9 9 50\n1 1 2.5\n2 1 1.5\n",
        "\x1b[1m%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 2\n2 2 3\n",
        "900 900 900\n" + "".join(f"{k} {901 - k} 1\n" for k in range(1, 901)),
    ],
    ids=["integer", "pattern", "cut short", "damaged", "long"],
)
def test_matrix_market_without_its_banner_is_no_edge_list(spio, text):
    assert "banner" in spio("convert", save(text, "in.edges"), "out.mtx", code=3).err


def test_dialect_says_whether_the_first_line_gives_sizes(spio):
    save("3 3 2 -1\n1 1 2\n3 1 4\n")
    assert entries_of("in", input_dialect="cholmod") == [(0, 0, 2), (0, 2, 4), (2, 0, 4)]
    assert entries_of(save("2 2 1\n1 1 5\n"), input_dialect="plain", input_base=0) == [(1, 1, 5), (2, 2, 1)]


def test_long_integers_and_huge_ids_stay_exact(spio):
    assert entries_of(save(f"0 {2**40} {2**60 + 1}\n"), input_shape="square") == [(0, 2**40, 2**60 + 1)]
    assert "--format coo" in spio("convert", "in", "out.npz", "--input-shape", "square", code=4).err


@pytest.mark.parametrize("dialect", [None, "undirected"])
def test_list_of_unknown_size_spills_to_the_same_result(spio, dialect):
    rows, cols = np.tril(random_matrix(900, 900, 0.5).toarray()).nonzero()
    np.savetxt("in", np.c_[rows, cols, rows - cols + 0.5], fmt="%g")
    options = {"input_dialect": dialect, "to_codec": "rocalution"}
    assert spio_cli.convert("in", "banded", memory_limit="4M", **options).in_bands
    assert not spio_cli.convert("in", "whole", **options).in_bands
    assert Path("banded").read_bytes() == Path("whole").read_bytes()


def test_numpy_loads_what_is_written_and_spio_needs_no_option(spio):
    name = "a.edges"
    matrix = random_matrix(9, 12, 0.05, "float32")
    spio_cli.write(matrix, name, base=1)
    coo = matrix.tocoo()
    np.testing.assert_array_equal(np.loadtxt(name), np.c_[coo.row + 1, coo.col + 1, coo.data.astype(float)])
    assert "note" not in spio("convert", name, "out.mtx").err
    assert_same(read_quietly("out.mtx"), matrix)


@pytest.mark.usefixtures("spio")  # for its empty folder
@pytest.mark.parametrize("word", ["PAR1", "GINKGO", "ROCSPARSEIO.1", "x" * 257 + "ustar"], ids=lambda word: word[-13:])
def test_a_first_node_may_be_named_like_the_signature_of_a_binary_format(word):
    path = save(f"{word} b 2\nb c 3\nc {word} 4\n")
    assert read_quietly(path).row_labels == [word, "b", "c"]
    assert entries_of(path) == [(0, 1, 2), (1, 2, 3), (2, 0, 4)]


NAMES = st.lists(st.text("ab01 ,;|#%\"'{}é\t", min_size=1, max_size=12), min_size=2, max_size=6, unique=True)

in_one_folder = settings(suppress_health_check=list(HealthCheck))


def test_options_for_edge_lists_settle_an_unknown_file():
    assert entries_of(save_csv("a title\n" * 40 + "0 1\n", "in"), input_skip=40) == [(0, 1, 1)]
    assert edges_of(save_csv("user,item,score\nann,7,2\n"), input_columns="row,col,value") == {("ann", "7"): 2}


def test_list_that_leaves_nothing_open_is_quiet(spio):
    assert not spio("convert", "-q", save_csv("source,target\n0,1\n1,0\n"), "a.npz").err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,2\n#N/A,2,4\n2,0,1\n", ":2: #N/A"),
        ("#REF!,1,2\n1,2,4\n2,0,1\n", ":1: #REF!"),
        ("0 1 1e0\n" + "1 1 1D0\n" * 600 + "#N/A 1 1\n", ":602: #N/A"),
        ("w,from,to\n1,0,1\n#N/A,1,0\n", ":3: #N/A"),
        ("a,b\nb,#N/A\n", ":2: '#N/A'"),
        ("0,1\n1,2\nx,0\n", ":3: row index 'x'"),
        ("a,b,n/a\nc,d,2\nd,e,2\n", ":1: 'n/a' is not a number"),
        (",a,b\nx,1,2\ny,n/a,1\nz,0,0\n", ":3: 'n/a' is not a number"),
        ("a,b,1\n#c,b,2\n", ":2: this could be a comment"),
        ("a b\nb c\nNew York a\n", ":3: 3 fields"),
        ("a,b,1\nb,c,2\n,c,2\n", ":3: the edge lacks a node"),
        ('a,b,1\nb,c,2\n"b,c,2\n', ":3: a quote"),
        ("a,b,1\n\nb,c,heavy\n", ":3: 'heavy' is not a number"),
        ("0 1 {'weight': __import__('os').getpid()}\n", "is not a number"),
        (",a,b\nx,1,2\ny,3\n", ":3: the row has 1 value,"),
        (",a,b\n" + "x,1,2\n" * 30 + "y,#N/A,1\n", ":32: '#N/A' is not a number"),
    ],
)
def test_fault_is_refused_with_its_line(spio, text, cause):
    assert cause in spio("convert", save_csv(text), "a.npz", code=3).err


def test_columns_and_skip_pick_the_entries():
    save_csv("made by hand\n9 9 9\nx;0.5;1;2;0\ny;-1;0;3;2\n")
    assert entries_of("in.csv", input_skip=2, input_columns="_,imag,col,real,row", input_shape="square") == [
        (0, 1, 2 + 0.5j),
        (2, 0, 3 - 1j),
    ]
    with pytest.raises(spio_cli.UsageError, match="input_columns"):
        entries_of("in.csv", input_columns="row,value")


def test_gephi_says_of_each_edge_whether_it_is_undirected():
    save_csv("weight;type;target;source\n2;Undirected;b;a\n3;directed;c;b\n4;Undirected;c;c\n")
    assert edges_of("in.csv") == {("a", "b"): 2, ("b", "a"): 2, ("b", "c"): 3, ("c", "c"): 4}
    assert edges_of(save_csv("source,target,type\na,b,friend\n")) == {("a", "b"): 1}


def test_mfem_line_that_fixes_the_shape_is_no_entry():
    assert entries_of(save_csv("% size 2 3\n% Non Zeros 2\n1 1 5\n2 3 7\n2 3 0.0\n")) == [(0, 0, 5), (1, 2, 7)]


@pytest.mark.parametrize("shape", ["fit", "square", (4, 5)])
def test_mfem_closing_line_is_no_entry_under_another_shape(shape):
    assert entries_of(save_csv("% size 2 3\n% Non Zeros 1\n1 2 5\n2 3 0.0\n"), input_shape=shape) == [(0, 1, 5)]
    assert entries_of(save_csv("% size 2 3\n% Non Zeros 0\n2 3 0.0\n"), input_shape=shape) == []


def test_cholmod_mirrors_a_lone_triangle_unless_stype_is_zero():
    assert len(entries_of(save_csv("2 2 2\n1 1 4\n1 2 3\n"), input_dialect="cholmod")) == 3
    assert len(entries_of(save_csv("2 2 2 0\n1 1 4\n1 2 3\n"), input_dialect="cholmod")) == 2
    assert entries_of(save_csv("2 2 1 -1\n2 1 1 2\n"), input_dialect="cholmod") == [(0, 1, 1 - 2j), (1, 0, 1 + 2j)]


def test_two_kinds_of_node_and_scattered_numbers_on_request():
    assert read_quietly(save_csv("g1 c1 2\ng2 c1 3\n"), input_shape="fit").shape == (2, 1)
    assert edges_of(save_csv("900 007\n7 900\n"), input_dialect="named") == {("900", "007"): 1, ("7", "900"): 1}


def test_networkx_reads_and_writes_the_same_graph():
    graph = nx.DiGraph()
    graph.add_edge("ann", "7", colour="a 'weight': 9}", inner={"weight": 8}, weight=np.float64(2.5))
    graph.add_edge("7", "NA", weight=-3)
    graph.add_edge("NA", "ann")
    nx.write_edgelist(graph, "graph")
    expected = {(source, target): weight for source, target, weight in graph.edges(data="weight", default=1)}
    assert edges_of("graph") == expected
    spio_cli.convert("graph", "out.edgelist", object=0, verify=True)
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


def test_node_without_edges_is_refused_and_base_asks_for_numbers(spio):
    save_csv(",a,b,c\na,0,1,0\nb,0,0,0\nc,0,0,0\n")
    assert "'c'" in spio("convert", "in.csv", "out.csv", "--verify", code=4).err
    spio("convert", "in.csv", "out.csv", "--verify", "--drop-empty", "both")
    assert pd.read_csv("out.csv").to_numpy().tolist() == [["a", "b", 1.0]]
    spio("convert", "in.csv", "out.edges", "--base", 0)
    assert read_quietly("out.edges").shape == (3, 3)


def test_header_alone_shows_labels_that_are_kept_apart(spio):
    save_csv('*Vertices 2\n1 "ann"\n2 "bob"\n*Arcs\n1 2\n', "a.net")
    assert spio("info", "a.net", "--header", "--json").record["row_labels"]["last"] == "bob"
    assert "bob" in spio("info", "a.net", "--header").out


@in_one_folder
@given(
    matrices(["float64", "int64", "complex128"], 6),
    st.sampled_from(["a.csv", "a.tsv"]),
    st.integers(0, 1),
    st.booleans(),
)
def test_pandas_and_spio_find_the_shape_of_a_table_of_entries(spio, matrix, name, base, is_pattern):
    Path(name).unlink(missing_ok=True)
    command = ["convert", save_mtx("a.mtx", matrix), name, "--base", base, "--verify", *["--pattern"] * is_pattern]
    if not min(matrix.shape):
        assert "cannot show the shape" in spio(*command, code=4).err
        return
    spio(*command)
    expected = matrix.toarray() != 0 if is_pattern else matrix.toarray()
    table = pd.read_csv(name, sep="," if name == "a.csv" else "\t")
    assert list(table.columns[:2]) == (["row_base1", "col_base1"] if base else ["row", "col"])
    assert tuple(table.iloc[:, :2].max() + 1 - base) == matrix.shape
    assert len(table) <= matrix.nnz + 2
    assert not spio("convert", name, "-o", "b.mtx").err
    np.testing.assert_array_equal(read_quietly(name).to_scipy().toarray(), expected)


def test_a_long_integer_far_down_a_csv_file_comes_back(spio):
    values = np.append(np.ones(600, np.int64), 2**53 + 1).reshape(-1, 1)
    spio("convert", save_mtx("a.mtx", values), "a.csv")
    assert read_quietly("a.csv").values.tolist() == values.ravel().tolist()


def test_a_csv_file_with_the_comment_of_version_1_still_opens():
    old = read_quietly(save_csv("# spio: rows=3 cols=4 entries=1 base=1 dtype=int64\nrow,col,value\n1,2,5\n"))
    assert (old.shape, old.values.dtype, old.indices.tolist()) == ((3, 4), np.int64, [1])


def test_pairs_in_brackets_are_names_only_on_request(spio):
    assert "--input-dialect named" in spio("info", save("(0,0) (0,1)\n(0,1) (0,0)\n"), code=3).err
    assert edges_of("in", input_dialect="named") == {("(0,0)", "(0,1)"): 1, ("(0,1)", "(0,0)"): 1}


@pytest.mark.parametrize(
    ("separator", "cell", "node"), [(" ", ":", ":"), ("\t", '"1,5"', "1,5"), ("\t", "a::b", "a::b")]
)
def test_named_list_of_version_1_1_opens_whatever_its_nodes(separator, cell, node):
    header = separator.join(["# source", "target", "weight"])
    text = f"# spio: nodes=named entries=1 dtype=float64\n{header}\n{cell}{separator}{cell}{separator}7.0\n"
    assert list(read_quietly(saved("in.edges", text)).row_labels) == [node]


@pytest.mark.parametrize("twin", ["zoé", "Zoé.", "Zoe\u0301"])
def test_names_that_differ_only_in_spelling_stay_two_and_are_named(spio, twin):
    said = spio("convert", save_csv(f"source,target\nZoé,bob\nbob,{twin}\n"), "a.npz").err
    assert "count as two nodes" in said
    assert read_quietly("a.npz").shape == (3, 3)


def test_year_is_not_taken_for_the_values_unasked(spio):
    said = spio("convert", save_csv("source,target,year\n0,1,2020\n1,0,2021\n"), "a.npz", code=3).err
    assert "--input-columns row,col,_ gives 2 × 2: a pattern" in said
