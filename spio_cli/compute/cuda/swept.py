"""The algorithm "swept", for columns so scattered that each entry would fetch a piece of x of its own.

Rows are cut into panels, whose sums fit in shared memory. A panel's entries are sorted by column, so that it sweeps x
once from left to right, and neighbouring lanes share what they fetch. Columns are cut into stripes, so that one 32-bit
word names an entry's column and its sum. The entries of one panel in one stripe are a tile, padded to whole groups.
"""

from typing import Any, NamedTuple

from spio_cli.compute.contract import Multiplication, Repacking, Unsuited
from spio_cli.compute.cuda.device import cupy, device_properties
from spio_cli.compute.cuda.forms import MOST_SHARED_CODES, form_constants, total_bytes, wide_type
from spio_cli.compute.cuda.program import C_TYPES, Launches, Program
from spio_cli.compute.narrowing import narrowed
from spio_cli.compute.packing import prefix_sums
from spio_cli.core.integers import ceil_div

_THREADS = 1024
_UNROLL = 4
_COLUMN_BITS = 17
_MOST_SUMS = (1 << (32 - _COLUMN_BITS)) - 1  # the last is taken by padding
_PADDING = 0xFFFFFFFF
_BANKS = 16  # of 64 bits, which serve half a warp at a time
_DEALT = 64
_SHARED_SHARE = 0.56  # the rest is the cache, which loads in flight need
# Lanes that add to one sum must take turns, so a long row has a sum for every so many entries.
_ENTRIES_A_SUM = 512
_MOST_SUMS_A_ROW = 64
_FREE_SLOTS = 1 << 20  # that are accepted however few entries there are
# What the blocks share out, counted in entries.
_SECTOR_BYTES = 32
_SECTOR_COST = 0.5
_ROW_COST = 1.0


class _Panels(NamedTuple):
    sums: int  # a panel has the rows whose first sum is in one run of this many
    room: int  # for those rows' sums
    first_sums: Any  # of each row, and the end
    total: int


class _Groups(NamedTuple):
    slots: Any  # of each entry
    panels: Any  # of each group
    stripes: Any


def sweep(task: Multiplication) -> Launches:
    xp = cupy()
    csr = task.matrix
    values = narrowed(xp, csr.values, MOST_SHARED_CODES)
    pointers = csr.pointers.astype(xp.int64) - csr.base
    panels = _panels(pointers, csr.values.itemsize)
    columns = csr.indices.astype(xp.int64) - csr.base
    panel_of_entry, sum_of_entry = _sums_of_entries(pointers, panels)
    groups = _groups(panel_of_entry, columns, ceil_div(csr.shape[1], 1 << _COLUMN_BITS))

    slots = len(groups.panels) * 32 * _UNROLL
    words = xp.full(slots, _PADDING, xp.uint32)
    words[groups.slots] = (sum_of_entry << _COLUMN_BITS | columns % (1 << _COLUMN_BITS)).astype(xp.uint32)
    stored = xp.zeros(0 if values.is_constant else slots, values.stored.dtype)
    if not values.is_constant:
        stored[groups.slots] = values.stored

    panel_groups = xp.searchsorted(groups.panels, xp.arange(ceil_div(panels.total, panels.sums) + 1, dtype=xp.int32))
    block_groups = _shares(words, groups, panels, panel_groups, csr.values.itemsize)
    order = _dealt(words)
    words = words[order]
    stored = stored if values.is_constant else stored[order]
    row_type = wide_type(csr.shape[0])
    runs, rows = _rows_of_sums(panels, row_type)
    arrays = (block_groups, panel_groups, runs, rows, groups.panels, groups.stripes, words)
    program = Program(
        "forms swept",
        task,
        THREADS=_THREADS,
        UNROLL=_UNROLL,
        COLUMN_BITS=_COLUMN_BITS,
        ROW=C_TYPES[row_type],
        **form_constants(values, is_shared=True),
    )
    launch = program.product(
        "swept",
        _THREADS * (len(block_groups) - 1),
        *(panels.total, panels.sums, panels.room, *arrays, stored, values.table, len(values.table)),
        shared_bytes=panels.room * csr.values.itemsize,
    )
    repacking = Repacking(
        matrix_bytes=total_bytes(*arrays, stored, values.table),
        padding=slots - task.nnz,
        narrowed=values.form,
    )
    return Launches([program.scale(), launch], repacking)


def _panels(pointers: Any, value_bytes: int) -> _Panels:
    xp = cupy()
    lengths = xp.diff(pointers)
    room = min(int(_SHARED_SHARE * device_properties()["sharedMemPerBlockOptin"]) // value_bytes, _MOST_SUMS)
    sums = room - _MOST_SUMS_A_ROW
    # Rows that fit in one panel are not split so finely that they need a second.
    most = min(sums // len(lengths), _MOST_SUMS_A_ROW) or _MOST_SUMS_A_ROW
    first_sums = prefix_sums(xp, xp.minimum((lengths + _ENTRIES_A_SUM - 1) // _ENTRIES_A_SUM, most))
    total = int(first_sums[-1])
    return _Panels(sums=sums, room=min(room, total), first_sums=first_sums, total=total)


def _rows_of_sums(panels: _Panels, row_type: str) -> tuple[Any, Any]:
    """At each row's first sum, the number of its sums and the row. Neither is needed if every row has one."""
    xp = cupy()
    counts = xp.diff(panels.first_sums)
    if bool((counts == 1).all()):
        return None, None
    filled = xp.flatnonzero(counts)
    runs = xp.zeros(panels.total, xp.uint8)
    rows = xp.zeros(panels.total, row_type)
    runs[panels.first_sums[filled]] = counts[filled].astype(xp.uint8)
    rows[panels.first_sums[filled]] = filled.astype(row_type)
    return runs, rows


def _sums_of_entries(pointers: Any, panels: _Panels) -> tuple[Any, Any]:
    """Each entry's panel, and its sum within that. A row's entries take its sums in turn."""
    xp = cupy()
    entries = xp.arange(int(pointers[-1]))
    rows = xp.searchsorted(pointers, entries, "right") - 1
    first_sums = panels.first_sums[rows]
    turns = entries % xp.diff(panels.first_sums)[rows]
    return first_sums // panels.sums, first_sums % panels.sums + turns


def _groups(panel_of_entry: Any, columns: Any, stripes: int) -> _Groups:
    xp = cupy()
    nnz = len(columns)
    size = 32 * _UNROLL
    keys = panel_of_entry * (stripes << _COLUMN_BITS) + columns
    order = xp.argsort(keys)
    tiles = keys[order] >> _COLUMN_BITS
    starts_tile = xp.concatenate([xp.ones(1, bool), tiles[1:] != tiles[:-1]])
    tile_starts = xp.flatnonzero(starts_tile)
    tile_sizes = xp.diff(tile_starts, append=xp.array([nnz]))
    tile_groups = prefix_sums(xp, (tile_sizes + size - 1) // size)
    count = int(tile_groups[-1])
    if count * size > max(2 * nnz, _FREE_SLOTS):
        raise Unsuited("its tiles would hold more padding than entries")
    slots = xp.empty(nnz, xp.int64)
    slots[order] = xp.arange(nnz) + (tile_groups[:-1] * size - tile_starts)[xp.cumsum(starts_tile) - 1]
    owners = tiles[tile_starts][xp.searchsorted(tile_groups, xp.arange(count), "right") - 1]
    return _Groups(
        slots=slots, panels=(owners // stripes).astype(xp.int32), stripes=(owners % stripes).astype(xp.int32)
    )


def _dealt(words: Any) -> Any:
    """An order in which lanes seldom meet in a bank: a few slots at a time are sorted by bank and dealt out."""
    xp = cupy()
    banks = ((words >> _COLUMN_BITS) % _BANKS).reshape(-1, _DEALT)
    by_bank = xp.argsort(banks, axis=1) + xp.arange(0, len(words), _DEALT)[:, None]
    return by_bank.reshape(len(banks), _BANKS, -1).transpose(0, 2, 1).ravel()


def _shares(words: Any, groups: _Groups, panels: _Panels, panel_groups: Any, value_bytes: int) -> Any:
    """The first group of each block, and the end. There is a block for each multiprocessor, all with equal work."""
    xp = cupy()
    sectors = (words % (1 << _COLUMN_BITS) // (_SECTOR_BYTES // value_bytes)).reshape(len(groups.panels), -1)
    fetches = (sectors[:, 1:] != sectors[:, :-1]).sum(1)
    rows_a_group = panels.sums / xp.maximum(xp.diff(panel_groups), 1)
    work = xp.cumsum(sectors.shape[1] + _SECTOR_COST * fetches + _ROW_COST * rows_a_group[groups.panels])
    blocks = min(device_properties()["multiProcessorCount"], ceil_div(len(work), _THREADS // 32))
    cuts = xp.searchsorted(work, xp.arange(1, blocks) * (float(work[-1]) / blocks))
    return xp.concatenate([xp.zeros(1, xp.int64), cuts, xp.array([len(work)])])
