"""The gate sees every object of a file, and one bad object does not hide or block the others."""

import json
import os
import shutil
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from tests.support import mtx_text, random_matrix, save_mtx

A = random_matrix(6, 6, 0.5)
B = random_matrix(6, 6, 0.5, seed=1)
ONES = np.ones((6, 1))


def faults(result):
    return [(finding["rule"], finding["object"]) for finding in result.record["findings"]]


def system(spio, name, rhs):
    scipy.io.savemat("system.mat", {"A": A, "b": rhs})
    spio("convert", "system.mat", "-o", name)


@pytest.mark.parametrize("extension", ["petsc", "mat", "rsio", "hb", "h5"])
def test_changed_right_hand_side_fails_the_comparison_and_the_manifest(spio, extension):
    name = f"a.{extension}"
    system(spio, name, ONES)
    shutil.copy("system.mat", "original.mat")
    Path("pins").write_text(spio("info", name, "--json").out)
    spio("verify", name, "--against", "original.mat", "--strict")
    spio("verify", "--manifest", "pins", "--strict")
    system(spio, name, 2 * ONES)
    result = spio("verify", name, "--against", "original.mat", "--json", code=1)
    ((rule, label),) = faults(result)
    assert (rule, result.record["comparison"]["differing"]) == ("entries_differ", 6)
    assert faults(spio("verify", "--manifest", "pins", "--json", code=1)) == [("fingerprint_differs", label)]
    spio("verify", name, "--against", "original.mat", "--object", 0)
    spio("verify", name, "--manifest", "pins", "--object", 0)
    spio("verify", name, "--against", "original.mat", "--object", 1, code=1)


def test_matrices_are_paired_by_name_whatever_their_order(spio):
    scipy.io.savemat("a.mat", {"K": A, "M": B})
    scipy.io.savemat("turned.mat", {"M": B, "K": A})
    scipy.io.savemat("changed.mat", {"K": A, "M": 2 * B})
    spio("verify", "a.mat", "--against", "turned.mat")
    spio("verify", "a.mat", "--against", "turned.mat", "--object", "M")
    assert faults(spio("verify", "a.mat", "--against", "changed.mat", "--json", code=1)) == [("entries_differ", "M")]
    Path("pins").write_text(spio("info", "a.mat", "--json").out)
    shutil.copy("turned.mat", "a.mat")
    spio("verify", "--manifest", "pins")
    shutil.copy("changed.mat", "a.mat")
    assert faults(spio("verify", "--manifest", "pins", "--json", code=1)) == [("fingerprint_differs", "M")]


def test_one_matrix_is_not_guessed_to_be_one_of_two(spio):
    scipy.io.savemat("a.mat", {"K": A, "M": B})
    save_mtx("a.mtx", A)
    assert "--object" in spio("verify", "a.mat", "--against", "a.mtx", code=2).err
    assert "--against-object" in spio("verify", "a.mtx", "--against", "a.mat", code=2).err


def test_each_object_has_the_fingerprint_that_it_has_alone(spio):
    system(spio, "a.petsc", ONES)
    alone = [spio("info", "a.petsc", "--object", index, "--json").record["fingerprint"] for index in (0, 1)]
    assert [each["fingerprint"] for each in spio("info", "a.petsc", "--json").record["objects"]] == alone


def test_old_manifest_passes_and_says_what_it_does_not_cover(spio):
    system(spio, "a.rsio", ONES)
    record = spio("info", "a.rsio", "--json").record
    for summary in record["objects"]:
        summary.pop("fingerprint", None)
    Path("pins").write_text(json.dumps(record))
    assert "no fingerprint for b" in spio("verify", "--manifest", "pins", "--strict").err


@pytest.mark.parametrize("name", [r"a\u0000b", r"\ud800"])
def test_manifest_with_a_name_that_no_file_can_have_is_malformed(spio, name):
    Path("pins").write_text(f'{{"file": "{name}", "fingerprint": "{"0" * 64}"}}\n')
    assert "pins:1: this line has no file" in spio("verify", "--manifest", "pins", code=3).err


def test_name_that_is_not_utf8_survives_a_manifest(spio):
    os.mkdir("set")
    save_mtx(os.fsdecode(b"set/caf\xe9.mtx"), A)
    save_mtx("set/back\\xe8.mtx", B)
    Path("pins").write_text(spio("info", "set", "--json").out)
    assert "2 ok" in spio("verify", "--manifest", "pins").out
    assert "2 ok" in spio("verify", "set", "--manifest", "pins").out


def test_each_bad_member_is_reported_under_its_own_name(spio):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("good.mtx", mtx_text(A))
        for name in ("first.txt", "second.txt"):
            archive.writestr(name, "%%MatrixMarket matrix coordinate real general\nno sizes\n")
    findings = spio("verify", "a.zip", "--json").record["findings"]
    assert [finding["message"].split()[0] for finding in findings] == ["first.txt", "second.txt"]


def test_bad_mat_variable_blocks_only_itself(spio):
    scipy.io.savemat("a.mat", {"bad": np.ones((7, 9)), "good": A})
    data = Path("a.mat").read_bytes()
    Path("a.mat").write_bytes(data.replace(struct.pack("<2i", 7, 9), struct.pack("<2i", 7, 8), 1))
    save_mtx("a.mtx", A)
    for wanted in ("good", 1):
        spio("verify", "a.mat", "--object", wanted, "--against", "a.mtx")
        spio("verify", "a.mtx", "--against", "a.mat", "--against-object", wanted)
    assert spio("info", "a.mat", "--object", "good", "--json").record["nnz"] == A.nnz
    spio("convert", "a.mat", "out.mtx", "--object", "bad", code=3)
    assert "--object" in spio("convert", "a.mat", "out.mtx", code=3).err
    spio("verify", "a.mat", code=1)


def test_variables_before_a_cut_can_be_read(spio):
    scipy.io.savemat("a.mat", {"K": A, "M": B}, do_compression=True)
    Path("a.mat").write_bytes(Path("a.mat").read_bytes()[:-20])
    assert spio("info", "a.mat", "--object", "K", "--json").record["nnz"] == A.nnz
    spio("info", "a.mat", code=3)
