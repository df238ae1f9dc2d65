"""tar and ZIP archives, made with the standard library."""

import gzip
import io
import os
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import spio_cli
from tests.codecs.support import dense, saved
from tests.foreign_samples import SQUARE
from tests.support import assert_same, mtx_text, random_matrix, read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder

MATRIX, LARGER = random_matrix(3, 3, 0.6), random_matrix(200, 200, 0.4)
RHS = "%%MatrixMarket matrix array real general\n3 1\n1\n2\n3\n"
COLLECTION = {
    "GD_b/GD_b_aux.mtx": mtx_text(LARGER),
    "GD_b/GD_b_b.mtx": RHS,
    "GD_b/._GD_b.mtx": "\0\5\26\7",
    "GD_b/GD_b_nodename.txt": "1 2\n3 4\n",
    "GD_b/GD_b.mtx": mtx_text(MATRIX),
}
KINDS = ["in.tar", "in.tar.gz", "in.tar.xz", "in.zip"]


def pack(path, members):
    members = {name: text.encode() if isinstance(text, str) else text for name, text in members.items()}
    if path.endswith("zip"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return path
    with tarfile.open(path, "w:" + path.partition(".tar")[2][1:]) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


@pytest.mark.parametrize("path", KINDS)
def test_member_named_like_its_folder_is_the_matrix(spio, path):
    said = spio("convert", pack(path, COLLECTION), "out.mtx").err
    assert "GD_b_aux, GD_b_b, GD_b/GD_b_nodename.txt" in said
    assert_same(scipy.io.mmread("out.mtx"), MATRIX)
    assert sorted(os.listdir()) == [path, "out.mtx"]
    for name in ("GD_b_aux", "GD_b_aux.mtx", "GD_b/GD_b_aux.mtx"):
        assert_same(read_quietly(path, object=name), LARGER)


@pytest.mark.parametrize("path", KINDS)
def test_piped_archive_carries_every_member_over_with_the_matrix_first(spio, path):
    spio("convert", "-", "out.mat", stdin=Path(pack(path, COLLECTION)).read_bytes())
    assert [name for name, *_ in scipy.io.whosmat("out.mat")] == ["GD_b", "GD_b_aux", "GD_b_b"]
    np.testing.assert_array_equal(scipy.io.loadmat("out.mat")["GD_b_b"], [[1], [2], [3]])


@pytest.mark.parametrize("path", ["in.tar.gz", "in.zip"])
@pytest.mark.parametrize("name", ["m.npz", "m.petsc", "m.h5", "m.mat", "m.rb.gz", "m.tsv"])
def test_lone_member_may_have_any_codec(spio, path, name):
    spio_cli.write(LARGER, name)
    assert_same(read_quietly(pack(path, {"README": "About this file.\n", name: Path(name).read_bytes()})), LARGER)


def test_no_member_is_guessed_at(spio):
    pack("in.zip", {"a/m.mtx": mtx_text(MATRIX), "b/m.mtx": mtx_text(LARGER)})
    assert "[1] b_m_mtx" in spio("convert", "in.zip", "out.mtx", code=2).err


@pytest.mark.parametrize(("main", "cause"), [("\0" * 99, "no format"), (mtx_text(MATRIX) + "x\n", "GD_b/GD_b.mtx:")])
def test_damaged_matrix_is_not_replaced_by_another_member(spio, main, cause):
    assert cause in spio("convert", pack("in.tar", COLLECTION | {"GD_b/GD_b.mtx": main}), "out.mtx", code=3).err


@pytest.mark.parametrize("path", KINDS)
def test_archive_that_is_cut_short_is_refused(spio, path):
    data = Path(pack(path, dict(reversed(COLLECTION.items())))).read_bytes()
    said = spio("convert", "-", "out.mtx", stdin=data[: len(data) // 2], code=3).err
    assert "fetch" in said


def test_damaged_header_does_not_pass_for_the_end(spio):
    data = Path(pack("in.tar", COLLECTION)).read_bytes().replace(b"GD_b/GD_b.mtx", b"GD_b/GD_c.mtx")
    assert "damaged" in spio("convert", "-", "out.mtx", stdin=data, code=3).err


def test_checksum_after_the_end_mark_is_checked(spio):
    data = bytearray(gzip.compress(Path(pack("in.tar", COLLECTION)).read_bytes() + bytes(1 << 20)))
    data[-6] ^= 1
    assert "damaged" in spio("convert", "-", "out.mtx", stdin=bytes(data), code=3).err


def test_npz_without_a_matrix_is_refused(spio):
    np.savez("in.npz", x=np.ones((2, 2, 2)))
    assert "no matrix" in spio("convert", "in.npz", "out.mtx", code=3).err


def test_tar_without_a_mark_is_read():
    text = Path(save_mtx("a.mtx", SQUARE)).read_bytes()
    member = tarfile.TarInfo("a.mtx")
    member.size = len(text)
    header = bytearray(member.tobuf(tarfile.USTAR_FORMAT)[:257].ljust(512, b"\0"))
    header[148:156] = b" " * 8
    header[148:156] = b"%06o\0 " % sum(header)
    np.testing.assert_array_equal(dense(saved("old", bytes(header) + text.ljust(512 * 3, b"\0"))), SQUARE)


@pytest.mark.parametrize("path", ["in.tar.gz", "in.zip"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p_b.mtx", ""),
        ("p_b.mtx", "\0" * 99),
        ("p_b.mtx", "version https://git-lfs.github.com/spec/v1\n"),
        ("p_b.mtx", RHS[:41]),
        ("p_b.mtx", "3 1\n1\n2\n3\n"),
        ("p_b.mtx", "not found\n"),
        ("p_b.mm", RHS[20:]),
        ("p_b.mat", ""),
        ("p_b.rb", "version https://git-lfs.github.com/spec/v1\n"),
        ("p_b.graph", "3 2\n2 x\n"),
        ("p_b.petsc", ""),
        ("p_b.npy", b"\x93NUMPY\1\0v\0{'descr'"),
    ],
)
def test_member_named_as_a_matrix_that_cannot_be_read_fails_the_archive(spio, path, name, text):
    pack(path, {"p/p.mtx": mtx_text(MATRIX), f"p/{name}": text})
    assert name in spio("convert", path, "out.petsc", "-q", code=3).err
    assert name in spio("verify", path, code=1).out
    spio("convert", path, "out.mtx", "--object", "p")
    assert_same(scipy.io.mmread("out.mtx"), MATRIX)


def test_members_that_hold_something_else_fail_nothing(spio):
    scipy.io.savemat("notes.mat", {"author": "nobody"})
    np.save("names.npy", np.array(["a", "b"]))
    others = {name: Path(name).read_bytes() for name in ("notes.mat", "names.npy")}
    spio("verify", pack("in.tar", {"p/p.mtx": mtx_text(MATRIX), "tool.bin": "\0\1", "log.csv": "", **others}))


@pytest.mark.parametrize("zeroed", [512, 1024])
def test_zeroed_header_does_not_pass_for_the_end(spio, zeroed):
    data = bytearray(Path(pack("in.tar", {"p/p.mtx": mtx_text(MATRIX), "p/p_b.mtx": mtx_text(LARGER)})).read_bytes())
    start = data.index(b"p/p_b.mtx")
    data[start : start + zeroed] = bytes(zeroed)
    assert f"byte {start}: a header" in spio("convert", "-", "out.mtx", stdin=bytes(data), code=3).err


def test_old_bytes_in_the_padding_after_the_end_mark_are_no_fault():
    data = Path(pack("in.tar", {"p/p.mtx": mtx_text(MATRIX)})).read_bytes()
    assert_same(read_quietly(saved("padded.tar", data[:2048].ljust(len(data), b"7"))), MATRIX)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plot.rb", 'puts "hi"\n'),
        ("steel.mat", "newmtl steel\nKa 0.1 0.1 0.1\n"),
        ("View.mm", "#import <x>\n"),
        ("deps.graph", "digraph {a->b}\n"),
    ],
)
def test_text_of_another_kind_under_a_shared_extension_is_only_left_out(spio, name, text):
    pack("in.tar", {"p/p.mtx": mtx_text(MATRIX), f"p/{name}": text})
    assert name in spio("convert", "in.tar", "out.mtx").err
    assert_same(scipy.io.mmread("out.mtx"), MATRIX)
    spio("verify", "in.tar", "--strict")


def test_members_are_matched_whichever_folder_was_packed(spio):
    members = {"p.mtx": mtx_text(MATRIX), "doc/README": "Notes\n"}
    pack("a.tar", {f"p/{name}": text for name, text in members.items()})
    spio("diff", "a.tar", pack("b.tar", {f"./{name}": text for name, text in members.items()}), "--strict")
    assert "c.tar lacks p/doc/README" in spio("diff", "a.tar", pack("c.tar", {"p.mtx": members["p.mtx"]}), code=1).out
