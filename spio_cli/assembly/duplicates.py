"""Entries that repeat a position: find them in a sorted band, and sum them in the order of the file."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.matrix.band import Band


def follow_in_row(band: Band, follows: Array) -> Array:
    """The entries k + 1 for which `follows[k]` holds, less those that start a row."""
    starts = band.pointers[(band.pointers > 0) & (band.pointers < band.nnz)]
    follows[starts - 1] = False
    return np.flatnonzero(follows) + 1


def find_repeats(band: Band) -> Array:
    return follow_in_row(band, band.indices[1:] == band.indices[:-1])


def without(band: Band, dropped: Array) -> Band:
    keep = np.ones(band.nnz, bool)
    keep[dropped] = False
    pointers = band.pointers - np.searchsorted(dropped, band.pointers)
    return band._replace(pointers=pointers, indices=band.indices[keep], values=band.values[keep])


def summed(band: Band, repeats: Array) -> Band:
    """A pattern turns into counts, and integers widen if a sum needs it."""
    result, terms = without(band, repeats), band.values[repeats]
    targets = repeats - np.arange(1, len(repeats) + 1)
    is_integer = band.values.dtype.kind in "bi"
    sums = result.values.astype(np.int64) if is_integer else result.values
    touched, groups = np.unique(targets, return_inverse=True)
    firsts = sums[touched]
    with np.errstate(all="ignore"):
        np.add.at(sums, targets, terms.astype(sums.dtype, copy=False))
    if is_integer:
        estimates = firsts + np.bincount(groups, terms.astype(np.float64))
        overflows = np.abs(estimates - sums[touched]) > 2.0**62
    else:
        were_finite = np.isfinite(firsts) & (np.bincount(groups, ~np.isfinite(terms)) == 0)
        overflows = were_finite & ~np.isfinite(sums[touched])
    if overflows.any():
        raise RequestError(
            f"a sum of duplicate entries overflows {sums.dtype}", hint="--duplicates keep keeps them apart"
        )
    if band.values.dtype.kind == "i" and (sums[touched] == sums[touched].astype(band.values.dtype)).all():
        sums = sums.astype(band.values.dtype, copy=False)
    return result._replace(values=sums)
