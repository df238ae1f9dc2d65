"""Random matrices through every codec and layout that can hold them."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from tests.support import DTYPES, assert_same, matrices, random_matrix, read_quietly

# These do not show what they are, or do not hold every matrix, so they have tests of their own.
APART = ("table", "hypre", "libsvm", "metis")
BOTH_WAYS = [codec for codec in CODECS.values() if codec.reads and codec.layouts and codec.name not in APART]
PAIRS = [pytest.param(codec, layout, id=f"{codec.name}-{layout}") for codec in BOTH_WAYS for layout in codec.layouts]
ODD_VALUES = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, -2.2250738585072014e-308, 1.7976931348623157e308, 0.1, 1e22]


def each(keep):
    return pytest.mark.parametrize("codec", [codec for codec in BOTH_WAYS if keep(codec)], ids=lambda codec: codec.name)


def read_back(codec, path, dtype):
    return read_quietly(path, **({"input_dtype": dtype} if codec.unrecorded else {}))


def fitted(matrix, codec, layout):
    """The matrix in a shape that the layout neither pads nor refuses."""
    rows, cols = matrix.shape
    if layout == "mcsr" or (layout, codec.name) == ("dia", "rocsparseio"):
        rows = cols = min(rows, cols)
    if LAYOUTS[layout].takes("block"):
        rows, cols = rows // 2 * 2, cols // 2 * 2
    matrix = sp.csr_array(matrix[:rows, :cols])
    if layout == "mcsr":
        matrix = sp.csr_array(np.where(np.eye(rows, dtype=bool), 7, matrix.toarray()).astype(matrix.dtype))
    return matrix


@pytest.mark.parametrize(("codec", "layout"), PAIRS)
@settings(max_examples=12)
@given(data=st.data())
def test_matrix_reads_back_the_same(codec, layout, data):
    has_complex = "complex128" in codec.dtypes
    matrix = fitted(data.draw(matrices([d for d in DTYPES if has_complex or "complex" not in d], 40)), codec, layout)
    widths = [width for width in codec.index_types if width != "u16" or not LAYOUTS[layout].signed]
    options = {"base": data.draw(st.sampled_from(codec.bases)), "index_type": data.draw(st.sampled_from(widths))}
    if LAYOUTS[layout].takes("order"):
        options["order"] = data.draw(st.sampled_from(["row", "column"]))
    is_pattern = codec.dtypes == ("bool",) or data.draw(st.sampled_from([False, False, False, True]))
    if codec.name == "bsmtx":
        matrix = sp.csr_array(np.kron(matrix.toarray()[::2, ::2], np.ones((2, 2))))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matrix")  # no extension: the content must tell
        done = spio_cli.write(
            matrix, path, to_codec=codec.name, layout=layout, pattern=is_pattern, verify=True, **options
        )
        assert_same(read_back(codec, path, done.dtype), matrix != 0 if is_pattern else matrix)


@each(lambda codec: "float64" in codec.dtypes)
@pytest.mark.parametrize("dtype", ["float64", "complex128", "float32"])
def test_values_survive_bit_for_bit(codec, dtype, tmp_path):
    if "complex" in dtype and dtype not in codec.dtypes:
        dtype = "float64"
    bits = np.random.default_rng(1).integers(0, 2**63, 3000).view(np.float64)
    with np.errstate(all="ignore"):
        numbers = np.concatenate([ODD_VALUES, bits[np.isfinite(bits)][:2000], 10.0 ** np.arange(-20, 20)])
        values = numbers.view(dtype) if dtype == "complex128" else numbers.astype(dtype)
    matrix = sp.csr_array((values, np.arange(len(values)), [0, len(values)]))
    spio_cli.write(matrix, tmp_path / "matrix", to_codec=codec.name)
    found = read_quietly(tmp_path / "matrix").values
    if codec.layouts == ("dense",):
        values = values[[any(value.tobytes()) for value in values]]  # +0 is fill
    assert found.tobytes() == values.astype(found.dtype).tobytes()


@each(lambda codec: "int64" in codec.dtypes)
def test_long_integers_survive(codec, tmp_path):
    matrix = sp.csr_array(np.array([[2**63 - 1, 0], [-(2**63), 2**53 + 1]]))
    spio_cli.write(matrix, tmp_path / "matrix", to_codec=codec.name)
    assert read_quietly(tmp_path / "matrix").values.tolist() == [2**63 - 1, -(2**63), 2**53 + 1]


@each(lambda codec: len(codec.symmetries) > 1)
@pytest.mark.parametrize("symmetry", ["symmetric", "skew", "hermitian"])
def test_one_triangle_stands_for_both(codec, symmetry, tmp_path):
    half = random_matrix(9, 9, 0.4, "complex128")
    matrix = sp.csr_array(half + {"symmetric": half.T, "skew": -half.T, "hermitian": half.conj().T}[symmetry])
    for layout in codec.layouts:
        done = spio_cli.write(
            matrix, tmp_path / "matrix", to_codec=codec.name, layout=layout, symmetry=symmetry, verify=True
        )
        assert done.symmetry == symmetry
        assert_same(read_quietly(tmp_path / "matrix"), matrix)


def contents(path):
    if not path.is_dir():
        return path.read_bytes()
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


PIECEWISE = [codec for codec in CODECS.values() if codec.piecewise and codec.name not in ("hypre", "metis")]


@pytest.mark.parametrize("codec", PIECEWISE, ids=lambda codec: codec.name)
def test_bands_give_the_same_bytes_as_memory(codec, tmp_path):
    sp.save_npz(tmp_path / "in.npz", sp.coo_array(random_matrix(400, 300, 0.1).T), compressed=False)
    for layout in {codec.layouts[0], "hell"} & set(codec.layouts):
        whole, banded = (tmp_path / f"{layout}-{name}" for name in ("whole", "banded"))
        options = {"to_codec": codec.name, "layout": layout}
        assert not spio_cli.convert(tmp_path / "in.npz", whole, **options).in_bands
        assert spio_cli.convert(tmp_path / "in.npz", banded, memory_limit="600K", **options).in_bands
        assert contents(whole) == contents(banded)


@each(lambda codec: not codec.code.write_folder)
def test_pipes_and_compression_change_nothing(codec, spio):
    matrix = sp.csr_array(np.kron(random_matrix(8, 6).toarray() != 0, np.ones((2, 2))))
    spio_cli.write(matrix, "out.gz", to_codec=codec.name)
    piped = spio("convert", "out.gz", "-", "--to", codec.name).raw
    spio("convert", "-", "out.npz", stdin=piped)
    assert_same(sp.load_npz("out.npz"), matrix)


@each(lambda codec: not codec.code.write_folder)
@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_file_that_is_cut_short_is_refused(codec, share, spio):
    spio_cli.write(random_matrix(40, 40), "whole", to_codec=codec.name, pattern=codec.dtypes == ("bool",))
    data = Path("whole").read_bytes()
    Path("cut").write_bytes(data[: int(share * len(data))])
    assert "cut" in spio("convert", "cut", "out.mtx", code=3).err
    assert not Path("out.mtx").exists()
