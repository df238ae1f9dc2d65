import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import spio_cli
from tests.codecs.support import edges_of, save_csv, saved
from tests.support import assert_same, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")


NAMES = st.lists(st.text("ab01 ,;|#%\"'{}é\t", min_size=1, max_size=12), min_size=2, max_size=6, unique=True)

in_one_folder = settings(suppress_health_check=list(HealthCheck))


def test_first_of_labelled_rows_may_be_a_header(spio):
    assert "--input-skip 1" in spio("info", "-q", save_csv("id,2019,2020,2021\na,1,2,3\nb,0,3,4\n"), code=3).err
    assert_same(read_quietly("in.csv", input_skip=1), np.array([[1, 2, 3], [0, 3, 4]]))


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


def test_missing_value_is_what_the_user_says(spio):
    assert "in.csv:2: a value is missing" in spio("convert", save_csv(",a,b\nx,,1\ny,0,NA\n"), "a.npy", code=3).err
    np.testing.assert_array_equal(dense_of("in.csv", input_missing="nan"), [[np.nan, 1], [0, np.nan]])
    assert dense_of("in.csv", input_missing="zero") == [[0, 1], [0, 0]]


def test_leading_columns_of_text_are_labels_and_numbers_are_on_request():
    found = read_quietly(save_csv("id,name,a,b\ng1,x,1,0\ng2,y,0,2\n"))
    assert (list(found.row_labels), list(found.row_labels.columns["name"])) == (["g1", "g2"], ["x", "y"])
    assert dense_of(save_csv("id,size,a\n17,300,1\n4,200,2\n"), input_label_columns=2) == [[1], [2]]


def test_bare_table_and_vector_agree_with_numpy(spio):
    array = random_matrix(5, 3, 0.5).toarray()
    spio_cli.write(array, "a.csv", to_codec="table", verify=True)
    np.testing.assert_array_equal(np.loadtxt("a.csv", delimiter=","), array)
    np.savetxt("vector", array[:, 0])
    spio("convert", "vector", "a.npy")
    np.testing.assert_array_equal(np.load("a.npy"), array[:, 0], strict=True)


def dense_of(path, **options):
    return read_quietly(path, **options).to_scipy().toarray().tolist()


@pytest.mark.parametrize("top", ["0", "2"], ids=["pandas", "length"])
def test_a_line_above_a_vector_is_refused_with_a_hint_that_works(top, spio):
    save_csv(f"{top}\n1.5\n2.5\n")
    assert "--input-skip 1" in spio("convert", "in.csv", "b.npy", code=3).err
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
    assert dense_of("in.csv") == frame.to_numpy().tolist()


@pytest.mark.parametrize(
    ("names", "offered"), [([None, None], "--input-shape fit"), (["gene", "cell"], "--input-skip 1")]
)
def test_stacked_table_is_not_misread_in_silence(names, offered, spio):
    frame = pd.DataFrame([[1.5, 2], [3, 4]], index=["a", "b"], columns=["x", "y"])
    frame.stack().rename_axis(names).to_csv("in.csv")
    assert offered in spio("info", "in.csv", code=3).err
    options = {"input_shape": "fit"} | ({"input_skip": 1} if names[0] else {})
    assert edges_of("in.csv", **options) == frame.stack().to_dict()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,2\n,\n3,4\n", ":2: a value is missing"),
        ("1\t2\n\t\n3\t4\n", ":2: a value is missing"),
        (",u,v\n,1,2\na,5,6\nb,7,8\n", ":2: this could be a header"),
    ],
)
def test_missing_values_and_further_headers_that_change_the_shape_are_refused(text, said, spio):
    assert said in spio("convert", save_csv(text), "out.npy", "--from", "table", code=3).err


def test_table_from_r_whose_last_column_is_empty_keeps_that_column():
    assert dense_of(save_csv('"a","b","c"\n"x",1,2,\n"y",3,4,\n'), input_missing="zero") == [[1, 2, 0], [3, 4, 0]]


def test_spoilt_row_whose_label_starts_like_a_comment_is_refused(spio):
    assert ":3: '2x' is not a number" in spio("info", save_csv(",a,b\nx,1,2\n#7,1,2x\n"), code=3).err


def test_long_integer_among_fractions_is_rounded_only_on_request(spio):
    save_csv(f",a,b\nx,0.5,1\ny,{2**53 + 1},1\n")
    assert ":3: this integer is too long" in spio("info", "in.csv", code=3).err
    assert dense_of("in.csv", input_dtype="float64") == [[0.5, 1], [2**53, 1]]


@pytest.mark.parametrize("text", [",a,b\nx,{},{}\n", "row,col,value\n0,0,{}\n0,1,{}\n"])
@pytest.mark.parametrize(("values", "dtype"), [([-(2**63), 2**53 + 1], "int64"), ([2**63, 1], "float64")])
def test_long_integers_are_int64_just_if_all_fit(text, values, dtype):
    found = read_quietly(save_csv(text.format(*values))).values
    assert (found.dtype, found.tolist()) == (dtype, values)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (2, 2), (3, 3), (4, 4), (9, 1), (40, 2), (40, 3), (2, 12), (9, 12)])
def test_bare_table_that_spio_wrote_needs_no_option(spio, name, shape):
    random = np.random.default_rng(0)
    counting = np.add.outer(*map(np.arange, shape))
    separator = "," if name == "a.csv" else "\t"
    for values in (random.integers(0, 4, shape), random.integers(-3, 4, shape) * 1.0, counting, -1 - counting):
        spio_cli.write(values, name, to_codec="table")
        assert np.array_equal(np.loadtxt(name, delimiter=separator, ndmin=2), values)
        assert np.array_equal(pd.read_csv(name, sep=separator, header=None), values)
        assert np.array_equal(spio_cli.read(name).to_scipy().toarray(), values)


def test_table_that_shows_itself_gets_no_plus_sign(spio):
    spio_cli.write(np.array([[0.5, 1.5], [2.5, 3.5]]), "a.csv", to_codec="table")
    assert Path("a.csv").read_text() == "0.5,1.5\n2.5,3.5\n"


def sales():
    random = np.random.default_rng(0)
    return pd.DataFrame({"shop": random.choice(list("abc"), 60), "good": random.choice(list("wxyz"), 60)})


def test_margins_of_a_cross_table_are_asked_about(spio):
    pd.crosstab(sales().shop, sales().good, margins=True).to_csv("in.csv")
    said = spio("convert", "in.csv", "a.npz", code=3).err
    assert "--input-totals drop gives 3 × 4" in said
    assert "--input-totals keep gives 4 × 5" in said
    found = read_quietly("in.csv", input_totals="drop")
    assert_same(found, pd.crosstab(sales().shop, sales().good).to_numpy())
    assert (list(found.row_labels), list(found.col_labels)) == (list("abc"), list("wxyz"))


@pytest.mark.parametrize("corner", ["", '""', "Row Labels", "spio_labels"])
def test_total_row_of_a_spreadsheet_is_asked_about_and_dropped_with_its_subtotals(spio, corner):
    rows = "".join(f"r{number},1.5,2\r\n" for number in range(100_000))
    saved("in.csv", f"{corner},a,b\r\n{rows}East Total,1,2\r\nlast,3,4\r\nGrand Total,5,6\r\n\r\n")
    assert "in.csv:100004: the row 'Grand Total' could" in spio("convert", "in.csv", "a.npz", code=3).err
    assert dense_of("in.csv", input_totals="drop")[-2:] == [[1.5, 2], [3, 4]]
    assert dense_of("in.csv", input_totals="keep")[-1] == [5, 6]


def test_total_row_that_version_1_1_could_have_written_opens_with_a_warning(spio):
    assert "--input-totals drop" in spio("convert", save_csv(",a,b\nx,1.0,2.0\nTotal,1.0,2.0\n"), "a.npz").err
    assert dense_of("a.npz") == [[1, 2], [1, 2]]


@pytest.mark.parametrize("first", ["a", "#a"])
def test_own_table_with_labels_like_totals_needs_no_option(spio, first):
    matrix = spio_cli.from_scipy(np.eye(2), row_labels=[first, "Total"], col_labels=["b", "all"])
    spio_cli.write(matrix, "a.csv", to_codec="table")
    assert "totals" not in spio("convert", "a.csv", "a.npz").err
    assert dense_of("a.npz") == [[1, 0], [0, 1]]


def test_columns_of_words_after_the_numbers_are_labels():
    found = read_quietly(save_csv("id,a,b,c,Remarks\nx,1.5,0,1,\ny,0,2,1,checked\nz,0,0,3,\n"))
    assert_same(found, np.array([[1.5, 0, 1], [0, 2, 1], [0, 0, 3]]))
    assert list(found.row_labels.columns["Remarks"]) == ["", "checked", ""]
    found = read_quietly(save_csv("length,width,depth,species\n5.1,3.5,1,setosa\n7.0,3.2,0,versicolor\n"))
    assert (list(found.row_labels), list(found.col_labels)) == (["setosa", "versicolor"], ["length", "width", "depth"])


@pytest.mark.parametrize("cell", ["12%", "$5", "n/a", "#DIV/0!", "5 kg"])
def test_last_column_of_spoilt_values_is_no_label(spio, cell):
    spio("convert", save_csv(f"id,a,b,c\nx,1.5,0,{cell}\ny,0,2,{cell}\n"), "a.npz", code=3)


def frame(rows=6, **options):
    return pd.DataFrame(np.random.default_rng(1).uniform(1, 9, (rows, 4)).round(3), **options)


@pytest.mark.parametrize("names", [[0, 0.5, 1, 2], [400.125, 400.25, 400.375, 400.5], [0.5, 0.1, 10, 2]])
def test_header_of_fractions_is_asked_about(spio, names):
    table = frame(columns=names, index=pd.Index(list("uvwxyz"), name="gene"))
    table.to_csv("in.csv")
    assert "--input-header gives 6 × 4" in spio("convert", "in.csv", "a.npz", code=3).err
    assert_same(read_quietly("in.csv", input_header=True), table.to_numpy())


def test_second_level_of_a_header_is_asked_about(spio):
    levels = pd.MultiIndex.from_product([["x", "y"], [1, 2]], names=["group", "repeat"])
    table = frame(columns=levels, index=list("klmnop"))
    table.to_csv("in.csv")
    assert "--input-skip 2 gives 6 × 4" in spio("convert", "in.csv", "a.npz", code=3).err
    assert_same(read_quietly("in.csv", input_skip=2), table.to_numpy())


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([7157, 672, 1956, 7157, 12, 9], name="entrez_id"),
        pd.Index([0, 0.5, 1, 1.5, 2, 2.5], name="time"),
        pd.MultiIndex.from_arrays([list("klmnop"), [7157, 672, 1956, 3, 12, 9]], names=["symbol", "number"]),
        pd.MultiIndex.from_product([["x", "y"], [1, 2, 3]]),
    ],
    ids=["repeated ids", "times", "ids after symbols", "two levels"],
)
def test_numbers_that_could_be_ids_never_become_values(spio, index):
    table = frame(columns=["s1", "s2", "s3", "s4"], index=index)
    table.to_csv("in.csv")
    assert f"--input-label-columns {index.nlevels} gives 6 × 4" in spio("convert", "in.csv", "a.npz", code=3).err
    assert_same(read_quietly("in.csv", input_label_columns=index.nlevels), table.to_numpy())


def test_column_called_id_in_a_table_of_version_1_1_holds_values():
    assert dense_of(save_csv(",id,time\nx,1.0,2.0\ny,3.0,4.0\n")) == [[1, 2], [3, 4]]


def test_header_behind_a_comment_sign_names_the_columns():
    np.savetxt("in.csv", frame(), delimiter=",", header="a,b,c,d")
    found = read_quietly("in.csv")
    assert_same(found, frame().to_numpy())
    assert list(found.col_labels) == list("abcd")


@pytest.mark.parametrize(("names", "high"), [("ABCDEFGHIJ", 1), ("zyxwvutsrq", 1), ("uvw", 7)])
def test_columns_named_by_letters_are_no_indices(names, high):
    values = np.random.default_rng(0).integers(1, 6, (30, len(names))) / high
    pd.DataFrame(values, columns=list(names)).convert_dtypes().to_csv("in.csv", index=False)
    assert_same(read_quietly("in.csv"), values)


ODD_LABELS = ["a #b", "a;b", "a::b", "3:0.5", "⋮", "(0,1)", "1,5", "#N/A", "7", "2.5", "id", "\xa0", *"ARNDIV"]


@in_one_folder
@given(
    rows=st.lists(st.sampled_from(ODD_LABELS), min_size=1, max_size=8),
    cols=st.lists(st.sampled_from(ODD_LABELS[:-1]), min_size=1, max_size=8),
    separator=st.sampled_from([",", "\t"]),
    scale=st.sampled_from([1, 0.5]),
)
def test_table_in_the_form_of_version_1_1_opens_whatever_its_labels(rows, cols, separator, scale):
    def cells(labels):
        return [f'"{label}"' if re.search(r"^[\s#]|[;,]", label) else label for label in labels]

    values = np.random.default_rng(0).integers(0, 4, (len(rows), len(cols))) * scale
    lines = [["", *cells(cols)], *([label, *map(str, row)] for label, row in zip(cells(rows), values, strict=True))]
    found = read_quietly(saved("in.txt", "".join(separator.join(line) + "\n" for line in lines)))
    assert (list(found.row_labels), list(found.col_labels)) == (rows, cols)
    assert_same(found, values)


def test_table_of_amino_acids_is_no_list():
    acids = list("ARNDCQEGHILKMFPSTWYV")
    scores = pd.DataFrame(np.arange(400).reshape(20, 20) % 7 - 3, index=pd.Index(acids, name="acid"), columns=acids)
    scores.to_csv("in.csv")
    assert_same(read_quietly("in.csv"), scores.to_numpy())


def test_name_with_a_comment_sign_stays_whole_above_numbered_rows():
    found = read_quietly(save_csv(",a,b,Rep #1\n0,1.5,2,1\n1,0,2.5,1\n"))
    assert list(found.col_labels) == ["a", "b", "Rep #1"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("site,u,v,w\nA,0,1,2\nB,3,0,1\nC,1,2,2\n", "--from table gives 3 × 3"),
        ("gene,s1,s2,s3\nx,5%,1,2\ny,7%,0,2\n", "column 2 holds numbers in a form"),
        ("k,a,b,Total,Pct\nx,1,2,3,0.3\ny,3,4,7,0.7\n", "the column 'Total' could"),
        ("area,city,a,b,c\nN,x,1.5,2,3\nS,y,3,4,7\n,Total,4.5,6,10\n", "--input-totals drop"),
        ("Sum of v,Column Labels,,\nRow Labels,a,b,c\nx,1,2,3\ny,3,4,7\n", "--input-skip 1 gives 2 × 3"),
        (",v,v,v\nn,1,2,3\na,,,\nx,1.5,1.6,2.5\ny,3.3,1.7,3.4\n", "--input-skip 3"),
    ],
)
def test_table_that_could_gain_or_lose_a_line_is_refused(spio, text, said):
    assert said in spio("convert", save_csv(text), "a.npz", code=3).err


def test_header_in_a_comment_goes_with_remarks():
    found = read_quietly(saved("in.tsv", "#OTU ID\tS1\tS2\ttaxonomy\no1\t1.5\t0\tBacteria\no2\t0\t2.5\tArchaea\n"))
    assert_same(found, np.diag([1.5, 2.5]))
    assert list(found.row_labels.columns["taxonomy"]) == ["Bacteria", "Archaea"]
