"""For every rule, a file that breaks that rule alone."""

import gzip
import json
import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli.checks.verify.rules import REQUIREMENTS, RULES, requirement_rule
from spio_cli.checks.verify.stored import check_stored
from spio_cli.codecs.objects import stored_layout
from spio_cli.core.context import Context
from spio_cli.core.rules import Rule
from spio_cli.layouts.registry import LAYOUTS
from tests.rocsparseio_bytes import MAGIC, csr_record, record, vector
from tests.support import manifest, random_matrix, read_quietly, save_mtx


def mtx(body, kind="real general", banner="%%MatrixMarket"):
    return f"{banner} matrix coordinate {kind}\n{body}\n".encode()


def csr(pointers=(0, 2, 3), indices=(0, 1, 1), values=(1.0, 2.0, 3.0)):
    return MAGIC + csr_record(np.int32(pointers), np.int32(indices), np.array(values), cols=2)


def hell(lengths=(1, 1), order=(1, 0)):
    arrays = {
        "hell": np.int64([1, 2, 2, 2, 32, 1, 0, 1]),
        "hack_offsets": np.int32([0]),
        "row_lengths": np.int32(lengths),
        "indices": np.int32([0, 1] + [-1] * 30),
        "values": np.array([1.0, 2.0] + [0] * 30),
        "row_order": np.int32(order),
    }
    return MAGIC + b"".join(vector(f"A/{name}", array) for name, array in arrays.items())


ONE = np.int32([0]), np.array([1.0])
RB_HEADER = f"t\n{4:14}{1:14}{1:14}{2:14}\nrua{3:25}{1:14}{3:14}{0:14}\n{'(2I4)':16}{'(3I4)':16}(2E8.1)\n".encode()
ERRORS = {
    "truncated": csr()[:-1],
    "trailing_bytes": csr() + b"more",
    "count_mismatch": mtx("2 2 1\n1 1 1\n2 2 1"),
    "invalid_header": mtx("2 2"),
    "invalid_entry": mtx("2 2 2\n1 1 one\n2 2 1"),
    "damaged": gzip.compress(mtx("1 1 1\n1 1 1"))[:-8] + bytes(8),
    "limit": gzip.compress(mtx("1 1 1\n1 1 " + " " * 2**25 + "1"), 1),
    "invalid_diagonal": mtx("1 1 1\n1 1 1 1", "complex hermitian"),
    "invalid_offset_ptr": csr(pointers=(0, 4, 3)),
    "invalid_index": csr(indices=(0, 2, 1)),
    "duplicate_entry": csr(indices=(1, 1, 1)),
    "invalid_sorting": csr(indices=(1, 0, 1)),
    "invalid_padding": MAGIC + record(6, [1, 2, 2, 0, 3, 0], np.int32([-1, 1]), np.array([0, 1.0])),
    "invalid_row_length": hell(lengths=(2, 1)),
    "invalid_row_order": hell(order=(1, 1)),
    "hyb_overlap": MAGIC + record(7, [1, 1, 1, 0, 0, 3, 0, 1, 0, 3, 0], ONE[0], *ONE, *ONE),
}
WARNINGS = {
    "encoding": mtx("1 1 0").decode().encode("utf-16"),
    "nonstandard_banner": mtx("1 1 0", banner="%MatrixMarket"),
    "long_line": mtx("%" * 2000 + "\n1 1 0"),
    "comment_in_body": mtx("1 1 1\n% here\n1 1 1"),
    "commas": mtx("1 1 1\n1,1,1"),
    "index_as_float": mtx("1 1 1\n1.0 1 1"),
    "integer_as_float": mtx("1 1 1\n1 1 1.0", "integer general"),
    "integer_as_real": mtx("1 1 1\n1 1 1.5", "integer general"),
    "integer_rounded": mtx("2 2 2\n1 1 0.5\n2 2 9007199254740993", "integer general"),
    "bare_exponent": mtx("1 1 1\n1 1 1.0-100"),
    "number_spelling": mtx("1 1 1\n1 1 1D0"),
    "pattern_with_values": mtx("1 1 1\n1 1 1", "pattern general"),
    "skew_diagonal": mtx("1 1 1\n1 1 0", "real skew-symmetric"),
    "rocalution_dialect": MAGIC + record(1, [0, 1, 1, 3], name="a.rsio") + bytes(8),
    "blank_field": RB_HEADER + b"   1   4\n   1   2   3\n             1.5\n     2.5\n",
    "inf": csr(values=(1, -np.inf, 3)),
    "nan": csr(values=(1, np.nan, 3)),
    "invalid_fill": mtx("2 2 1\n1 2 1", "real symmetric"),
}


def rules_of(result):
    return [finding["rule"] for finding in result.record["findings"]]


@pytest.mark.parametrize("rule", ERRORS)
def test_error_alone(spio, rule):
    Path("a").write_bytes(ERRORS[rule])
    assert rules_of(spio("verify", "a", "--json", code=1)) == [rule]
    assert rule in spio("verify", "a", code=1).out
    spio("verify", "a", "--ignore", rule)


@pytest.mark.parametrize("rule", WARNINGS)
def test_warning_alone(spio, rule):
    causes = ["integer_as_real"] if rule == "integer_rounded" else []
    assert rules_of(spio("verify", "-", "--json", stdin=WARNINGS[rule])) == [*causes, rule]
    spio("verify", "-", "--strict", stdin=WARNINGS[rule], code=1)
    spio("convert", "-", "a.rsio", stdin=WARNINGS[rule])


def test_triangles_that_disagree(spio):
    text = mtx("2 2 2\n1 2 1\n2 1 2", "real symmetric")
    assert rules_of(spio("verify", "-", "--json", "--ignore", "invalid_fill", stdin=text, code=1)) == [
        "triangles_disagree"
    ]


@pytest.mark.parametrize(
    ("rule", "rows", "options"),
    [
        ("structural_zero_pivot", [[1, 0], [1, 0]], "--for spsv --ignore numerical_zero_pivot"),
        ("numerical_zero_pivot", [[1, 1], [1, 1]], "--for ilu0"),
        ("nonpositive_pivot", [[1, 2], [2, 1]], "--for ic0"),
        ("small_pivot", [[1, 0], [0, 1e-9]], "--for ilu0 --pivot-tol 1e-8"),
        ("unstable_factors", [[1e-15, 1, 1], [1, 1, 0], [1, 0, 1e-3]], "--for ilu0"),
        ("pivot_overflow", [[1e-30, 1e30], [1e30, 1]], "--for ilu0 --dtype float32"),
    ],
)
def test_pivot_rule_alone(spio, rule, rows, options):
    arguments = ["verify", save_mtx("a.mtx", np.array(rows, float)), *options.split()]
    assert rules_of(spio(*arguments, "--json", code=1)) == [rule]
    assert "dependency level" in spio(*arguments, code=1).out


def test_every_rule_has_its_test_and_every_rule_in_the_source_is_listed():
    tests = "".join(path.read_text() for path in Path(__file__).parent.parent.rglob("test_*.py"))
    assert [rule for rule in RULES if f'"{rule}"' not in tests and not rule.startswith("require_")] == []
    source = "".join(path.read_text() for path in Path(spio_cli.__file__).parent.rglob("*.py"))
    assert {name.lower() for name in re.findall(r"Rule\.([A-Z_]+)", source)} == set(Rule) <= set(RULES)


def test_all_findings_are_reported_with_counts_and_places(spio):
    text = mtx("3 3 8\n1 1 1\n9 1 1\n2 2 nan\n\n1 1 2\n1 x 1\n0 1 1\n3 3 inf\n3 1 1")
    found = {
        f["rule"]: (f["count"], [place["line"] for place in f["places"]])
        for f in spio("verify", "-", "--json", stdin=text, code=1).record["findings"]
    }
    assert found == {
        "invalid_index": (2, [4, 9]),
        "invalid_entry": (1, [8]),
        "nan": (1, [5]),
        "duplicate_entry": (1, [7]),
        "inf": (1, [10]),
    }
    binary = csr((0, 3, 5), (7, 1, 0, 1, 1), (1, 2, np.nan, 4, 5))
    found = {
        f["rule"]: (f["places"][0]["array"], f["places"][0]["position"])
        for f in spio("verify", "-", "--json", stdin=binary, code=1).record["findings"]
    }
    assert found == {
        "invalid_index": ("indices", 0),
        "invalid_sorting": ("indices", 2),
        "nan": ("values", 2),
        "duplicate_entry": ("values", 4),
    }


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "dense"])
def test_index_rules_hold_for_every_layout(tmp_path, name):
    layout = read_quietly(save_mtx(tmp_path / "a.mtx", random_matrix(6, 6, 1)), layout=name)
    field = next(field for field in ("indices", "cols", "ell_indices", "offsets") if hasattr(layout, field))
    first, step = {
        "coo-aos": (1, 2),
        "ell": (0, 6),
        "hyb": (0, 6),
        "hell": (0, 32),
        "sell": (0, 32),
        "mcsr": (6, 1),
    }.get(name, (0, 1))

    def rules_after(*changed):
        indices = getattr(layout, field).copy()
        if name == "dia":
            layout.values[:12] = 0  # so that no value leaves the matrix when its diagonal moves
        indices[[first, first + step]] = changed
        return [
            finding.rule
            for finding in check_stored(
                stored_layout(replace(layout, **{field: indices})), Context(), any_order=False
            ).findings
        ]

    one, two = getattr(layout, field)[[first, first + step]]
    assert rules_after(one, two) == []
    assert rules_after(two, one) == ["invalid_sorting"]
    assert rules_after(two, two) == ["duplicate_entry"]
    assert rules_after(one, 99) == ["invalid_index"]


HOLDS_AND_FAILS = {
    "square": ([[1]], [[1, 2]]),
    "symmetric": ([[1, 2j], [2j, 0]], [[1, 2], [0, 1]]),
    "hermitian": ([[1, 2j], [-2j, 0]], [[1j, 0], [0, 1]]),
    "skew": ([[0, 2], [-2, 0]], [[1, 2], [-2, 0]]),
    "lower": ([[1, 0], [2, 3]], [[1, 2], [0, 3]]),
    "upper": ([[1, 2], [0, 3]], [[1, 0], [2, 3]]),
    "unit-diagonal": ([[1, 5], [0, 1]], [[1, 0], [0, 2]]),
    "full-diagonal": ([[4, 0, 0], [0, 2, 0]], [[0, 1], [0, 2]]),
    "diagonally-dominant": ([[0.3, 0.1, 0.2], [0, 1, 0], [0, 0, 0]], [[1, -2], [0, 1]]),
    "finite": ([[1e308]], [[np.inf]]),
    "no-empty-rows": ([[0, 1], [0, 1]], [[1, 1], [0, 0]]),
    "no-zero-rows": ([[0, 1], [0, 1]], sp.coo_array(([1, 0], ([0, 1], [0, 0])))),
    "connected": ([[0, 1], [0, 0]], [[1, 0], [0, 1]]),
    "structurally-nonsingular": ([[1, 1], [1, 1]], [[1, 0], [1, 0]]),
    "nonsingular": ([[0, 1], [1, 1]], [[1, 2], [2, 4]]),
    "positive-definite": ([[2, 1j], [-1j, 2]], [[1, 2], [2, 1]]),
    "fits-i32": (sp.coo_array((2**31 - 1, 1)), sp.coo_array((2**31, 1))),
    "fits-float32": ([[0.1, 3e38]], [[1e39]]),
}


@pytest.mark.parametrize("name", REQUIREMENTS)
def test_requirement(spio, name):
    holds, fails = HOLDS_AND_FAILS[name]
    spio("verify", save_mtx("a.mtx", holds), "--require", name)
    result = spio("verify", save_mtx("a.mtx", fails), "--require", name, "--ignore", "inf", "--json", code=1)
    assert rules_of(result) == [requirement_rule(name)]


def test_empty_rows_are_counted_and_placed_in_the_files_base(spio):
    save_mtx("a.mtx", sp.coo_array(([1, 1], ([1, 10**9], [0, 0])), shape=(2 * 10**9, 1)))
    (finding,) = spio("verify", "a.mtx", "--require", "no-empty-rows", "--json", code=1).record["findings"]
    assert (finding["count"], finding["places"][:2]) == (2 * 10**9 - 2, [{"row": 1, "base": 1}, {"row": 3, "base": 1}])


def test_damage_that_is_ignored_does_not_pass_a_requirement(spio):
    result = spio(
        "verify",
        "-",
        "--json",
        "--ignore",
        "invalid_index",
        "--require",
        "square",
        stdin=ERRORS["invalid_index"],
        code=1,
    )
    assert rules_of(result) == ["not_checked"]


def test_only_a_file_that_cannot_be_opened_or_recognised_is_exit_3(spio):
    Path("a").write_text("<html>")
    Path("b").write_bytes(ERRORS["truncated"])
    spio("verify", "a", "b", "missing", save_mtx("c.mtx", np.eye(2)), "--junit", "report.xml", code=3)
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "2"]


def test_against_is_exact_unless_a_tolerance_is_given(spio):
    matrix = random_matrix(20, 30)
    spio_cli.write(matrix, "a.rsio", layout="hell", base=1)
    spio("verify", save_mtx("a.mtx", matrix, seed=1), "--against", "a.rsio")
    changed = matrix.copy()
    changed.data[[3, 9]] = np.nextafter(changed.data[3], 9), changed.data[9] * (1 + 1e-7)
    result = spio("verify", save_mtx("b.mtx", changed), "--against", "a.rsio", "--json", code=1)
    comparison, coo = result.record["comparison"], matrix.tocoo()
    assert (rules_of(result), comparison["differing"]) == (["entries_differ"], 2)
    assert [(d["row"], d["col"]) for d in (comparison["first"][0], comparison["largest"])] == [
        (coo.row[k], coo.col[k]) for k in (3, 9)
    ]
    for options, code in (("--rtol 1e-6", 0), ("--rtol 1e-8", 1), ("--atol 1e-5", 0), ("--ignore-values", 0)):
        spio("verify", "b.mtx", "--against", "a.rsio", *options.split(), code=code)


@pytest.mark.parametrize(
    ("one", "other", "code"),
    [
        (2**53 + 1, 2.0**53, 1),
        (3, 3 + 0j, 0),
        (-0.0, 0.0, 1),
        (np.nan, np.nan, 0),
        (np.nan, 1.0, 1),
        (2**63 - 1, 2**63 - 2, 1),
    ],
)
def test_against_compares_across_value_types(spio, one, other, code):
    files = [save_mtx(name, sp.coo_array(([value], ([0], [0])))) for name, value in (("a.mtx", one), ("b.mtx", other))]
    spio("verify", files[0], "--against", files[1], code=code)


def test_against_names_the_usual_mix_ups(spio):
    matrix = random_matrix(8, 9)
    save_mtx("a.mtx", matrix)
    assert "is the transpose" in spio("verify", "a.mtx", "--against", save_mtx("b.mtx", matrix.T), code=1).out
    save_mtx("b.mtx", np.pad(matrix.toarray(), (1, 0)))
    assert "shifted up by one" in spio("verify", "a.mtx", "--against", "b.mtx", code=1).out
    assert "shifted down by one" in spio("verify", "b.mtx", "--against", "a.mtx", code=1).out
    save_mtx("b.mtx", np.pad(matrix.toarray(), (0, 1)))
    assert rules_of(spio("verify", "a.mtx", "--against", "b.mtx", "--json", code=1)) == ["shape_differs"]


def test_manifest_checks_a_whole_set_and_its_converted_copy(spio):
    os.mkdir("set")
    for seed, name in enumerate("abc"):
        save_mtx(f"set/{name}.mtx", random_matrix(5, 5, 0.5, seed=seed))
    Path("pins.jsonl").write_bytes(spio("info", "set", "--json").raw)
    spio("convert", "set", "--out-dir", "copy", "--to", "rocalution")
    for paths in ([], ["set"], ["copy"], ["set/b.mtx"]):
        spio("verify", *paths, "--manifest", "pins.jsonl")
    save_mtx("set/a.mtx", np.eye(5))
    os.rename("set/b.mtx", "set/d.mtx")
    records = spio("verify", "set", "--manifest", "pins.jsonl", "--json", code=1).records
    found = {record["file"][4]: [finding["rule"] for finding in record["findings"]] for record in records}
    assert found == {"a": ["fingerprint_differs"], "b": ["missing_file"], "c": [], "d": ["not_in_manifest"]}
    Path("pins.jsonl").write_text(json.dumps({"file": "set/a.mtx", "fingerprint": None}))
    spio("verify", "--manifest", "pins.jsonl", code=3)


@pytest.mark.parametrize("entry", manifest("golden", lambda entry: not entry["file"].endswith(("json", "txt"))))
def test_golden_file_verifies(spio, entry):
    spio("verify", entry["path"], code=int("unsorted" in entry["file"]))


def test_member_that_is_left_out_fails_a_strict_check_unless_its_rule_is_ignored(spio):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("good.mtx", mtx("1 1 1\n1 1 1"))
        archive.writestr("bad.txt", mtx("no sizes"))
    assert rules_of(spio("verify", "a.zip", "--strict", "--json", code=1)) == ["object_left"]
    spio("verify", "a.zip", "--strict", "--ignore", "object_left")
