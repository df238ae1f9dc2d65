"""The speed targets of convert, info and verify: `python benchmarks/run.py [SUITE...]` prints a Markdown table."""

import compileall
import shutil
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path

import foreign_formats
import inputs
import labelled
import large_files
import reshaping
import workstation
from first_run import from_the_wheel
from timing import OUT, Timing, faster, megabytes, print_heading, race, row, run_once, scipy, spio, to_csr, within

import spio_cli

KINDS = ("stencil", "graph", "symmetric")
SMALL = 20_000
MEDIUM = 10**6
LARGE = 10**7
HUGE = 10**8
BATCH = 1000
NAMES = {SMALL: "20 thousand", MEDIUM: "1 million", LARGE: "10 million"}


def converted(source: Path, name: str, *options: str) -> Path:
    return inputs.made(name, lambda path: subprocess.run(spio("convert", "-q", source, path, *options), check=True))


def reading() -> None:
    for size in (SMALL, MEDIUM):  # `large_files` has the larger sizes
        for kind in KINDS:
            source = inputs.mtx(kind, size)
            ours, peer = race(to_csr(source), scipy("mtx_to_csr", source), rounds=15)
            faster(f"`.mtx` → `.csr`, {kind}, {NAMES[size]}", ours, peer, 2)
    packed = inputs.gzipped(inputs.mtx("stencil", LARGE))
    faster("`.mtx.gz` → `.csr`", *race(to_csr(packed), scipy("mtx_to_csr", packed), rounds=5), 3)


def writing() -> None:
    source = inputs.mtx("stencil", LARGE)
    layouts = ("hyb", "ell", "hell")
    plain, *padded = race(
        to_csr(source), *(spio("convert", source, OUT / "a.rsio", "--format", name) for name in layouts)
    )
    for name, timing in zip(layouts, padded, strict=True):
        within(f"`.mtx` → {name.upper()}, against CSR", timing, plain, 1.25)
    binary = converted(source, "stencil.csr")
    faster("`.csr` → `.mtx`", *race(spio("convert", binary, OUT / "a.mtx"), scipy("csr_to_mtx", binary, "a.mtx")), 2)


def first_run() -> None:
    command = to_csr(inputs.mtx("symmetric", SMALL), "--format", "hyb")
    (warm,) = race(command)
    colds = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            colds.append(run_once(command, SPIO_CACHE_DIR=folder).seconds)
    cold = sorted(colds)[1]
    row("first run, against warm", f"{cold:.2f} s", f"{warm.seconds:.2f} s", cold - warm.seconds, 4, False, " s")


def codecs() -> None:
    source = inputs.mtx("stencil", LARGE)
    packed = inputs.npz(LARGE)
    tiny = converted(inputs.mtx("stencil", SMALL), "small.csr")
    for name, layout in (("stencil.csr", "csr"), ("stencil-hyb.rsio", "hyb")):
        binary = converted(source, name, "--format", layout)
        same = spio("convert", binary, OUT / "a.rsio", "--format", layout)
        ours, start, copy = race(
            same, to_csr(tiny), ["cp", "--reflink=never", str(binary), str(OUT / "copy")], rounds=11
        )
        allowed = Timing(start.seconds + 2 * copy.seconds, 0)
        within(f"{layout.upper()} → {layout.upper()}, against start-up and two copies", ours, allowed, 1)
    for layout in ("csc", "bsr"):
        command = spio("convert", packed, OUT / "a.npz", "--format", layout)
        faster(f"`.npz` CSR → {layout.upper()}", *race(command, scipy(f"npz_to_{layout}", packed, "a.npz")), 1.5)
    texts = [source, converted(source, "stencil.tsv"), converted(source, "stencil.rb")]
    rates = [
        path.stat().st_size / timing.seconds / 1e6
        for path, timing in zip(texts, race(*map(to_csr, texts)), strict=True)
    ]
    for name, rate in zip(("an edge list", "Rutherford-Boeing"), rates[1:], strict=True):
        row(f"reading {name}, against `.mtx`", f"{rate:.0f} MB/s", f"{rates[0]:.0f} MB/s", rate / rates[0], 0.5)


def inspecting() -> None:
    for kind in KINDS:
        source = inputs.mtx(kind, LARGE)
        plain, info, verify = race(to_csr(source), spio("info", source), spio("verify", source), rounds=5)
        within(f"`info`, {kind}, against `convert`", info, plain, 2)
        within(f"`verify`, {kind}, against `convert`", verify, plain, 2)


def scaling() -> None:
    huge = inputs.mtx("scattered", HUGE)
    limit = 512 * 10**6
    commands = (to_csr(inputs.mtx("scattered", LARGE)), to_csr(huge), to_csr(huge, "--memory-limit", "512MB"))
    tenth, whole, limited = race(*commands, rounds=3)
    within("100 million entries, against 10 million", whole, tenth, 12)
    within("100 million in 512 MB, against in memory", limited, whole, 2)
    row("its peak memory, against the limit", megabytes(limited), "512 MB", limited.peak_bytes / limit, 1, False)


def thousand_files() -> Path:
    def fill(folder: Path) -> None:
        folder.mkdir()
        for number in range(BATCH):
            shutil.copy(inputs.mtx("stencil", SMALL), folder / f"{number}.mtx")

    return inputs.made("thousand", fill)


def batch() -> None:
    source = inputs.mtx("stencil", SMALL)
    command = spio("convert", thousand_files(), "--out-dir", OUT, "--to", "rocalution")
    ours, peer = race(command, scipy("mtx_to_csr", source), rounds=5)
    each = ours.seconds / BATCH
    row(
        "one of 1,000 files, against a SciPy process",
        f"{each * 1e3:.2f} ms",
        f"{peer.seconds:.3f} s",
        peer.seconds / each,
        100,
    )


OWN_SUITES = (reading, writing, first_run, from_the_wheel, codecs, inspecting, scaling, batch)
MODULES = (large_files, foreign_formats, reshaping, labelled, workstation)
SUITES = {suite.__name__: suite for suite in chain(OWN_SUITES, *(module.SUITES for module in MODULES))}

if __name__ == "__main__":
    # An installer compiles the bytecode; a checkout may lack it.
    compileall.compile_dir(Path(spio_cli.__file__).parent, quiet=1)
    print_heading()
    for chosen in sys.argv[1:] or SUITES:
        SUITES[chosen]()
