"""Cut CSR into units that a vector of `lanes` lanes can walk in step, for the algorithms that repack.

Short rows take a lane each, sorted by length as far as padding calls for. A long row is cut into pieces, and each
piece is dealt out over all the lanes of a unit. Runs on NumPy or CuPy, whichever `xp` is.
"""

from typing import Any, NamedTuple

_PIECE_STEPS = 64


class Units(NamedTuple):
    """The first `pieces` units belong to long rows. Lane l of unit u is number `u * lanes + l`."""

    pieces: int
    offsets: Any  # where each unit's slots start, and the end
    starts: Any  # each lane's first entry; its next is `lanes` further on in a piece, and 1 otherwise
    counts: Any  # each lane's entries
    lowest: Any  # each unit's least and greatest stored index
    highest: Any
    targets: Any  # the row of each lane of the short units, or -1; None if that is just its number
    long_rows: Any
    long_pointers: Any  # the pieces of each long row
    sorted_within: int  # no short row has left its run of this many rows


def plan_units(xp: Any, csr: Any, *, lanes: int, longest: int, windows: tuple[int, ...], tolerance: float) -> Units:
    """Rows are sorted within the first of `windows` that leaves a share of padding within `tolerance`."""
    pointers = csr.pointers.astype(xp.int64) - csr.base
    rows = len(pointers) - 1
    lengths = xp.diff(pointers)
    long_rows = xp.flatnonzero(lengths > longest)
    short = xp.zeros(rows + -rows % lanes, xp.int64)
    short[:rows] = lengths
    short[long_rows] = 0

    order, within = _order(xp, short, lanes, longest, windows, tolerance * len(csr.values))
    targets = order.copy()
    is_short = xp.zeros(len(short), bool)
    is_short[:rows] = lengths <= longest
    targets[~is_short[order]] = -1

    size = lanes * _PIECE_STEPS
    long_pointers = prefix_sums(xp, (lengths[long_rows] + size - 1) // size)
    pieces = int(long_pointers[-1])
    owners = xp.searchsorted(long_pointers, xp.arange(pieces), "right") - 1
    firsts = pointers[long_rows[owners]] + size * (xp.arange(pieces) - long_pointers[owners])
    ends = xp.minimum(firsts + size, pointers[long_rows[owners] + 1])
    piece_starts = firsts[:, None] + xp.arange(lanes)
    piece_counts = (ends[:, None] - piece_starts + lanes - 1) // lanes

    starts = xp.concatenate([piece_starts.ravel(), pointers[xp.minimum(order, rows)]])
    counts = xp.concatenate([piece_counts.ravel(), short[order]])
    offsets = lanes * prefix_sums(xp, counts.reshape(-1, lanes).max(1))

    last_entry = len(csr.indices) - 1
    steps = xp.where(xp.arange(len(counts)) < pieces * lanes, lanes, 1)
    ends_of_lanes = (starts, starts + (counts - 1) * steps)
    low, high = (csr.indices[xp.clip(at, 0, last_entry)].astype(xp.int64) for at in ends_of_lanes)
    highest = xp.where(counts > 0, high, csr.base).reshape(-1, lanes).max(1)
    lowest = xp.minimum(xp.where(counts > 0, low, 2**62).reshape(-1, lanes).min(1), highest)
    row_type = xp.int32 if rows < 2**31 else xp.int64
    kept = None if within == 1 and not pieces else targets.astype(row_type)
    return Units(pieces, offsets, starts, counts, lowest, highest, kept, long_rows, long_pointers, within)


def _order(
    xp: Any, lengths: Any, lanes: int, longest: int, windows: tuple[int, ...], most_padding: float
) -> tuple[Any, int]:
    """Rows near each other read the same part of x, so they are moved no further than they must be."""
    places = xp.arange(len(lengths))
    entries = int(lengths.sum())
    for within in (1, *windows, len(lengths)):
        order = places if within == 1 else xp.argsort(places // within * (longest + 1) - lengths, kind="stable")
        if lanes * int(lengths[order].reshape(-1, lanes).max(1).sum()) - entries <= most_padding:
            break
    return order, within


def prefix_sums(xp: Any, counts: Any) -> Any:
    return xp.concatenate([xp.zeros(1, xp.int64), xp.cumsum(counts)])
