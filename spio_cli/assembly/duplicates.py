"""Entries that repeat a position: report them, and sum them in the file's order, pick one, keep or refuse them."""

import numpy as np

from spio_cli.assembly.mirror import Mirror
from spio_cli.codecs.objects import Header
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, entry_place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import LabelPair

_NEAR_OVERFLOW = 2.0**62
_OUTCOMES = {"sum": "duplicate entries are summed", "keep": "duplicate entries are kept"}
_EXTREMES = {"min": np.minimum, "max": np.maximum}


class Duplicates:
    """`policy` is what --duplicates says. Without one the format decides, and there is a warning."""

    def __init__(
        self, header: Header, policy: str | None, mirror: Mirror | None, findings: Findings, labels: LabelPair
    ) -> None:
        self._header = header
        self._policy = policy or header.repeats
        self._is_asked = policy is not None
        self._labels = labels
        self._mirror = mirror
        self._findings = findings
        self.are_kept = False

    def settled(self, band: Band) -> Band:
        """The band's rows are sorted."""
        repeats = band.repeats()
        if not len(repeats):
            return band
        if not self._header.is_assembled:
            return band.without(repeats) if band.values.dtype == bool else summed(band, repeats)
        if self._policy in _EXTREMES:
            self._require_order(band)
        self._report(band, repeats)
        if self._policy == "sum":
            return summed(band, repeats)
        if self._policy == "first":
            return band.without(repeats)
        if self._policy == "last":
            return band.without(repeats - 1)
        if self._policy in _EXTREMES:
            return _extremes(band, repeats, _EXTREMES[self._policy])
        if self._mirror and self._mirror.saw_both_triangles:
            hint = "leave out --duplicates keep, so that they are summed"
            raise RequestError("duplicates cannot be kept in a file that stores both triangles", hint=hint)
        self.are_kept = True
        return band

    def _require_order(self, band: Band) -> None:
        hint = "--duplicates sum adds them up"
        if band.values.dtype.kind == "c":
            raise RequestError(f"complex duplicates have no {self._policy}", hint=hint)
        if self._header.symmetry == "skew":
            raise RequestError(f"the {self._policy} of duplicates would not be skew-symmetric", hint=hint)

    def _report(self, band: Band, repeats: Array) -> None:
        rows = band.rows_of(repeats)
        cols = band.indices[repeats]
        if self._mirror:
            rows, cols = self._mirror.as_stored(rows, cols)
        count = len(rows)
        if not count:
            return
        first = zip(rows[:PLACES_KEPT], cols[:PLACES_KEPT], strict=True)
        places = [entry_place(row, col, self._header.base) for row, col in first]
        where = self._by_ids(rows[0], cols[0])
        if self._policy == "error":
            hint = "--duplicates sum adds them up, and keep keeps them apart"
            self._findings.fail(
                Rule.DUPLICATE_ENTRY, f"a position is stored more than once{where}", places, count, hint
            )
            return
        message = _OUTCOMES.get(self._policy, f"of duplicate entries, the {self._policy} is kept") + where
        if self._policy == "sum" and band.values.dtype == bool:
            message += ", which turns the pattern into counts"
        self._findings.add("detail" if self._is_asked else "warning", Rule.DUPLICATE_ENTRY, message, places, count)

    def _by_ids(self, row: int, col: int) -> str:
        """Indices mean nothing to someone whose file has names."""
        row_ids, col_ids = self._labels
        return f", as for {row_ids[int(row)][:40]!r} and {col_ids[int(col)][:40]!r}" if row_ids and col_ids else ""


def _extremes(band: Band, repeats: Array, pick: np.ufunc) -> Band:
    result = band.without(repeats)
    with np.errstate(invalid="ignore"):
        pick.at(result.values, repeats - np.arange(1, len(repeats) + 1), band.values[repeats])
    return result


def summed(band: Band, repeats: Array) -> Band:
    """A pattern turns into counts, and integers widen if a sum needs it."""
    dtype = band.values.dtype
    is_integer = dtype.kind in "bi"
    result = band.without(repeats)
    sums = result.values.astype(np.int64) if is_integer else result.values
    terms = band.values[repeats]
    targets = repeats - np.arange(1, len(repeats) + 1)
    touched, groups = np.unique(targets, return_inverse=True)
    firsts = sums[touched]
    with np.errstate(all="ignore"):
        np.add.at(sums, targets, terms.astype(sums.dtype, copy=False))
    if is_integer:
        estimates = firsts + np.bincount(groups, terms.astype(np.float64))
        overflows = np.abs(estimates - sums[touched]) > _NEAR_OVERFLOW
    else:
        were_finite = np.isfinite(firsts) & (np.bincount(groups, ~np.isfinite(terms)) == 0)
        overflows = were_finite & ~np.isfinite(sums[touched])
    if overflows.any():
        hint = "--duplicates keep keeps them apart"
        raise RequestError(f"a sum of duplicate entries overflows {sums.dtype}", hint=hint)
    if dtype.kind == "i" and (sums[touched] == sums[touched].astype(dtype)).all():
        sums = sums.astype(dtype, copy=False)
    return result._replace(values=sums)
