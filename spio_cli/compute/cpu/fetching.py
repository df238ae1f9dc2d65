"""Rows that were sorted by length read x in an order that the processor cannot foresee. The set-up can."""

from typing import Any

import numpy as np

from spio_cli.compute.cpu.packed_codes import FETCHES
from spio_cli.compute.packing import Units
from spio_cli.core.arrays import Array
from spio_cli.matrix.band import index_dtype
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.compute.cpu.packed_kernels")

_LINE_BYTES = 64
_CACHED_SLOTS = 1 << 16  # a line that no slot has read for this long has probably left the second cache
_LEAD_UNITS = 16


def early_fetches(csr: Any, units: Units) -> Array:
    """For each unit, FETCHES columns that later units will miss; or nothing, if they miss more than that."""
    line_shift = (_LINE_BYTES // csr.values.itemsize).bit_length() - 1
    room = FETCHES * len(units.lowest)
    lines = np.empty(room, np.int64)
    users = np.empty(room, np.int64)
    found = kernels.find_cold_lines(
        units=len(units.lowest),
        pieces=units.pieces,
        starts=units.starts,
        counts=units.counts,
        offsets=units.offsets,
        indices=csr.indices,
        base=csr.base,
        line_shift=line_shift,
        memory=_CACHED_SLOTS,
        last_uses=np.full((csr.shape[1] >> line_shift) + 1, -_CACHED_SLOTS, np.int64),
        room=room,
        lines=lines,
        users=users,
    )
    column_type = index_dtype(*csr.shape)
    if found == room:
        return np.empty(0, column_type)
    # Each line takes the last place that is early enough for it, and leaves room for the lines after it.
    ranks = np.arange(found)
    deadlines = FETCHES * (users[:found] - _LEAD_UNITS)
    places = ranks + np.minimum.accumulate((deadlines - ranks)[::-1])[::-1]
    fetches = np.zeros(room, column_type)
    fetches[places[places >= 0]] = lines[:found][places >= 0] << line_shift
    return fetches
