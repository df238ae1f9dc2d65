"""`--format same`, and the notices for options that change nothing."""

from pathlib import Path

import pytest

import spio_cli
from tests.support import ROOT

HEAT = ROOT / "examples" / "heat.mtx"
STORED = [
    "hell --hack-size 64 --reorder-rows",
    "hyb --ell-width 1",
    "sell --slice-size 4",
    "ell --pitch-align 32",
    "bsr --block 1x101 --order column",
    "bell --block 101x101 --dialect rocsparse",
]


@pytest.mark.parametrize("stored", STORED)
def test_same_keeps_the_layout_and_its_absence_is_mentioned(spio, stored):
    spio("convert", HEAT, "a.rsio", "--format", *stored.split())
    assert spio("convert", "a.rsio", "-o", "b.rsio", "--format", "same", "--verify").err == ""
    assert Path("b.rsio").read_bytes() == Path("a.rsio").read_bytes()
    assert "--format same" in spio("convert", "a.rsio", "-o", "c.rsio", "--format", stored.split()[0], "--pad").err


def test_same_gives_way_to_given_parameters_and_is_checked_like_any_layout(spio):
    spio("convert", HEAT, "a.npz", "--format", "hyb", "--ell-width", 1)
    record = spio("convert", "a.npz", "b.csr", "--format", "same", "--partition", "max", "--json").record
    assert (record["codec"], record["parameters"]) == (
        "rocsparseio",
        {"width": spio_cli.read(HEAT, layout="ell").width},
    )
    assert "cannot hold the layout hyb" in spio("convert", "a.npz", "b.mtx", "--format", "same", code=4).err
    spio("convert", "a.npz", "b.rsio", "--format", "same", "--hack-size", 64, code=2)


def test_read_and_bench_take_same(spio):
    spio("convert", HEAT, "a.npz", "--format", "hell", "--hack-size", 64, "--reorder-rows")
    hell = spio_cli.read("a.npz", layout="same")
    assert (hell.name, hell.hack_size, hell.row_order is not None) == ("hell", 64, True)
    rows = spio("bench", "a.npz", "--format", "same", "--backend", "cpu", "--max-time", 0.01, "--json").record[
        "results"
    ]
    assert rows
    assert all((row["layout"], row["options"]) == ("hell", {"hack_size": 64, "reorder_rows": True}) for row in rows)


@pytest.mark.parametrize(
    ("output", "option"),
    [
        ("b.mtx", "--input-base 1"),
        ("b.mtx", "--input-dtype float32"),
        ("b.npz", "--output-name A"),
        ("b.npz", "--dialect rocsparse"),
        ("b.npz --format dense", "--base 1"),
        ("b.npz --format dense", "--index-type i64"),
        ("b.npz --format coo", "--pointer-type i64"),
        ("b.mtx", "--index-type i64"),
        ("b.mat --format dense", "--order row"),
    ],
)
def test_option_that_changes_nothing_gets_a_notice(spio, output, option):
    spio("convert", HEAT, "a.csr")
    name = Path(output.split()[0])
    spio("convert", "a.csr", *output.split())
    without = name.read_bytes()
    notice = spio("convert", "a.csr", *output.split(), *option.split()).err
    assert option.split()[0] in notice
    assert "is ignored" in notice
    assert name.read_bytes() == without


@pytest.mark.parametrize(
    "arguments", ["a.petsc --format dense --index-type i64", "a.npz --format sell --pointer-type i64 --base 1"]
)
def test_option_that_applies_gets_no_such_notice(spio, arguments):
    assert "ignored" not in spio("convert", HEAT, *arguments.split()).err
