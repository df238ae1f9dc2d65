"""Kernels belong to a level of the instruction set, and use nothing beyond it."""

import re

import pytest

from spio_cli.native import compiler, key, mcjit, processor

pytestmark = pytest.mark.skipif(not processor.IS_X86_64, reason="the levels are those of x86-64")

CORE_2 = "sse sse2 pni ssse3 cx16 lahf_lm"
NEHALEM = f"{CORE_2} sse4_1 sse4_2 popcnt"
IVY_BRIDGE = f"{NEHALEM} avx f16c xsave"
HASWELL = f"{IVY_BRIDGE} avx2 bmi1 bmi2 fma abm movbe"
ZEN_3 = f"{HASWELL} sse4a sha_ni vaes 3dnowprefetch"
KNIGHTS_LANDING = f"{HASWELL} avx512f avx512cd avx512er"
SKYLAKE_SERVER = f"{HASWELL} avx512f avx512cd avx512bw avx512dq avx512vl"


@pytest.fixture
def pretend(monkeypatch):
    def use(flags):
        monkeypatch.setattr(processor, "_cpuinfo", lambda field: set(flags.split()))
        processor.instruction_set.cache_clear()

    yield use
    processor.instruction_set.cache_clear()


@pytest.mark.parametrize(
    ("flags", "level"),
    [
        (CORE_2, "x86-64"),
        (NEHALEM, "x86-64-v2"),
        (IVY_BRIDGE, "x86-64-v2"),
        (HASWELL, "x86-64-v3"),
        (KNIGHTS_LANDING, "x86-64-v3"),
        (SKYLAKE_SERVER, "x86-64-v4"),
        (SKYLAKE_SERVER.replace(" fma", ""), "x86-64-v2"),
    ],
    ids=range(7),
)
def test_level_is_the_highest_with_no_flag_missing(flags, level):
    assert processor.x86_level(set(flags.split())) == level


def test_llvm_finds_the_same_level_as_linux():
    assert processor.x86_level(processor.features_from_llvm()) == processor.instruction_set()


def test_models_of_one_level_share_a_key(pretend):
    def key_on(flags):
        pretend(flags)
        return key.kernel_key("spio_cli.analysis.survey_kernels", "sum_rows", ())

    assert key_on(HASWELL) == key_on(ZEN_3) != key_on(SKYLAKE_SERVER)


def test_code_has_no_instruction_beyond_its_level_whatever_compiled_it(pretend):
    types = {"data": "*float64", "start": "int64", "stop": "int64", "result": "*float64"}
    compiled, _ = compiler.compile_kernel("spio_cli.compute.cpu.row_kernels", "read_all", types)
    # As a numba would write it that named the model on every function.
    model = '"target-cpu"="znver4" "target-features"="+avx512f"'
    marked = re.sub(r"(?m)^(attributes #\d+ = \{)", rf"\1 {model}", compiled.library.get_llvm_str())
    assert model in marked

    def registers_on(flags):
        pretend(flags)
        module = mcjit.llvm.parse_assembly(compiler._for_any_model(marked))
        return set(re.findall(r"%([xyz]mm)", mcjit.target_machine().emit_assembly(module)))

    assert registers_on(NEHALEM) == {"xmm"}
    assert registers_on(HASWELL) == {"xmm", "ymm"}
