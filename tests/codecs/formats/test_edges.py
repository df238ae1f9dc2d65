"""Edge lists as people and programs save them."""

from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.support import assert_same, entries_of, random_matrix, read_quietly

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
    assert entries_of(save(text)) == ENTRIES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 2.5\n2 0\n1 1 3\n", "in:2: the entry has no value"),
        ("0 1\n1 2\n2 0 3.5\n", "in:3:"),
        ("x 1 2.5\n2 0 1\n1 1 1\n", "in:1: row index 'x'"),
        ("0 1 1\n-2 0 1\n", "in:2: row index -2"),
        ("0;1;1,234\n2;0;5\n", "decimals or thousands"),
        ("0 1 2 1700000000\n2 0 1 1700000001\n", "fourth column"),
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


def test_assumed_base_and_shape_are_stated_and_options_settle_them(spio):
    said = spio("convert", save("3 1\n1 5\n"), "a.mtx").err
    assert "count from 0, though none is 0" in said and "square, 6 × 6" in said
    assert "note" not in spio("convert", "in", "b.mtx", "--input-base", 1, "--input-shape", "fit").err
    assert read_quietly("b.mtx").shape == (3, 5)
    assert read_quietly("in", input_shape=(9, 7)).shape == (9, 7)
    assert "in:2: column 5" in spio("convert", "in", "c.mtx", "--input-shape", "4x4", code=3).err


def test_konect_counts_from_one_and_has_a_time_in_the_fourth_column(spio):
    assert entries_of(save("% bip posweighted\n% 2 3 7\n1 2 2.5 17.5\n3 1 -1 18\n")) == ENTRIES
    assert read_quietly("in").shape == (3, 7)


def test_fourth_column_is_imaginary_if_it_has_fractions_or_on_request(spio):
    assert entries_of(save("0 1 2 0.5\n")) == [(0, 1, 2 + 0.5j)]
    assert entries_of(save("0 1 2 3\n"), input_dtype="complex128") == [(0, 1, 2 + 3j)]
    assert entries_of("in", input_dtype="float64") == [(0, 1, 2)]


def test_undirected_graph_is_mirrored_only_on_request(spio):
    save("% sym unweighted\n1 2\n2 1\n3 1\n")
    assert "--input-dialect undirected" in spio("convert", "in", "out.mtx").err
    assert entries_of("out.mtx") == [(0, 1, 1), (1, 0, 1), (2, 0, 1)]
    assert entries_of("in", input_dialect="undirected") == [(0, 1, 1), (0, 2, 1), (1, 0, 1), (2, 0, 1)]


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
    assert entries_of(save("2 2 1\n1 1 5\n"), input_dialect="plain") == [(1, 1, 5), (2, 2, 1)]


def test_long_integers_and_huge_ids_stay_exact(spio):
    assert entries_of(save(f"0 {2**40} {2**60 + 1}\n")) == [(0, 2**40, 2**60 + 1)]
    assert "--format coo" in spio("convert", "in", "out.npz", code=4).err


@pytest.mark.parametrize("dialect", [None, "undirected"])
def test_list_of_unknown_size_spills_to_the_same_result(spio, dialect):
    rows, cols = np.tril(random_matrix(900, 900, 0.5).toarray()).nonzero()
    np.savetxt("in", np.c_[rows, cols, rows - cols + 0.5], fmt="%g")
    options = {"input_dialect": dialect, "to_codec": "rocalution"}
    assert spio_cli.convert("in", "banded", memory_limit="4M", **options).in_bands
    assert not spio_cli.convert("in", "whole", **options).in_bands
    assert Path("banded").read_bytes() == Path("whole").read_bytes()


@pytest.mark.parametrize(
    ("name", "options"), [("a.edges", {}), ("a.tsv", {"delimiter": "\t"}), ("a.csv", {"delimiter": ",", "skiprows": 2})]
)
def test_numpy_loads_what_is_written_and_spio_needs_no_option(spio, name, options):
    matrix = random_matrix(9, 12, 0.05, "float32")
    spio_cli.write(matrix, name, base=1)
    coo = matrix.tocoo()
    np.testing.assert_array_equal(np.loadtxt(name, **options), np.c_[coo.row + 1, coo.col + 1, coo.data.astype(float)])
    assert "note" not in spio("convert", name, "out.mtx").err
    assert_same(read_quietly("out.mtx"), matrix)


@pytest.mark.usefixtures("spio")  # for its empty folder
@pytest.mark.parametrize("word", ["PAR1", "GINKGO", "ROCSPARSEIO.1", "x" * 257 + "ustar"], ids=lambda word: word[-13:])
def test_a_first_node_may_be_named_like_the_signature_of_a_binary_format(word):
    path = save(f"{word} b 2\nb c 3\nc {word} 4\n")
    assert read_quietly(path).row_labels == [word, "b", "c"]
    assert entries_of(path) == [(0, 1, 2), (1, 2, 3), (2, 0, 4)]
