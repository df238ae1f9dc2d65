"""The targets for the largest files. Sizes count the entries of the full matrix."""

import shutil
import subprocess
import sys
from pathlib import Path

import inputs
from timing import OUT, Timing, faster, megabytes, race, row, scipy, spio, to_csr, within

LARGE = 10**7
HUGE = 10**8
NAMES = {LARGE: "10 million", HUGE: "100 million"}
KINDS = {"stencil": "by rows", "symmetric": "symmetric by columns", "graph": "graph in random order"}
ROUNDS = 5
MOST_STREAMED_BYTES = 150e6
SAMPLES_A_SECOND = 200


def source_of(kind: str, entries: int) -> Path:
    # A 27-point stencil has 14 of every 27 entries in one triangle.
    return inputs.mtx(kind, entries * 14 // 27 if kind == "symmetric" else entries)


def large() -> None:
    for size, name in NAMES.items():
        for kind, title in KINDS.items():
            source = source_of(kind, size)
            layouts = ("hyb", "ell", "hell") if (kind, size) == ("stencil", HUGE) else ()
            padded_jobs = [spio("convert", source, OUT / "a.rsio", "--format", layout) for layout in layouts]
            ours, peer, *padded = race(to_csr(source), scipy("mtx_to_csr", source), *padded_jobs, rounds=ROUNDS)
            targets = {LARGE: 3, HUGE: 3.5} if kind == "stencil" else {LARGE: 2.5, HUGE: 3}
            faster(f"{title} → CSR, {name}", ours, peer, targets[size])
            if kind == "stencil":
                row("its peak memory", megabytes(ours), "150 MB", ours.peak_bytes / MOST_STREAMED_BYTES, 1, False)
            else:
                row("its peak memory", megabytes(ours), megabytes(peer), ours.peak_bytes / peer.peak_bytes, 0.6, False)
            for layout, timing in zip(layouts, padded, strict=True):
                faster(f"{title} → {layout.upper()}, {name}, against SciPy's CSR", timing, peer, 2.3)


def cores() -> None:
    for kind, title in KINDS.items():
        source = source_of(kind, HUGE)
        on_two = to_csr(source, "--threads", 2)
        two, one = race(on_two, to_csr(source, "--threads", 1), rounds=ROUNDS)
        faster(f"two threads against one, {title}", two, one, 1.7)
        # Of two threads, one is idle for as long as the other works alone.
        alone = max(2 * two.seconds - two.cpu_seconds, 0)
        with_gil = gil_seconds(on_two)
        figures = (f"{alone:.2f} s alone, {with_gil:.2f} s with the GIL", f"{two.seconds:.2f} s")
        row(
            "its share on one thread or holding the GIL",
            *figures,
            100 * (alone + with_gil) / two.seconds,
            15,
            False,
            "%",
        )


def gil_seconds(command: list[str]) -> float:
    """How long the GIL is held after start-up, which counts as alone. py-spy samples it."""
    if not shutil.which("py-spy"):
        sys.exit("the suite `cores` needs py-spy: pip install py-spy")
    profile = inputs.DATA / "profile.txt"
    options = ["--gil", "--nonblocking", "--rate", str(SAMPLES_A_SECOND), "--format", "raw", "--output", str(profile)]
    shutil.rmtree(OUT)
    OUT.mkdir()
    subprocess.run(["py-spy", "record", *options, "--", *command], capture_output=True, check=False)
    stacks = [line.rpartition(" ") for line in profile.read_text().splitlines()]
    return sum(int(count) for stack, _, count in stacks if "importlib" not in stack) / SAMPLES_A_SECOND


def archives() -> None:
    source = source_of("stencil", LARGE)
    packed_tar, packed = race(to_csr(inputs.tarred(source)), to_csr(inputs.gzipped(source)), rounds=ROUNDS)
    within("`.tar.gz`, against the same `.mtx.gz`", packed_tar, packed, 1.1)


def spellings() -> None:
    plain, *odd = race(*(to_csr(inputs.spelt(name, LARGE // 2)) for name in inputs.SPELLINGS), rounds=ROUNDS)
    for name, timing in zip(list(inputs.SPELLINGS)[1:], odd, strict=True):
        within(f"every value spelt as {name}, against plain", timing, plain, 4)


def describing() -> None:
    for kind, title in KINDS.items():
        source = source_of(kind, LARGE)
        for_solver = spio("info", source, "--solver", "--factor-time", 0)
        ours, peer, solver = race(spio("info", source), scipy("statistics", source), for_solver, rounds=ROUNDS)
        faster(f"`info`, {title}, 10 million", ours, peer, 3)
        within("`--solver` without the factorisation, against that", solver, ours, 3)


def comparing() -> None:
    source = source_of("stencil", LARGE)
    # `diff` exits with 1 on a difference, so the changed copy is within the tolerance.
    scaling = ("convert", "-q", source, "--scale", 1 + 1e-9, "-o")
    copy = inputs.made("scaled.mtx", lambda path: subprocess.run(spio(*scaling, path), check=True))
    commands = (spio("diff", source, source), spio("diff", source, copy, "--rtol", 1e-6), to_csr(source), to_csr(copy))
    same, changed, left, right = race(*commands, rounds=ROUNDS)
    within("`diff` of equal files, against two conversions", same, Timing(2 * left.seconds), 1.2)
    within("the same, where every value differs a little", changed, Timing(left.seconds + right.seconds), 1.2)


def generating() -> None:
    side = round((HUGE / 7) ** (1 / 3))
    command = spio("generate", "poisson", OUT / "a.csr", "--size", side, "--points", 7)
    ours, peer = race(command, scipy("poisson_to_csr", side), rounds=ROUNDS)
    faster("`generate poisson`, 100 million", ours, peer, 3)
    row("its peak memory", megabytes(ours), "150 MB", ours.peak_bytes / MOST_STREAMED_BYTES, 1, False)


SUITES = (large, cores, archives, spellings, describing, comparing, generating)
