"""The kernels that a wheel carries, and warming on several cores."""

import os
import shutil
import subprocess
import sys

import pytest

from spio_cli.native import announcements, processor
from spio_cli.solving.isolation import isolated
from tests.native.test_cache import KERNEL_CALL, imports_of
from tests.support import ROOT, SPIO

# Two jobs that want the same kernel at the same time stand for the usual ones.
TWO_JOBS = f"""
from functools import partial
from spio_cli.commands import warming
warming.usual_jobs = lambda: [partial(exec, {KERNEL_CALL.format(setup="")!r}, {{}})] * 2
warming.usable_cores = lambda: 2
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the workers must inherit the stand-ins")


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with `kernels` as for a wheel, and the `cache` of the machine that built them."""
    folder = tmp_path_factory.mktemp("built")
    code = TWO_JOBS + "import runpy; runpy.run_module('scripts.ship_kernels', run_name='__main__')"
    result = python(code, folder / "kernels", SPIO_CACHE_DIR=str(folder / "cache"))
    assert result.returncode == 0, result.stderr
    return folder


def carrying(folder):
    return f"from spio_cli.native import shipped; shipped.FOLDER = {str(folder)!r}\n"


def test_build_makes_each_level_once_and_warms_its_own_cache(built):
    assert len(os.listdir(built / "kernels")) == len(processor.family())
    assert "numba" not in imports_of(built / "cache")


def test_shipped_kernel_of_each_level_that_runs_here_needs_no_numba_and_no_cache(built, tmp_path):
    levels = processor.family()
    for level in levels[: levels.index(processor.instruction_set()) + 1]:
        setup = carrying(built / "kernels") + f"key.processor.instruction_set = lambda: {level!r}"
        assert "numba" not in imports_of(tmp_path, setup)
    assert imports_of(tmp_path, carrying(built / "kernels") + "elf.SUPPORTED = False") == ["llvmlite"]
    assert os.listdir(tmp_path) == []


def test_another_toolchain_keeps_the_shipped_kernels_and_not_the_cached(built, tmp_path):
    other = "key._toolchain = lambda: 'another Python, numba and llvmlite'"
    assert "numba" not in imports_of(tmp_path, carrying(built / "kernels") + other)
    assert "numba" in imports_of(shutil.copytree(built / "cache", tmp_path / "cache"), other)


@pytest.mark.parametrize("edited", ["row_sort_kernels.py", "jit.py", "compiler.py"])
def test_stale_kernel_is_compiled_and_cached(built, tmp_path, edited):
    setup = carrying(built / "kernels")
    setup += f"key._read = lambda path, read=key._read: read(path) + b'#' * path.endswith({edited!r})"
    assert "numba" in imports_of(tmp_path, setup)
    assert "numba" not in imports_of(tmp_path, setup)


def test_damaged_kernel_is_compiled(built, tmp_path):
    folder = shutil.copytree(built / "kernels", tmp_path / "kernels")
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-700] + bytes(700))
    assert "numba" in imports_of(tmp_path / "cache", carrying(folder))


def test_warming_compiles_a_kernel_in_one_worker_only(tmp_path):
    result = python(TWO_JOBS + "warming.exercise_kernels()", SPIO_CACHE_DIR=str(tmp_path), PYTHONUNBUFFERED="1")
    assert result.returncode == 0, result.stderr
    assert (result.stdout.count("numba"), len(os.listdir(tmp_path))) == (1, 1)


@pytest.mark.parametrize(("options", "notes"), [(["-j", "1"], 1), (["-j", "2"], 1), (["-q"], 0)])
def test_run_that_compiles_says_so_once_in_a_log(tmp_path, options, notes):
    source = ROOT / "tests" / "compatibility" / "files" / "csr.1.npz"
    command = [*SPIO, "verify", source, source.with_name("coo.1.npz"), "--require", "symmetric", *options]
    environment = os.environ | {"SPIO_CACHE_DIR": str(tmp_path), "SPIO_QUIET_COMPILING": ""}
    logs = [subprocess.run(command, env=environment, capture_output=True, text=True).stderr for _ in range(2)]
    assert [log.count("compiling kernels") for log in logs] == [notes, 0]


def test_compiling_inside_a_try_of_solve_is_announced_by_its_parent():
    heard = []
    with announcements.on_compiling(lambda: heard.append("compiling")):
        assert isolated(lambda: 1, seconds=60) == 1
        assert heard == []
        isolated(announcements.announce_compiling, seconds=60)
    assert heard == ["compiling"]
