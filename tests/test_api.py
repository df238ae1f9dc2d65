import typing

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli import api
from spio_cli.core.options import keywords
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import arrays_of, parameters_of
from tests.support import assert_same, random_matrix, read_quietly, save_mtx

MATRIX = random_matrix(12, 12)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr"])
def test_scipy_bridge_copies_nothing(form):
    matrix = MATRIX.tobsr((2, 3)) if form == "bsr" else MATRIX.asformat(form)
    layout = spio_cli.from_scipy(matrix)
    back = layout.to_scipy()
    assert (layout.name, back.format) == (form, form)
    for name in ("data", "row", "col") if form == "coo" else ("data", "indices", "indptr"):
        assert np.shares_memory(getattr(back, name), getattr(matrix, name))


@pytest.mark.parametrize("form", ["lil", "dok", "dia"])
def test_other_scipy_forms_are_converted(form):
    assert_same(spio_cli.from_scipy(sp.csr_matrix(MATRIX).asformat(form)), MATRIX)


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_that_was_read_is_written_as_it_is(tmp_path, name):
    settings = {
        "hack_size": 64,
        "reorder_rows": True,
        "slice_size": 5,
        "block": 3,
        "order": "column",
        "ell_width": 1,
        "pitch_align": 32,
    }
    settings = {key: value for key, value in settings.items() if LAYOUTS[name].takes(key)} | {
        "base": 1,
        "index_type": "i64",
    }
    source = save_mtx(tmp_path / "a.mtx", MATRIX + sp.eye_array(12))
    layout = read_quietly(source, layout=name, **settings)
    assert isinstance(layout, getattr(spio_cli, LAYOUTS[name].class_name))
    assert_same(layout.to_scipy().toarray(), MATRIX + sp.eye_array(12))
    report = spio_cli.write(layout, tmp_path / "a.rsio")
    spio_cli.convert(source, tmp_path / "b.rsio", layout=name, **settings)
    assert (tmp_path / "a.rsio").read_bytes() == (tmp_path / "b.rsio").read_bytes()
    assert (report.parameters, report.layout_bytes) == (
        parameters_of(layout),
        sum(a.nbytes for a in arrays_of(layout).values()),
    )


def test_errors_carry_their_place_and_exit_code(tmp_path):
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n1 2 3\n")
    with pytest.raises(spio_cli.InputError, match=r"a\.mtx:3: column 2") as caught:
        spio_cli.read(tmp_path / "a.mtx")
    assert (caught.value.exit_code, caught.value.place.line) == (3, 3)
    assert not spio_cli.verify(tmp_path / "a.mtx").ok
    with pytest.raises(spio_cli.UsageError):
        spio_cli.read(tmp_path / "a.mtx", layout="hybrid")
    with pytest.raises(TypeError, match="lay_out"):
        spio_cli.read(tmp_path / "a.mtx", lay_out="hyb")


def test_layout_made_by_hand_is_validated_before_any_kernel_walks_it(tmp_path):
    wrong = spio_cli.Csr(shape=(1, 2), pointers=np.array([0, 1]), indices=np.array([7]), values=np.ones(1))
    with pytest.raises(spio_cli.InputError, match="index 7"):
        spio_cli.write(wrong, tmp_path / "a.rsio", layout="dense")


def test_numpy_types_are_taken_for_their_names(tmp_path):
    path = save_mtx(tmp_path / "a.mtx", np.eye(2))
    assert [spio_cli.read(path, dtype=dtype).values.dtype for dtype in (np.float32, np.dtype("int8"))] == [
        np.float32,
        np.int8,
    ]


@pytest.mark.parametrize("function", api.FUNCTIONS_WITH_OPTIONS)
def test_typed_keywords_are_the_real_ones(function):
    real = {name for group in api.option_groups(function) for name in group.declared}
    typed = typing.get_type_hints(getattr(keywords, f"{function.title()}Keywords"))
    assert set(typed) - {"replace_own_codec", "device"} == real - {
        "device"
    }  # these two are parameters of their functions


@pytest.mark.parametrize(
    "wrong",
    [
        {"transpose": "no"},
        {"threads": "2"},
        {"hack_size": 32.5, "layout": "hell"},
        {"block": (1, 2, 3), "layout": "bsr"},
    ],
    ids=str,
)
def test_keyword_of_the_wrong_type_is_refused(tmp_path, wrong):
    with pytest.raises(spio_cli.UsageError, match="takes"):
        spio_cli.read(save_mtx(tmp_path / "a.mtx", MATRIX), **wrong)


def test_numbers_and_numpy_scalars_still_serve_as_switches_and_counts(tmp_path):
    path = save_mtx(tmp_path / "a.mtx", MATRIX)
    assert_same(spio_cli.read(path, transpose=1, threads=np.int64(2), memory_limit=1e9), MATRIX.T)
    assert_same(spio_cli.read(path, transpose=np.False_), MATRIX)
