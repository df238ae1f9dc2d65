"""The code keeps to the rules of CONTRIBUTING.md."""

import graphlib
import inspect
import re
import subprocess
import sys
from importlib import import_module

import grimp
import numpy as np
import pytest

from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.transforms.registry import TRANSFORMS
from tests.support import ROOT, save_mtx

FORMATS = [codec for codec in CODECS.values() if not codec.is_archive]


def keywords_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {parameter.name for parameter in parameters if parameter.kind == parameter.KEYWORD_ONLY}


def names_of(options):
    return {option.name for option in options}


def modules_in(folder):
    return {path.stem for path in (ROOT / "spio_cli" / folder).iterdir() if not path.name.startswith("__")}


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("spio_cli", cache_dir=None, exclude_type_checking_imports=True)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_a_plain_small_conversion_loads_nothing_for_other_jobs(spio):
    save_mtx("a.mtx", np.array([[1.0, 2], [0, 3]]))
    script = "import sys, spio_cli; spio_cli.convert('a.mtx', 'a.csr'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    unused = ("assembly.duplicates", "assembly.mirror", "assembly.streaming", "matrix.transposing", "matrix.spill")
    assert [name for name in unused if f"spio_cli.{name}" in loaded] == []


def test_folders_list_what_is_declared_and_nothing_else():
    assert modules_in("codecs/formats") == {codec.module or codec.name for codec in FORMATS}
    assert modules_in("layouts") == {name.replace("-", "_") for name in LAYOUTS} | {"registry", "shared"}
    assert modules_in("transforms") == {each.function.partition(".")[0] for each in TRANSFORMS} | {
        "registry",
        "shared",
    }


@pytest.mark.parametrize("spec", LAYOUTS.values(), ids=lambda spec: spec.name)
def test_layout_takes_the_options_that_it_declares(spec):
    assert keywords_of(spec.module.plan) == names_of(spec.options)
    assert spec.layout_class.name == spec.name


@pytest.mark.parametrize("spec", FORMATS, ids=lambda spec: spec.name)
def test_codec_has_the_functions_and_takes_the_options_that_it_declares(spec):
    read = spec.code.objects
    write = spec.code.write_folder if spec.description_file or spec.name_ending else spec.code.write
    assert (read is not None, write is not None) == (spec.reads, bool(spec.layouts))
    assert not read or keywords_of(read) == names_of(spec.read_options)
    assert not write or keywords_of(write) == names_of(spec.write_options)


@pytest.mark.parametrize("spec", TRANSFORMS, ids=lambda spec: spec.function)
def test_transform_takes_the_options_that_it_declares(spec):
    module, _, name = spec.function.partition(".")
    function = getattr(import_module(f"spio_cli.transforms.{module}"), name)
    inspect.signature(function).bind(None, **dict.fromkeys(names_of(spec.parameters)))


TYPED_USES = """
from typing import assert_type
import spio_cli

assert_type(spio_cli.read("a.mtx"), spio_cli.Csr)
assert_type(spio_cli.read("a.mtx", layout="hell", hack_size=64), spio_cli.Hell)
assert_type(spio_cli.convert("a.mtx", "a.csr"), spio_cli.Conversion)
assert_type(spio_cli.info("a.mtx", header=True), spio_cli.Info)
assert_type(spio_cli.verify("a.mtx", require=["finite"]), spio_cli.Verification)
spio_cli.write([[1.0, 0.0]], "a.mtx")
spio_cli.write("nonsense", "a.mtx")  # type: ignore[arg-type]
spio_cli.read("a.mtx", layout="hybrid")  # type: ignore[call-overload]
spio_cli.read("a.mtx", transpose="no")  # type: ignore[call-overload]
"""


def test_mypy_passes_the_manuals_python_and_refuses_nonsense(tmp_path):
    """Under --strict, an ignore comment on a line that mypy accepts is an error."""
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    assert examples
    files = [tmp_path / f"example_{number}.py" for number in range(len(examples) + 1)]
    for file, code in zip(files, [*examples, TYPED_USES], strict=True):
        file.write_text(code)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports", "silent", *files]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
