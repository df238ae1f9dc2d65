"""What the user tells multigrid: the size of a node, and the vectors that the matrix nearly annihilates."""

from itertools import combinations

import numpy as np

from spio_cli.analysis.solver.nature import Nature, block_side
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array
from spio_cli.core.errors import UsageError
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.vectors import named_table
from spio_cli.solving.options import MultigridOptions
from spio_cli.solving.setting import Modes

_MOST_DIMENSIONS = 3
_MOST_UNKNOWNS_OF_A_NODE = 8


def modes_of(told: MultigridOptions, dataset: Dataset, system: System, nature: Nature) -> Modes:
    """In a saddle point, they are about the first block."""
    size = system.shape[0]
    unknowns = size - len(nature.constraint_rows)
    if told.coordinates is not None and told.near_null is not None:
        raise UsageError("--coordinates and --near-null say the same thing", hint="give one of them")
    if told.block and unknowns % told.block:
        raise UsageError(f"--block {told.block} does not divide the {unknowns:,} unknowns")
    if told.near_null is not None:
        table = _table(told.near_null, dataset, "--near-null")
        if len(table) not in (size, unknowns):
            raise UsageError(f"--near-null has {len(table):,} rows, and the matrix has {size:,}")
        return Modes(told.block, table)
    if told.coordinates is None:
        return Modes(told.block)
    points = _table(told.coordinates, dataset, "--coordinates").real
    if len(points) == unknowns == size:  # a node may be listed once for each of its unknowns
        side = told.block or block_side(system.nonzeros)
        if (np.repeat(points[::side], side, axis=0) == points).all():
            points = points[::side]
    nodes, dimensions = points.shape
    side, rest = divmod(unknowns, nodes)
    if (
        rest
        or dimensions > _MOST_DIMENSIONS
        or side > (told.block or _MOST_UNKNOWNS_OF_A_NODE)
        or side < (told.block or 1)
    ):
        message = f"--coordinates is {nodes:,} × {dimensions:,}, which does not fit {unknowns:,} unknowns"
        raise UsageError(message, hint="give x, y and z for each node that still has unknowns, in the matrix's order")
    return Modes(side, rigid_motions(points, side))


def rigid_motions(points: Array, side: int) -> Array:
    """A translation for each unknown of a node; and the rotations, if those unknowns are displacements."""
    motions = [np.tile(unit, (len(points), 1)) for unit in np.eye(side)]
    centred = points - points.mean(axis=0)
    if side == 2 and not centred[:, 2:].any():  # a plane mesh that was saved with z
        centred = centred[:, :2]
    centred = centred / (np.abs(centred).max() or 1)
    for first, second in combinations(range(side), 2) if centred.shape[1] == side else ():
        rotation = np.zeros((len(points), side))
        rotation[:, first] = -centred[:, second]
        rotation[:, second] = centred[:, first]
        motions.append(rotation)
    return np.stack([motion.ravel() for motion in motions], axis=1)


def _table(source: object, dataset: Dataset, flag: str) -> Array:
    """Standing up, with more rows than columns."""
    table = named_table(source, dataset, flag)
    if not (table.size and np.isfinite(table).all()):
        raise UsageError(f"{flag} must hold finite numbers")
    return table if len(table) >= table.shape[1] or len(table) > _MOST_UNKNOWNS_OF_A_NODE else table.T
