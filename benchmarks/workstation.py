"""The targets for a machine with many cores, at 100 million entries. On two cores the rows are only for comparison."""

import sys

import inputs
from large_files import HUGE, KINDS, source_of
from timing import faster, race, scipy, spio, to_csr, within

from spio_cli.native.threads import usable_cores

ROUNDS = 3
_INFLATE = """
import sys, rapidgzip
block = bytearray(1 << 22)
with rapidgzip.open(sys.argv[1], parallelization=int(sys.argv[2])) as plain:
    while plain.readinto(block):
        pass
"""


def workstation() -> None:
    cores = usable_cores()
    for kind, title in KINDS.items():
        source = source_of(kind, HUGE)
        on_half = [to_csr(source, "--threads", max(cores // 2, 1))] if kind == "stencil" else []
        ours, peer, *halves = race(to_csr(source), scipy("mtx_to_csr", source), *on_half, rounds=ROUNDS)
        faster(f"{title} → CSR, {cores} cores", ours, peer, 4)
        for half in halves:
            within("the same, against half the cores", ours, half, 1)
    archive = inputs.tarred(source_of("symmetric", HUGE))
    inflating = [sys.executable, "-c", _INFLATE, str(archive), str(cores)]
    within("symmetric as `.tar.gz`, against rapidgzip alone", *race(to_csr(archive), inflating, rounds=ROUNDS), 1.5)
    source = source_of("stencil", HUGE)
    within("`info`, by rows, against `verify`", *race(spio("info", source), spio("verify", source), rounds=ROUNDS), 1.5)


SUITES = (workstation,)
