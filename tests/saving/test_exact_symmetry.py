"""One triangle is stored only where its mirror gives the matrix back."""

from pathlib import Path

import pytest

from spio_cli.transforms import symmetry


def save(kind, body):
    Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate {kind}\n2 2 {len(body.splitlines())}\n{body}\n")


def test_nan_in_one_part_does_not_hide_a_difference_in_the_other(spio):
    save("complex general", "1 2 nan 5\n2 1 -1 nan")
    assert spio("convert", "a.mtx", "b.mtx", "--symmetry", "auto", "--json").record["symmetry"] == "general"
    spio("verify", "a.mtx", "--require", "symmetric", code=1)
    save("complex symmetric", "1 2 nan 5\n2 1 -1 nan")
    assert "disagree" in spio("convert", "a.mtx", "c.mtx", code=3).err


@pytest.mark.parametrize("output", ["b.mtx", "b.rb", "b.h5"])
@pytest.mark.parametrize(
    ("kind", "body", "options"),
    [
        ("integer skew-symmetric", "2 1 0", ["--dtype", "float64"]),
        ("real skew-symmetric", "2 1 1\n2 1 -1", []),
        ("real general", "1 2 0\n2 1 -0.0", ["--symmetry", "auto"]),
    ],
)
def test_matrix_with_mirrored_zeros_equals_its_own_conversion(spio, kind, body, options, output):
    save(kind, body)
    said = spio("convert", "a.mtx", output, "--verify", *options).err
    assert "both triangles" in said or output.endswith(".h5")  # there they are the default
    spio("verify", output, "--against", "a.mtx")
    assert len({record["fingerprint"] for record in spio("info", "a.mtx", output, "--json", "-j1").records}) == 1


def test_skew_zero_whose_mirror_is_exact_stays_in_one_triangle(spio):
    save("real skew-symmetric", "2 1 0")
    assert spio("convert", "a.mtx", "b.mtx", "--verify", "--json").record["symmetry"] == "skew"


def test_reading_back_sees_the_triangle_that_was_not_stored(spio, monkeypatch):
    save("real general", "1 2 5\n2 1 7")
    monkeypatch.setattr(symmetry, "_first_fault", lambda *_: None)
    assert "does not read back" in spio("convert", "a.mtx", "b.mtx", "--symmetry", "auto", "--verify", code=1).err


def test_empty_pattern_is_not_written_as_skew(spio):
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate pattern general\n2 2 0\n")
    assert "pattern cannot be skew" in spio("convert", "a.mtx", "b.mtx", "--symmetry", "skew", code=4).err
