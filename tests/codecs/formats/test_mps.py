"""Linear programs, against HiGHS."""

import highspy
import numpy as np
import pytest
import scipy.sparse as sp

from tests.codecs.support import dense, saved
from tests.foreign_samples import TEXTS
from tests.support import assert_matches_manifest, assert_same, manifest, read_quietly

pytestmark = pytest.mark.usefixtures("spio")


def assert_agrees_with_highs(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.readModel(str(path))
    model = highs.getModel()
    program, columns = model.lp_, model.lp_.a_matrix_
    shape = (program.num_row_, program.num_col_)
    found = read_quietly(path)
    assert_same(found, sp.csc_array((columns.value_, columns.index_, columns.start_), shape).toarray())
    assert (list(found.row_labels), list(found.col_labels)) == (program.row_names_, program.col_names_)
    for name in ("row_lower", "row_upper", "col_lower", "col_upper"):
        np.testing.assert_array_equal(dense(path, object=name).ravel(), getattr(program, f"{name}_"))
    np.testing.assert_array_equal(dense(path, object="objective").ravel(), program.col_cost_)
    if marks := [int(mark) for mark in program.integrality_]:
        assert dense(path, object="integrality").ravel().tolist() == marks
    if (hessian := model.hessian_).dim_:
        lower = sp.csc_array((hessian.value_, hessian.index_, hessian.start_), (hessian.dim_,) * 2).toarray()
        np.testing.assert_array_equal(dense(path, object="Q"), lower + np.tril(lower, -1).T)


@pytest.mark.parametrize("entry", manifest("wanted"))
def test_real_file_matches_its_manifest_and_highs(entry):
    assert_matches_manifest(read_quietly(entry["path"], layout="coo"), entry)
    if entry["format"] == "mps":
        assert_agrees_with_highs(entry["path"])


@pytest.mark.parametrize("seed", range(5))
def test_program_that_highs_wrote_comes_back(seed):
    random = np.random.default_rng(seed)
    rows, cols = 9, 12
    matrix = sp.csc_array(random.integers(-3, 4, (rows, cols)) / 4)
    program = highspy.HighsLp()
    program.num_row_, program.num_col_ = rows, cols
    program.col_cost_ = random.integers(-5, 5, cols)
    program.col_lower_, program.col_upper_ = (
        random.choice([-np.inf, -2, 0, 1], cols),
        random.choice([1, 7, np.inf], cols),
    )
    program.row_lower_, program.row_upper_ = random.choice([-np.inf, 0, 2], rows), random.choice([2, 5], rows)
    program.integrality_ = [highspy.HighsVarType(int(mark)) for mark in [1, *random.integers(0, 2, cols - 1)]]
    columns = program.a_matrix_
    columns.start_, columns.index_, columns.value_ = matrix.indptr, matrix.indices, matrix.data
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.passModel(program)
    highs.writeModel("a.mps")
    assert_agrees_with_highs("a.mps")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("ENDATA\n", "", "ends before ENDATA"),
        ("   LIM                1.5", "   NONE               1.5", ":8: no row is called 'NONE'"),
        (" E  MY", " X  MY", ":5: 'X' is no type of row"),
        (" UP B", " XX B", ":16: 'XX' is no type of bound"),
    ],
)
def test_fault_is_named_with_its_place(spio, old, new, said):
    assert said in spio("info", saved("a.mps", TEXTS["mps-fixed.mps"][0].replace(old, new)), code=3).err


def program(head="", rows="", entries="", tail=""):
    text = f"NAME t\n{head}ROWS\n N cost\n L r\n{rows}COLUMNS\n x cost 1 r 2\n y r 3\n{entries}{tail}ENDATA\n"
    return saved("a.mps", text)


def test_huge_bounds_are_infinite():
    assert_agrees_with_highs(program(tail="RHS\n b r 1e30\nBOUNDS\n UP b x 1e30\n LO b y -1e20\n UP b y 9e19\n"))
    assert dense("a.mps", object="col_upper").ravel().tolist() == [np.inf, 9e19]


def test_dollar_starts_a_comment_unless_names_have_one():
    program(rows=" G s $ second\n", entries=" y s 4 $r 5\n", tail="RHS\n b r 7 $ the limit\n")
    assert dense("a.mps").tolist() == [[2, 3], [0, 4]]
    assert dense("a.mps", object="row_upper").ravel().tolist() == [7, np.inf]
    assert_agrees_with_highs(program(rows=" G $s\n", entries=" z r 4 $s 5\n"))


@pytest.mark.parametrize("head", ["OBJNAME\n other\n", "OBJNAME other\n"])
def test_objname_picks_the_objective(spio, head):
    assert dense(program(head, " N other\n", " y other 7\n"), object="objective").ravel().tolist() == [0, 7]
    assert "no row of type N" in spio("info", program(head), code=3).err


def test_lazy_rows_are_constraints_and_cuts_are_not():
    program(rows="USERCUTS\n L cut\nLAZYCONS\n G lazy\n", entries=" y lazy 4 cut 5\n", tail="RHS\n b lazy 6 cut 1\n")
    assert dense("a.mps").tolist() == [[2, 3], [0, 4]]
    assert dense("a.mps", object="row_lower").ravel().tolist() == [-np.inf, 6]


def test_quadobj_with_both_triangles_is_refused_and_qmatrix_takes_them(spio):
    assert "QMATRIX" in spio("info", program(tail="QUADOBJ\n x y 1\n y x 1\n"), code=3).err
    assert dense(program(tail="QMATRIX\n x y 1\n y x 1\n"), object="Q").tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("row", ["", "cost"])
def test_qsection_of_the_objective_is_one_triangle_of_q(row):
    assert dense(program(tail=f"QSECTION {row}\n x x 2\n x y 1\n"), object="Q").tolist() == [[2, 1], [1, 0]]


@pytest.mark.parametrize(
    ("entries", "tail", "said"),
    [
        (" y r 3\n", "", "stored more than once"),
        (" y cost 1 cost 1\n", "", "column 'y' is in the objective more than once"),
        ("", "RHS\n b r 1\n b r 2\n", ":10: RHS gives this row another value"),
        ("", "RANGES\n b r 1 r 2\n", ":9: RANGES gives this row another value"),
        ("", "BOUNDS\n UP b x 4\n LO b x 1\n FX b x 1\n", ":11: this column has another such bound"),
    ],
)
def test_repeat_that_solvers_read_differently_is_refused(spio, entries, tail, said):
    assert said in spio("convert", program(entries=entries, tail=tail), "a.npz", code=3).err


@pytest.mark.parametrize("tail", ["RHS\n b r nan\n", "RANGES\n b r nan\n", "BOUNDS\n UP b x nan\n"])
def test_nan_is_not_taken_for_a_bound_that_is_left_out(spio, tail):
    assert ":9: nan cannot be a bound" in spio("convert", program(tail=tail), "a.npz", code=3).err


def test_repeated_entries_can_be_summed_on_request():
    assert dense(program(entries=" y r 4\n"), duplicates="sum").tolist() == [[2, 7]]


def test_bound_may_be_repeated_or_narrow_a_free_column():
    program(tail="BOUNDS\n FR b x\n UP b x 4\n UP b x 4\n")
    assert [dense("a.mps", object=name)[0, 0] for name in ("col_lower", "col_upper")] == [-np.inf, 4]
