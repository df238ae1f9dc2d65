"""One stored triangle to the full matrix, for files that store the wrong triangle, or both, as well."""

import numpy as np

from spio_cli.codecs.objects import EITHER_TRIANGLE, Header
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, entry_place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Locate, first_places
from spio_cli.matrix.band import Band, Triplets, index_dtype
from spio_cli.matrix.sorting.order import Order
from spio_cli.matrix.values import are_equal

_NOT_GENERAL = "if the file holds the whole matrix, pass --input-symmetry general"


def mirrored_values(values: Array, symmetry: str) -> Array:
    if symmetry == "hermitian":
        return values.conj()
    if symmetry != "skew":
        return values
    if values.dtype.kind == "i" and len(values) and values.min() == np.iinfo(values.dtype).min:
        raise RequestError(
            f"the skew mirror of {values.min()} does not fit {values.dtype}",
            hint="a text file can be read with --input-dtype float64",
        )
    return -values


class Mirror:
    """Watches the stored entries go by, and then knows which triangles the file really holds."""

    def __init__(self, header: Header, findings: Findings) -> None:
        self.symmetry = header.symmetry
        self.is_tagging = False
        self._header = header
        self._findings = findings
        self._in_right_triangle = 0
        self._in_wrong_triangle = 0

    @property
    def saw_both_triangles(self) -> bool:
        return bool(self._in_right_triangle and self._in_wrong_triangle)

    @property
    def stores_lower(self) -> bool:
        return (self._header.triangle == "lower") != bool(self._in_wrong_triangle)

    def watch(self, entries: Triplets, locate: Locate, order: Order | None) -> None:
        triangle = self._header.triangle
        if order and self.symmetry == "symmetric":
            in_lower = order if triangle == "lower" else order.transposed()
            if not in_lower.above:
                self._in_right_triangle += in_lower.below
                return
        rows, cols, values = entries if triangle == "lower" else entries.transposed()
        right = int(np.count_nonzero(rows > cols))
        self._in_right_triangle += right
        if right == entries.nnz:
            return
        if len(wrong := np.flatnonzero(rows < cols)):
            self._in_wrong_triangle += len(wrong)
            message = f"a {self.symmetry} matrix stores its {triangle} triangle, but has entries in the other"
            if triangle != EITHER_TRIANGLE:
                self._findings.warn(Rule.INVALID_FILL, message, first_places(wrong, locate), len(wrong))
        if self.symmetry != "symmetric":
            self._check_diagonal(np.flatnonzero(rows == cols), values, locate)

    def _check_diagonal(self, diagonal: Array, values: Array, locate: Locate) -> None:
        is_skew = self.symmetry == "skew"
        is_bad = values[diagonal] != 0 if is_skew else np.abs(values[diagonal].imag) > 0
        if len(bad := diagonal[is_bad]):
            message = f"a {self.symmetry} matrix cannot have a {'non-zero' if is_skew else 'complex'} diagonal entry"
            self._findings.fail(Rule.INVALID_DIAGONAL, message, first_places(bad, locate), len(bad), _NOT_GENERAL)
        elif is_skew and len(diagonal):
            message = "a skew matrix stores no diagonal; these zeros are kept"
            self._findings.warn(Rule.SKEW_DIAGONAL, message, first_places(diagonal, locate), len(diagonal))

    def tagged(self, entries: Triplets, side: int) -> Triplets:
        """Entries and mirrors, with column c as 2c and 2c + 1, so that one lands right after any that it doubles."""
        self.is_tagging = True
        index = index_dtype(2 * side + 1)
        off_diagonal = entries.select(entries.rows != entries.cols)
        own = entries._replace(cols=2 * entries.cols.astype(index))
        mirrors = Triplets(
            rows=off_diagonal.cols,
            cols=2 * off_diagonal.rows.astype(index) + 1,
            values=mirrored_values(off_diagonal.values, self.symmetry),
        )
        return Triplets.joined([own, mirrors])

    def untagged(self, band: Band) -> Band:
        """Drop each mirror whose position the file fills too, after checking that the two agree."""
        if self.saw_both_triangles:
            twins = band.following_in_row(band.indices[1:] ^ band.indices[:-1] == 1)
            if len(twins):
                self._check_twins(band, twins)
                band = band.without(twins)
        return band._replace(indices=band.indices >> 1)

    def as_stored(self, rows: Array, cols: Array) -> tuple[Array, Array]:
        """Of these positions in the mirrored matrix, those that stand in the file."""
        if self.is_tagging:
            is_stored = cols & 1 == 0
            return rows[is_stored], cols[is_stored] >> 1
        is_stored = rows >= cols if self.stores_lower else rows <= cols
        return rows[is_stored], cols[is_stored]

    def _check_twins(self, band: Band, twins: Array) -> None:
        if len(bad := twins[~are_equal(band.values[twins], band.values[twins - 1])]):
            positions = map(band.position_of, bad[:PLACES_KEPT])
            places = [entry_place(row, tagged >> 1, self._header.base) for row, tagged in positions]
            pair = "({0}, {1}) and ({1}, {0})".format(places[0].row, places[0].col)
            message = f"the matrix is declared {self.symmetry}, but entries {pair} disagree"
            self._findings.fail(Rule.TRIANGLES_DISAGREE, message, places, len(bad), _NOT_GENERAL)
        message = "both triangles are stored and agree, so each entry counts once"
        self._findings.add("note", "both_triangles", message, count=0)
