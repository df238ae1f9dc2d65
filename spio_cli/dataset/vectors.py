"""The vectors and tables that go with a system, as dense arrays in double precision."""

import os
from dataclasses import replace

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.beside import NO_AXES, Role
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.arrays import Array
from spio_cli.core.errors import UsageError
from spio_cli.core.findings import Findings
from spio_cli.dataset.loading import Input, load, location_of, name_of, operand
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.roles import axes_of_vector, standing
from spio_cli.matrix.matrix import Matrix

_COPIES = 4
_PLAIN_TEXT = (".txt", ".xyz", ".csv", ".tsv")


def right_hand_sides(dataset: Dataset) -> Array | None:
    """A column for each."""
    member = next((each for each in dataset.companions if each.role is Role.RHS), None)
    return _dense(standing(member).read(), "the right-hand side") if member else None


def rhs_hint(dataset: Dataset) -> str | None:
    """How to name a vector of the file that may be the right-hand side, also one that --object has passed over."""
    main = dataset.require_main()
    objects = dataset.contents.objects if dataset.contents else []
    settled = {each.position for each in dataset.companions if each.role is not Role.VECTOR}
    for position, stored in enumerate(objects):
        shape = stored.header.shape
        is_vector = shape is not None and (1 in shape or stored.header.layout == "dense")
        fits = is_vector and axes_of_vector(Role.RHS, shape, main.shape) != NO_AXES
        if fits and position != main.position and position not in settled:
            return f"--rhs {stored.name or position} takes that vector of the file"
    return None


def named_vectors(source: Input, dataset: Dataset, *, length: int, flag: str) -> Array:
    """A column for each. `source` is an object of the dataset's file, or an input of its own."""
    held = _operand_matrix(source, dataset)
    rows, cols = held.shape
    if length not in held.shape or not (rows and cols):
        raise UsageError(f"{flag} {name_of(source)} is {rows:,} × {cols:,}, and the matrix needs {length:,} values")
    return _dense(held, flag) if rows == length else _dense(held, flag).T


def named_table(source: Input, dataset: Dataset, flag: str) -> Array:
    """Lines of three numbers are points here, where elsewhere they could be a list of entries."""
    location = location_of(source)
    if not (isinstance(location, str) and os.path.splitext(location)[1].lower() in _PLAIN_TEXT):
        return _dense(_operand_matrix(source, dataset), flag)
    with load(source, ReadOptions(from_codec="table"), dataset.context.with_findings(Findings())) as table:
        return _dense(table.matrix(), flag)


def _operand_matrix(source: Input, dataset: Dataset) -> Matrix:
    context = dataset.context.with_findings(Findings())
    with operand(source, replace(dataset, context=context)) as member:
        assert member.origin
        return assemble(member.origin.stored, context)


def _dense(matrix: Matrix, purpose: str) -> Array:
    rows, cols = matrix.shape
    dtype = np.result_type(matrix.dtype, np.float64)
    matrix.context.budget.require(_COPIES * rows * cols * dtype.itemsize, purpose)
    dense = np.zeros(matrix.shape, dtype)
    for band in matrix.small_bands():
        dense[band.entry_rows(), band.indices] = band.values
    return dense
