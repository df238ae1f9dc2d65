"""Score the advice of `spio info` against the fastest layout on a GPU, on matrices that the model was not fitted to.

The field is every row of `spio bench --backend cuda --tune` that `convert` can write.
"""

import argparse
import json
import statistics
import sys
import tempfile
from multiprocessing import Pool
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))  # a checkout need not be installed

import numpy as np
import spmv_matrices as make

import spio_cli
from spio_cli.bench.run import Bench
from spio_cli.commands.bench import command
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.render.records import as_data

TOLERANCE = 1.15

# The model was corrected with the first set, and only scored with the second. A matrix that leads to a change in
# the model must move to the first.
FITTED = {
    "2D 5-point": lambda: make.star(1800, 2),
    "3D 27-point": lambda: make.box(90),
    "3×3 blocks": lambda: make.box(42, 3),
    "uneven rows": lambda: make.uneven(9e5),
    "power law": lambda: make.power_law(0.5),
    "tridiagonal": lambda: make.path(5e6),
    "band, half filled": lambda: make.banded(1e6, 16, 0.5),
    "band, 80% filled": lambda: make.banded(1e6, 10, 0.8),
    "2D mesh": lambda: make.mesh(2e6, 7),
    "2D mesh, 2×2 blocks": lambda: make.in_blocks(make.mesh(6e5, 7), 2),
    "2D mesh, 6×6 blocks": lambda: make.in_blocks(make.mesh(6e4, 7), 6),
    "random, 16 a row": lambda: make.scattered(np.full(1_000_000, 16)),
    "random, 1 to 5 a row": lambda: make.uneven(5e6, 1, 6, None),
    "stencil with 20 long rows": lambda: make.with_long_rows(make.star(1700, 2), 20, 100_000),
    "log-normal rows": lambda: make.drawn(1e6, lambda random, rows: random.lognormal(2.3, 1, rows), 500),
    "rows of 200 to 600": lambda: make.uneven(5e4, 200, 600, 5000),
    "wide, 2,000 rows": lambda: make.scattered(np.full(2000, 8000), cols=1_000_000),
    "tall, 4 a row": lambda: make.scattered(np.full(4_000_000, 4), cols=5000),
    "90% empty rows": lambda: make.drawn(8e6, lambda random, rows: 20 * (random.random(rows) < 0.1), 2000),
    "blocks of 8×8, uneven": lambda: make.in_blocks(make.uneven(3e4, 2, 18, 300), 8),
}
HELD_OUT = {
    "3D 7-point": lambda: make.star(140, 3),
    "3D 7-point, 5×5 blocks": lambda: make.in_blocks(make.star(48, 3), 5),
    "2D mesh, 20 neighbours": lambda: make.mesh(8e5, 20),
    "Zipf rows": lambda: make.drawn(2e6, lambda random, rows: random.zipf(2.0, rows)),
    "Poisson rows, near": lambda: make.drawn(1.5e6, lambda random, rows: random.poisson(12, rows), 200),
    "mesh with 300 long rows": lambda: make.with_long_rows(make.mesh(1.2e6, 10), 300, 5000),
}


def written(task: tuple[str, str]) -> str:
    name, path = task
    spio_cli.write(make.with_random_values((FITTED | HELD_OUT)[name]()), path)
    return path


def score(bench: Bench, path: str) -> dict:
    (report,) = bench.run_file(path)
    described = spio_cli.info(path)
    if report.failures:
        sys.exit(f"{path}: {report.failures}")
    times = {row.label: row.seconds for row in report.results if row.seconds and not row.repacks}
    (advised,) = Bench(pinned(described.advice.options) | {"backends": ("cuda",)}).run_file(path)
    own = next(row for row in advised.results if not row.repacks)
    winner = min(times, key=times.get)
    seconds = times.get(own.label, own.seconds)
    return {"advice": own.label, "winner": winner, "ratio": seconds / times[winner], "times": times, "info": described}


def pinned(words: list[str]) -> dict:
    """`convert`'s options as the keywords of a bench."""
    options = command.make_context("bench", list(words)).params
    keywords = {name: options[name] for name in LayoutOptions.declared if name in options}
    return keywords | {"layouts": options["layouts"] or ("csr",), "max_time": 0.02}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fitted", action="store_true", help="also list the matrices that the model was fitted to")
    parser.add_argument("times", nargs="?", type=Path, metavar="FILE.json", help="gets all times")
    arguments = parser.parse_args()
    names = list(HELD_OUT | FITTED if arguments.fitted else HELD_OUT)
    scores = {}
    with tempfile.TemporaryDirectory() as folder, Pool() as pool:
        paths = pool.map(written, [(name, f"{folder}/{k}.rsio") for k, name in enumerate(names)], 1)
        bench = Bench(
            {"backends": ("cuda",), "algorithms": ("default", "stream", "adaptive"), "tune": True, "max_time": 0.02}
        )
        print("| matrix | advice | measured winner | advice's time over the winner's |\n|---|---|---|---|")
        for name, path in zip(names, paths, strict=True):
            found = scores[name] = score(bench, path)
            ratio = f"{found['ratio']:.2f}" if found["ratio"] <= TOLERANCE else f"**{found['ratio']:.2f}**"
            labels = [found[key].removeprefix("cuda ") for key in ("advice", "winner")]
            print("|", " | ".join([f"{name} (fitted)" if name in FITTED else name, *labels, ratio]), "|", flush=True)
    ratios = [scores[name]["ratio"] for name in HELD_OUT]
    close = sum(ratio <= TOLERANCE for ratio in ratios)
    print(f"\nOf the {len(ratios)} matrices that the model was not fitted to, {close} are within {TOLERANCE - 1:.0%}.")
    print(f"Their geometric mean is {statistics.geometric_mean(ratios):.3f}. {bench.backends[0].device.name}.")
    if arguments.times:
        arguments.times.write_text(json.dumps(as_data(scores)))


if __name__ == "__main__":
    main()
