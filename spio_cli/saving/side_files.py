"""The files of --save-permutation and --save-scaling."""

from collections.abc import Iterator

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import UsageError
from spio_cli.dataset.model import Dataset
from spio_cli.files.transaction import Transaction
from spio_cli.numerics.scaling import Divisors, Scaled
from spio_cli.transforms.registry import Changes
from spio_cli.transforms.shared.effects import Reordered

_LINES_AT_ONCE = 1 << 16


def side_paths(changes: Changes) -> list[str]:
    """In the order of the steps."""
    paths = []
    if prefix := changes.given.get("save_scaling"):
        paths += [f"{prefix}.rows.txt", f"{prefix}.cols.txt"]
    if path := changes.given.get("save_permutation"):
        paths.append(path)
    return paths


def write_side_files(dataset: Dataset, changes: Changes, files: Transaction) -> None:
    if dataset.has_several_systems and side_paths(changes):
        message = "matrices of different shapes each have their own order and scaling, so there is none to save"
        raise UsageError(message, hint="pick one with --object")
    for path, numbers in zip(side_paths(changes), _columns(dataset, changes), strict=True):
        with files.sink(path) as sink:
            for start in range(0, len(numbers), _LINES_AT_ONCE):
                lines = map(repr, numbers[start : start + _LINES_AT_ONCE].tolist())
                sink.write("\n".join([*lines, ""]).encode())


def _columns(dataset: Dataset, changes: Changes) -> Iterator[Array]:
    for effect in dataset.effects:
        if isinstance(effect, Scaled) and "save_scaling" in changes.given:
            dataset.context.budget.require(16 * max(effect.shape), "--save-scaling")
            yield effect.factor * _factors(effect.rows, effect.shape[0])
            yield _factors(effect.cols, effect.shape[1])
        if isinstance(effect, Reordered) and "save_permutation" in changes.given:
            yield effect.order


def _factors(divisors: Divisors | None, size: int) -> Array:
    return np.ones(size) if divisors is None else 1 / divisors.at(np.arange(size))
