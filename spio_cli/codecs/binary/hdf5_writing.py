"""Writing HDF5. h5py only lays the file out, and the arrays go straight to their places, in the pieces that come."""

from collections.abc import Mapping
from typing import Any, BinaryIO

import h5py

from spio_cli.codecs.binary.placing import stored_pieces
from spio_cli.core.arrays import DType
from spio_cli.layouts.shared.plan import Plan


def reserve(group: Any, name: str, dtype: DType, shape: tuple[int, ...]) -> int:
    """Make room for an array, and return where it starts in the file."""
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    created = group.create_dataset(name, shape, dtype.newbyteorder("<"), dcpl=settings, track_times=False)
    return created.id.get_offset() if all(shape) else 0


def fill(file: BinaryIO, plan: Plan, starts: Mapping[str, int]) -> None:
    """Write those of the plan's arrays that have room, once h5py has closed the file."""
    for name, offset, data in stored_pieces(plan):
        if name in starts and len(data):
            file.seek(starts[name] + offset)
            file.write(data.data)
