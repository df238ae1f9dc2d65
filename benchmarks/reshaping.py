"""The targets for reshaping: from one .npz to another, beside SciPy."""

import inputs
import numpy as np
import scipy.sparse as sp
from timing import OUT, faster, race, row, run_once, scipy, spio

ENTRIES = 10**7
ROUNDS = 5
# The options of each job of the peer, and the target.
JOBS = {
    "select": (("--rows", "::2", "--cols", "::2"), 2),
    "scale": (("--scale", "jacobi"), 2),
    "symmetrize": (("--symmetrize", "sum"), 2),
    "rcm": (("--reorder", "rcm"), 1.5),
}


def bandwidth_after(command: list[str]) -> int:
    run_once(command)
    matrix = sp.load_npz(OUT / "a.npz").tocoo()
    return int(np.abs(matrix.row - matrix.col).max())


def reshaping() -> None:
    source = inputs.npz(ENTRIES)
    for job, (options, target) in JOBS.items():
        commands = (spio("convert", source, "-o", OUT / "a.npz", *options), scipy(job, source, "a.npz"))
        faster(f"npz → `{' '.join(options)}` → npz, 10 million", *race(*commands, rounds=ROUNDS), target)
        if job == "rcm":
            ours, peer = map(bandwidth_after, commands)
            row("its bandwidth", f"{ours:,}", f"{peer:,}", ours / peer, 1.1, at_least=False)


SUITES = (reshaping,)
