"""No job may get slower: `python benchmarks/against_release.py COMMIT [WORD...]` races the checkout against a commit.

The words pick the jobs whose names hold one of them.
"""

import compileall
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import inputs
from run import HUGE, KINDS, LARGE, NAMES, SMALL, converted, thousand_files
from timing import OUT, Timing, in_turns, print_heading, row, run_once

ROOT = Path(__file__).parent.parent
ALLOWED = 1.05

# Single runs vary by far more than the 5% that is allowed, so a median needs many of them.
MANY_ROUNDS = 151  # for jobs that are mostly start-up
CLOSE_ROUNDS = 61  # for longer jobs in which the two are close
ROUNDS = 31
FEWER_ROUNDS = 15  # for jobs of about a second
HUGE_ROUNDS = 5


def jobs() -> Iterator[tuple[str, int, list[object]]]:
    """Every command that run.py times: its name, its rounds, and its arguments."""
    for size, name in NAMES.items():
        rounds = MANY_ROUNDS if size < LARGE else ROUNDS
        for kind in KINDS:
            yield f"mtx → csr, {kind}, {name}", rounds, ["convert", inputs.mtx(kind, size), OUT / "a.csr"]
    stencil = inputs.mtx("stencil", LARGE)
    yield "mtx.gz → csr", FEWER_ROUNDS, ["convert", inputs.gzipped(stencil), OUT / "a.csr"]
    for layout in ("hyb", "ell", "hell"):
        yield f"mtx → {layout}", FEWER_ROUNDS, ["convert", stencil, OUT / "a.rsio", "--format", layout]
    yield "csr → mtx", CLOSE_ROUNDS, ["convert", converted(stencil, "stencil.csr"), OUT / "a.mtx"]
    for name, layout in (("stencil.csr", "csr"), ("stencil-hyb.rsio", "hyb")):
        source = converted(stencil, name, "--format", layout)
        yield f"{layout} → {layout}", ROUNDS, ["convert", source, OUT / "a.rsio", "--format", layout]
    for layout in ("csc", "bsr"):
        yield f"npz → {layout}", ROUNDS, ["convert", inputs.npz(LARGE), OUT / "a.npz", "--format", layout]
    for extension in ("tsv", "rb"):
        yield f"{extension} → csr", FEWER_ROUNDS, ["convert", converted(stencil, f"stencil.{extension}"), OUT / "a.csr"]
    for verb in ("info", "verify"):
        for kind in KINDS:
            yield f"{verb}, {kind}", FEWER_ROUNDS, [verb, inputs.mtx(kind, LARGE)]
    yield "1,000 files", CLOSE_ROUNDS, ["convert", thousand_files(), "--out-dir", OUT, "--to", "rocalution"]
    yield "scattered, 10 million", FEWER_ROUNDS, ["convert", inputs.mtx("scattered", LARGE), OUT / "a.csr"]
    huge = ["convert", inputs.mtx("scattered", HUGE), OUT / "a.csr"]
    yield "scattered, 100 million", HUGE_ROUNDS, huge
    yield "scattered, 100 million in 512 MB", HUGE_ROUNDS, [*huge, "--memory-limit", "512MB"]


def command(tree: Path, arguments: list[object]) -> list[str]:
    return ["env", f"PYTHONPATH={tree}", sys.executable, "-P", "-m", "spio_cli", *map(str, arguments)]


def first_runs(trees: list[Path]) -> list[list[Timing]]:
    def cold(tree: Path) -> Timing:
        arguments = ["convert", inputs.mtx("symmetric", SMALL), OUT / "a.csr", "--format", "hyb"]
        with tempfile.TemporaryDirectory() as cache:
            return run_once(command(tree, arguments), SPIO_CACHE_DIR=cache)

    return [[cold(tree) for tree in trees] for _ in range(CLOSE_ROUNDS)]


def no_slower(job: str, rounds: list[list[Timing]]) -> None:
    """A machine's speed can change between rounds by far more than is allowed, so each round gives its own ratio."""
    ratio = statistics.median(ours.seconds / released.seconds for ours, released in rounds)
    ours, released = (statistics.median(run.seconds for run in own) for own in zip(*rounds, strict=True))
    row(job, f"{ours:.3f} s", f"{released:.3f} s", ratio, ALLOWED, at_least=False)


def main(commit: str, *words: str) -> None:
    def is_picked(name: str) -> bool:
        return not words or any(word in name for word in words)

    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit, "spio_cli"], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "x", "-C", folder], input=archive.stdout, check=True)
        trees = [ROOT, Path(folder)]
        for tree in trees:
            compileall.compile_dir(tree / "spio_cli", quiet=1)
        print_heading()
        for name, rounds, arguments in jobs():
            if is_picked(name):
                no_slower(name, in_turns(*(command(tree, arguments) for tree in trees), rounds=rounds))
        if is_picked("first run"):
            no_slower("first run", first_runs(trees))


if __name__ == "__main__":
    main(*sys.argv[1:])
