"""What Python callers are told names keywords, and following it works."""

import ast
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import spio_cli
from spio_cli.api import for_python
from tests.support import ROOT, save_mtx

A = np.array([[1.0, 0, 2], [0, 3, 0], [4, 0, 5]])


def refusal(function, *arguments, **keywords):
    with pytest.raises(spio_cli.SpioError) as caught:
        function(*arguments, **keywords)
    return caught.value


def keywords_in(text):
    return {name: ast.literal_eval(value) for name, value in re.findall(r'(\w+)=("[^"]*"|\d+|True)', text)}


def test_each_hint_of_an_undecided_list_gives_the_shape_that_it_promises(spio):
    Path("k.dat").write_text("".join(f"{row} {row + 1} 2.5\n" for row in range(1, 30)))
    hints = refusal(spio_cli.read, "k.dat").hint.splitlines()
    assert len(hints) > 1
    for hint in hints:
        shape = tuple(map(int, re.search(r"(\d+) × (\d+)", hint).groups()))
        assert spio_cli.read("k.dat", **keywords_in(hint)).shape == shape


def test_hints_of_layouts_can_be_followed():
    error = refusal(spio_cli.as_layout, A, ell_width=2)
    assert str(error) == error.args[0] == "`ell_width` does not apply to csr"
    assert isinstance(spio_cli.as_layout(A, ell_width=2, **keywords_in(error.hint)), spio_cli.Hyb)
    assert "pad=True" in refusal(spio_cli.as_layout, A, layout="bsr", block=2).hint


def test_flag_whose_keyword_has_another_name_gets_that_name(spio):
    assert refusal(spio_cli.verify, A, pivot_tol=1).message == "`pivot_tol` goes with `operations`"
    assert "to_codec" in refusal(spio_cli.write, A, "a.xyz").hint
    assert "--for" in spio("verify", save_mtx("a.mtx", A), "--pivot-tol", "1", code=2).err


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("use --format csr, or --dtype float32 first", 'use layout="csr", or dtype="float32" first'),
        ("--input-base 0 --input-shape square gives", 'input_base=0, input_shape="square" gives'),
        ("--object picks another", "`object` picks another"),
        ("take it with --object counts", 'take it with object="counts"'),
        ("--object 'a b' or --object 2", 'object="a b" or object=2'),
        ("--input-dialect named takes ids", 'input_dialect="named" takes ids'),
        ("--input-skip N passes over them", "input_skip=N passes over them"),
        ("(--from edges)", '(from_codec="edges")'),
        ("--pad takes True or False", "`pad` takes True or False"),
        ("--rtol 1e-06 would do; --align union", 'rtol=1e-06 would do; align="union"'),
        ("the label '--rows 3' is in --pad.mtx and a--pad", None),
        ("to see row 2: spio info a.mtx --transpose --entries 1,:", None),
        ("`spio info --header` lists them; or --out-dir", None),
    ],
)
def test_rewording(message, reworded):
    assert for_python(message, "convert") == (reworded or message)


def test_no_flag_in_any_message_of_the_library_is_left_but_those_of_commands_alone():
    left = set()
    for path in (ROOT / "spio_cli").rglob("*.py"):
        if {"commands", "render", "bench", "suitesparse", "cuda"}.isdisjoint(path.parts) and path.name != "wording.py":
            for node in ast.walk(ast.parse(path.read_text())):
                for keyword in node.keywords if isinstance(node, ast.Call) else ():
                    if keyword.arg == "hint" and isinstance(keyword.value, ast.Constant):
                        text = re.sub(r"`spio .*?`|: spio .*", "", for_python(keyword.value.value, "convert"))
                        left |= set(re.findall(r"--[a-z][\w-]*", text))
    assert left <= {"--out-dir", "--plot"}


def test_public_functions_can_be_sent_to_other_processes_and_warn_at_their_caller(spio):
    assert pickle.loads(pickle.dumps(spio_cli.convert)) is spio_cli.convert
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 1\n1 1 2\n")
    for function in (spio_cli.read, spio_cli.operator):
        with pytest.warns(spio_cli.SpioWarning) as caught:
            function("a.mtx")
        assert caught[0].filename == __file__
