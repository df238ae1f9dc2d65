"""A text file that is cut inside its last number."""

import gzip
from pathlib import Path

import pytest

MTX = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 1.2345"


def places_of_note(result):
    return [notice["places"] for notice in result.record["notices"] if notice["rule"] == "no_final_newline"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        (MTX, 4),
        ("%%MatrixMarket matrix array real general\n2 1\n1\n2.5", 4),
        ("0 0 1.5\n1 1 2.5", 2),
        ("value,row,col\n1.5,0,0\n2.5,1,1", 3),
        ("2, 20, 2\n0 1 2\n0 1", 3),
    ],
)
def test_missing_newline_is_a_note_that_does_not_fail_a_strict_check(spio, pack, text, line):
    Path("a").write_bytes(pack(text.encode()))
    assert places_of_note(spio("verify", "a", "--strict", "--json")) == [[{"line": line}]]


@pytest.mark.parametrize("ending", ["\n", " ", "\r", "\n% done"])
def test_number_that_something_follows_is_known_to_be_whole(spio, ending):
    Path("a.mtx").write_bytes((MTX + ending).encode())
    assert places_of_note(spio("info", "a.mtx", "--json")) == []


@pytest.mark.parametrize("name", ["a.edges", "a.el"])
def test_spios_own_edge_list_without_its_newline_is_truncated(spio, name):
    Path("a.mtx").write_text(f"{MTX}e-10\n")
    spio("convert", "a.mtx", name)
    Path(name).write_bytes(Path(name).read_bytes().removesuffix(b"e-10\n"))
    assert [each["rule"] for each in spio("verify", name, "--json", code=1).record["findings"]] == ["truncated"]
    spio("convert", name, "b.mtx", code=3)
