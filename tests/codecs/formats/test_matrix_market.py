import bz2
import gzip
import lzma
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from hypothesis import given

import spio_cli
from spio_cli.codecs.text.lines import chunks
from spio_cli.files import compression
from tests.support import assert_same, entries_of, matrices, mtx_text, random_matrix, read_quietly, save_mtx

REAL = "%%MatrixMarket matrix coordinate real general\n"


def saved(tmp_path, text):
    (tmp_path / "a.mtx").write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / "a.mtx"


@given(matrices(("float64", "complex128", "int64")))
def test_shuffled_file_is_read_and_scipy_reads_what_is_written(tmp_path, matrix):
    assert_same(spio_cli.read(save_mtx(tmp_path / "a.mtx", matrix, seed=1)), matrix)
    spio_cli.convert(tmp_path / "a.mtx", tmp_path / "b.mtx")
    assert_same(scipy.io.mmread(tmp_path / "b.mtx"), matrix)


@pytest.mark.parametrize("layout", ["coo", "dense"])
@pytest.mark.parametrize("symmetry", ["symmetric", "skew", "hermitian"])
def test_one_triangle_is_written_and_mirrored_as_scipy_does(tmp_path, symmetry, layout):
    half = random_matrix(40, 40, dtype="complex128")
    full = {"symmetric": half + half.T, "skew": half - half.T, "hermitian": half + half.conj().T}[symmetry]
    spio_cli.write(full, tmp_path / "a.mtx", symmetry="auto", layout=layout)
    spio_cli.convert(tmp_path / "a.mtx", tmp_path / "b.mtx")
    assert scipy.io.mminfo(tmp_path / "b.mtx")[5].startswith(symmetry)
    assert_same(scipy.io.mmread(tmp_path / "b.mtx"), full)
    assert_same(spio_cli.read(tmp_path / "b.mtx"), full)


def test_comments_survive_byte_for_byte(spio, tmp_path):
    text = REAL.encode() + b"% caf\xe9\n%\n%% \xe8\xa1\x8c\n1 1 1\n1 1 2.5\n"
    assert spio("convert", saved(tmp_path, text), "-", "--to", "mtx").raw == text


def test_float32_keeps_its_type_and_its_bits(tmp_path):
    spio_cli.write(np.array([[0.1]], np.float32), tmp_path / "a.mtx")
    assert (tmp_path / "a.mtx").read_text().endswith("\n1 1\n0.1\n")
    assert spio_cli.read(tmp_path / "a.mtx").values.tobytes() == np.float32(0.1).tobytes()


ODD_LINES = {
    "crlf": "{} {} {}.5\r",
    "tabs": "{}\t{}\t{}.5",
    "padded": "  {:8} {:8} {:12}.5   ",
    "d exponent": "{} {} {}5D-1",
    "float indices": "{}.0 {}.000e+00 {}.5",
    "commas": "{}, {}, {}.5",
    "blank lines": "\n{} {} {}.5\n",
    "comments": "% next\n{} {} +{}.5",
    "long mantissa": "{} {} {}.500000000000000000000000000",
}


@pytest.mark.parametrize("form", ODD_LINES.values(), ids=ODD_LINES)
def test_oddity_through_a_whole_file_is_read(tmp_path, form):
    count = 5000
    text = f"{REAL}{count} 7 {count}\n" + "".join(form.format(k + 1, k % 7 + 1, k) + "\n" for k in range(count))
    assert entries_of(saved(tmp_path, text)) == [(k, k % 7, k + 0.5) for k in range(count)]


@pytest.mark.parametrize("earlier_odd_lines", [0, 60], ids=["plain", "odd"])
@pytest.mark.parametrize(
    "line",
    ["1 2 3x", "1 2 3.5.1", "1 2 1e", "1 2 1_0", "1 2 --1", "1 2-3", "1 2 1-2", "1.5 2 3", "1 2 3 4", "1 2", "1 2 2,5",
     "1 2 3%", "1 2 .", "1 2 infx", "1 2 \u0663", "-1 2 3", "0 2 3", "1 10 3", "18446744073709551617 2 3", "1 2 3\0",
     "1 2 3\r4 5 6", "1 2 1e5 x"],
)  # fmt: skip
def test_line_is_never_read_in_part(spio, tmp_path, line, earlier_odd_lines):
    before = "1 1 1D0\n" * earlier_odd_lines + "\n" * 70_000
    text = f"{REAL}9 9 {earlier_odd_lines + 2}\n{before}{line}\n2 2 2\n"
    result = spio("convert", saved(tmp_path, text), "a.csr", code=3)
    assert f"a.mtx:{70_003 + earlier_odd_lines}: " in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(tmp_path, encoding, newline):
    matrix = random_matrix(9, 9)
    assert_same(spio_cli.read(saved(tmp_path, mtx_text(matrix).replace("\n", newline).encode(encoding))), matrix)


@pytest.mark.parametrize("size", [7, 64, 1000])
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["file", "stream"])
def test_result_and_line_numbers_do_not_depend_on_chunk_boundaries(spio, tmp_path, monkeypatch, size, pack):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
    matrix = random_matrix(30, 30)
    text = mtx_text(matrix, seed=2).replace("3\n", "3\n\n% " + "long " * 300 + "\n").rstrip()
    assert_same(read_quietly(saved(tmp_path, pack(text.encode()))), matrix)
    result = spio("convert", saved(tmp_path, pack(f"{text}\nbad".encode())), "a.csr", code=3)
    assert f"a.mtx:{text.count(chr(10)) + 2}: " in result.err


def test_fraction_late_in_an_integer_file_makes_all_of_it_real(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 64)
    values = [*range(1, 3000), 0.5]
    lines = "".join(f"{row} 1 {value}\n" for row, value in enumerate(values, 1))
    path = saved(tmp_path, REAL.replace("real", "integer") + f"3000 1 3000\n{lines}")
    for limit in (None, "200k"):
        spio_cli.convert(path, tmp_path / "a.rsio", memory_limit=limit)
        assert read_quietly(tmp_path / "a.rsio").values.tolist() == values


def test_file_that_counts_from_0_needs_the_option(spio, tmp_path):
    path = saved(tmp_path, REAL + "2 2 2\n1 1 5\n0 1 3.5\n")
    assert spio("convert", path, "a.csr", code=3).err.splitlines()[1:] == [
        "  0 1 3.5",
        "  ^",
        "hint: if the whole file counts from 0, pass --input-base 0",
    ]
    assert entries_of(path, input_base=0) == [(0, 1, 3.5), (1, 1, 5.0)]


PACKERS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": compression._zstd()}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compression_is_known_by_content_and_written_by_name(spio, suffix):
    library, matrix = PACKERS[suffix], random_matrix(50, 50)
    text = mtx_text(matrix).encode()
    packed = library.compress(text[:999]) + library.compress(text[999:])
    spio("convert", "-", f"a.csr.{suffix}", stdin=packed)
    plain = spio("convert", "-", "-", "--to", "rocalution", stdin=text).raw
    assert library.decompress(Path(f"a.csr.{suffix}").read_bytes()) == plain
    assert spio("convert", f"a.csr.{suffix}", "-", "--to", "mtx").raw == text
    for damaged in (packed[:-3], packed[:-60] + bytes(9) + packed[-51:]):
        spio("convert", "-", "b.csr", stdin=damaged, code=3)
