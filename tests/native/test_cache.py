"""The kernel cache, through whole processes: what a warm run imports, and every way the cache can be wrong."""

import os
import re
import subprocess
import sys
import zlib

import pytest

from spio_cli.native import cache, elf, key
from tests.support import ROOT, SPIO

KERNEL_CALL = """
import sys, numpy as np
from types import SimpleNamespace
from spio_cli.native import cache, elf, key
{setup}
from spio_cli.native.kernels import Kernels
rows, counts = np.array([2, 0, 2], np.int32), np.zeros(3, np.int64)
Kernels("spio_cli.matrix.sorting.row_sort_kernels").count_rows(
    rows=rows, cols=rows, first=0, last=3, origin=0, shift=0, mirrors=0, counts=counts
)
assert counts.tolist() == [1, 0, 2]
print(*(name for name in ("numba", "llvmlite") if name in sys.modules))
"""


def start(folder, setup="", **environment):
    environment = os.environ | {"SPIO_CACHE_DIR": str(folder)} | environment
    command = [sys.executable, "-c", KERNEL_CALL.format(setup=setup)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def imports_of(folder, setup="", **environment):
    process = start(folder, setup, **environment)
    output = process.communicate()[0]
    assert process.returncode == 0
    return output.split()


def test_eight_first_runs_at_once_leave_one_entry_that_spares_the_next_run_numba(tmp_path):
    processes = [start(tmp_path / "cache") for _ in range(8)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 8
    assert len(os.listdir(tmp_path / "cache")) == 1
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0
    assert "numba" not in imports_of(tmp_path / "cache")
    assert imports_of(tmp_path / "cache", "elf.SUPPORTED = False") == ["llvmlite"]


def test_numba_disable_jit_holds_for_the_caller_and_not_for_kernels(tmp_path):
    callers_own = "import numba\nassert numba.njit(own := lambda: 0) is own"
    environment = os.environ | {"SPIO_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", KERNEL_CALL.format(setup="") + callers_own], env=environment, check=True)
    assert "numba" not in imports_of(tmp_path)


def test_damaged_entry_is_rebuilt(tmp_path):
    imports_of(tmp_path)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-700] + bytes(700))
    assert "numba" in imports_of(tmp_path)
    assert "numba" not in imports_of(tmp_path)


def test_entry_from_another_cpu_is_not_run_even_under_this_cpus_name(tmp_path):
    imports_of(tmp_path / "other", "key.processor = SimpleNamespace(instruction_set=lambda: 'another CPU')")
    imports_of(tmp_path / "own")
    (foreign,), (own,) = (tmp_path / "other").iterdir(), (tmp_path / "own").iterdir()
    assert foreign.name != own.name
    own.write_bytes(foreign.read_bytes())
    assert "numba" in imports_of(tmp_path / "own")


@pytest.mark.parametrize("home", ["/proc/no-such-home", os.devnull])
def test_home_that_cannot_be_written_means_compiling_in_memory(home):
    assert "numba" in imports_of("", HOME=home, XDG_CACHE_HOME="")


def finished(folder, setup):
    """Two kernels are called, in a process of their own."""
    code = KERNEL_CALL.format(setup=setup) + KERNEL_CALL.format(setup="").replace("np.int32", "np.int64")
    environment = os.environ | {"SPIO_CACHE_DIR": str(folder)}
    return subprocess.run([sys.executable, "-W", "always", "-c", code], env=environment, capture_output=True, text=True)


def test_failing_object_route_falls_back_to_numbas_own_code_and_says_so_once(tmp_path):
    setup = "from spio_cli.native import compiler\ndef fail(*_): raise elf.LoadError('no')\ncompiler.object_code = fail"
    result = finished(tmp_path, setup)
    assert (result.returncode, os.listdir(tmp_path)) == (0, [])
    assert result.stderr.count("spio cannot keep its kernels (no)") == 1


OTHER_CONVENTION = """
from spio_cli.native import compiler
usual = compiler.compile_kernel
def swapping(module, name, types):
    compiled, parameters = usual(module, name, types)
    return compiled, [{"second": "third", "third": "second"}.get(each, each) for each in parameters]
compiler.compile_kernel = swapping
"""


def test_numba_that_passes_arguments_otherwise_is_refused_and_nothing_is_kept(tmp_path):
    result = finished(tmp_path, OTHER_CONVENTION)
    assert (result.returncode, os.listdir(tmp_path)) == (1, [])
    assert "ToolchainError: a test kernel gives a wrong answer" in result.stderr


@pytest.mark.skipif(not elf.SUPPORTED, reason="spio links by itself only on x86-64 Linux")
@pytest.mark.parametrize("start", [0, 7])
def test_object_with_a_writable_section_is_refused(start):
    import llvmlite.binding as llvm

    from spio_cli.native import mcjit

    counter = f"""
        @count = internal global i32 {start}
        define i32 @{elf.ENTRY}() {{
            %old = atomicrmw add ptr @count, i32 1 monotonic
            ret i32 %old
        }}"""
    with pytest.raises(elf.LoadError, match="writable section"):
        elf.load(mcjit.target_machine().emit_object(llvm.parse_assembly(counter)))


@pytest.mark.parametrize("package", ["numba", "llvmlite"])
def test_no_version_newer_than_the_tested_one_is_allowed(package):
    major, minor = re.search(rf"^{package}==(\d+)\.(\d+)", (ROOT / "requirements.lock").read_text(), re.M).groups()
    assert re.search(rf'"{package}>=[\d.]+,<{major}\.{int(minor) + 1}"', (ROOT / "pyproject.toml").read_text())


DENY_EXECUTABLE_MEMORY = """
import ctypes, sys
PR_SET_MDWE, REFUSE_EXEC_GAIN = 65, 1
if sys.platform != "linux" or ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_ulong, (REFUSE_EXEC_GAIN, 0, 0, 0))):
    sys.exit(77)
"""


def run_without_executable_memory(code, folder):
    environment = os.environ | {"SPIO_CACHE_DIR": str(folder), "SPIO_DEBUG": ""}
    command = [sys.executable, "-c", DENY_EXECUTABLE_MEMORY + code]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode == 77:
        pytest.skip("PR_SET_MDWE needs Linux 6.3")
    return result


@pytest.mark.parametrize("is_warm", [False, True])
def test_denied_executable_memory_is_an_exception_and_no_crash(tmp_path, is_warm):
    if is_warm:
        imports_of(tmp_path)
    result = run_without_executable_memory(KERNEL_CALL.format(setup=""), tmp_path)
    assert result.returncode == 1
    assert "ExecutableMemoryError: spio cannot run its kernels" in result.stderr


def test_denied_executable_memory_exits_with_4_and_the_way_out(tmp_path):
    source = tmp_path / "a.mtx"
    source.write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 5\n")
    code = f"from spio_cli.commands.main import main\nsys.exit(main(['info', {str(source)!r}]))"
    result = run_without_executable_memory(code, tmp_path / "cache")
    assert result.returncode == 4
    assert "may not make memory executable" in result.stderr
    assert "MemoryDenyWriteExecute=no" in result.stderr


@pytest.mark.parametrize("mode", [0o707, 0o770])
def test_folder_that_others_can_write_is_neither_read_nor_filled(tmp_path, monkeypatch, mode):
    monkeypatch.setenv("SPIO_CACHE_DIR", str(tmp_path))
    cache.store("k", b"key", b"code")
    assert cache.fetch("k", b"key") == b"code"
    tmp_path.chmod(mode)
    cache.store("other", b"key", b"code")
    assert cache.fetch("k", b"key") is None
    assert len(cache.entries()) == 1


needs_root = pytest.mark.skipif(not cache.is_root(), reason="only root can make files that root owns")
NOBODY = 65534


@pytest.fixture
def filled_cache(tmp_path, monkeypatch):
    """A folder with one entry, where `cache warm` has nothing left to compile."""
    folder = tmp_path / "cache"
    monkeypatch.setenv("SPIO_CACHE_DIR", str(folder))
    monkeypatch.setattr("spio_cli.commands.warming.exercise_kernels", lambda: None)
    cache.store("k", b"key", b"code")
    return folder


@needs_root
def test_cache_that_root_warmed_is_read_by_anyone_and_filled_by_no_one_else(spio, filled_cache, monkeypatch):
    spio("cache", "warm")
    (entry,) = filled_cache.iterdir()
    assert filled_cache.stat().st_mode & 0o777 == 0o755
    assert entry.stat().st_mode & 0o777 == 0o644
    monkeypatch.setattr(os, "geteuid", lambda: NOBODY)
    assert cache.fetch("k", b"key") == b"code"
    assert not cache.is_usable()


@needs_root
@pytest.mark.parametrize("part", ["folder", "entry"])
@pytest.mark.parametrize(("owner", "mode"), [(0, 0o775), (0, 0o757), (1, 0o755)])
def test_shared_cache_is_not_run_if_anyone_but_root_could_write_it(spio, filled_cache, monkeypatch, part, owner, mode):
    spio("cache", "warm")
    path = filled_cache if part == "folder" else next(filled_cache.iterdir())
    os.chown(path, owner, -1)
    path.chmod(mode)
    monkeypatch.setattr(os, "geteuid", lambda: NOBODY)
    assert cache.fetch("k", b"key") is None


@needs_root
def test_warming_does_not_open_a_folder_that_holds_other_files(spio, filled_cache):
    (filled_cache / "notes.txt").write_text("private")
    assert "holds other files" in spio("cache", "warm").err
    assert filled_cache.stat().st_mode & 0o077 == 0


def test_warming_by_an_ordinary_user_keeps_the_folder_private(spio, filled_cache, monkeypatch):
    monkeypatch.setattr(cache, "is_root", lambda: False)
    spio("cache", "warm")
    assert filled_cache.stat().st_mode & 0o077 == 0


def test_key_changes_with_the_source_of_an_inlined_helper(monkeypatch):
    def current():
        key._sources.cache_clear()
        return key.kernel_key("spio_cli.codecs.text.lines.plain_kernels", "parse_lines", ("int64",))

    before, read = current(), key._read
    with monkeypatch.context() as patch:
        patch.setattr(key, "_read", lambda path: read(path) + b"#" * path.endswith("digit_kernels.py"))
        assert current() != before
    assert current() == before


def test_cache_command_prints_and_clears_only_its_own_entries(spio, tmp_path, monkeypatch):
    monkeypatch.setenv("SPIO_CACHE_DIR", str(tmp_path))
    cache.store("k", b"key", b"code")
    (tmp_path / "notes.txt").write_text("mine")
    assert spio("cache", "path").out == f"{tmp_path}\n"
    spio("cache", "clear")
    assert os.listdir(tmp_path) == ["notes.txt"]


def test_clearing_spares_files_that_only_look_like_entries(spio, tmp_path, monkeypatch):
    monkeypatch.setenv("SPIO_CACHE_DIR", str(tmp_path))
    # As version 1.0.0 wrote it: the CRC-32 of the rest, the key, the code.
    body = b"spio_cli.matrix.sorting.row_sort_kernels\nscatter\n\0\x7fELF"
    entry = zlib.crc32(body).to_bytes(4, "little") + body
    spios = {
        "scatter-0123abcd.kernel": entry,
        "damaged-0123abcd.kernel": entry[:-3],
        "scatter-0123abcd.kernel.0123456789ab": entry[:20],
        "scatter-0123abcd.kernel.ba9876543210": b"",
    }
    users = {
        "linux.kernel": b"mine",
        "my.kernels.txt": b"mine",
        "blur-0123abcd.kernel": b"mine, under a name that spio could have chosen",
        "empty-0123abcd.kernel": b"",
        "scatter-0123abcd.kernel.backup": entry,
    }
    for name, content in (spios | users).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "folder-0123abcd.kernel").mkdir()
    (tmp_path / "link-0123abcd.kernel").symlink_to("scatter-0123abcd.kernel.backup")
    assert spio("cache", "clear").out == "removed 4 kernels\n"
    assert set(os.listdir(tmp_path)) == {*users, "folder-0123abcd.kernel", "link-0123abcd.kernel"}


WARM_FOR_INTEGERS = """
from spio_cli.commands import main, warming
jobs = [job for job in warming.usual_jobs() if getattr(job, "args", ()) == ("integer",)]
warming.usual_jobs = lambda: jobs
raise SystemExit(main.main(["cache", "warm"]))
"""


def test_after_warming_the_main_job_imports_no_numba(tmp_path):
    """All the jobs would take a minute. `scripts/check-install platform-wheel` runs them."""
    subprocess.run([sys.executable, "-c", WARM_FOR_INTEGERS], check=True)
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n3 1 4\n2 1 5\n")
    for job in (
        ["convert", "a.mtx", "a.csr", "--format", "hyb"],
        ["info", "a.csr"],
        ["verify", "a.mtx"],
        ["diff", "a.mtx", "a.csr"],
    ):
        command = [sys.executable, "-X", "importtime", *SPIO[1:], *job]
        imports = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
        assert "numba" not in imports
        assert "scipy" not in imports
        assert job[0] in ("info", "diff") or " rich" not in imports
