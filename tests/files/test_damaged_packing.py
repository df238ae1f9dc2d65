"""Damage to a compressed file is called that, and not what it does to the text."""

import bz2
import gzip
import lzma
from pathlib import Path

import pytest

LINES = 1_500_000  # so that a bad line is met before the checksum
TEXT = b"%%%%MatrixMarket matrix coordinate real general\n9 9 %d\n2 2 225\n" % (LINES + 1) + b"1 1 1.5\n" * LINES


@pytest.mark.parametrize(("sound", "changed"), [(b"2 2 225", b"2 2 2 5"), (b"general", b"genera|")])
def test_bad_line_is_blamed_on_damage_only_if_the_checksum_fails(spio, sound, changed):
    Path("a.mtx.gz").write_bytes(gzip.compress(TEXT, compresslevel=0).replace(sound, changed))
    assert "gzip data is damaged" in spio("convert", "a.mtx.gz", "a.npz", code=3).err
    report = spio("verify", "a.mtx.gz", "--json", code=1).record
    assert [finding["rule"] for finding in report["findings"]] == ["damaged"]
    Path("a.mtx.gz").write_bytes(gzip.compress(TEXT.replace(sound, changed), compresslevel=0))
    assert "gzip" not in spio("convert", "a.mtx.gz", "a.npz", code=3).err


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
@pytest.mark.parametrize("junk", [b"junk", b"junk" * 99])
def test_junk_after_a_whole_file_is_not_called_a_cut(spio, library, junk):
    Path("a.mtx").write_bytes(library.compress(b"%%MatrixMarket matrix array real general\n1 1\n1\n") + junk)
    assert "other bytes follow" in spio("convert", "a.mtx", "a.npz", code=3).err
