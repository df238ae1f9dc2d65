"""One stored triangle to the full matrix, for files that store the wrong triangle, or both, as well."""

import numpy as np

from spio_cli.assembly.duplicates import follow_in_row, without
from spio_cli.codecs.objects import Header
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, entry_place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.layouts.shared.reading import Locate, first_places
from spio_cli.matrix.band import Band, Triplets, index_dtype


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


def are_equal(left: Array, right: Array) -> Array:
    """As numbers, with any NaN equal to any other."""
    return (left == right) | ((left != left) & (right != right))


class Mirror:
    """Watches the stored entries go by, and then knows which triangles the file really holds."""

    def __init__(self, header: Header, findings: Findings) -> None:
        self.symmetry, self._header, self._findings = header.symmetry, header, findings
        self._right = self._wrong = 0

    @property
    def saw_both_triangles(self) -> bool:
        return bool(self._right and self._wrong)

    @property
    def stores_lower(self) -> bool:
        return (self._header.triangle == "lower") != bool(self._wrong)

    def watch(self, entries: Triplets, locate: Locate) -> None:
        rows, cols, values = entries if self._header.triangle == "lower" else entries.transposed()
        right = int(np.count_nonzero(rows > cols))
        self._right += right
        if right == entries.nnz:
            return
        if len(wrong := np.flatnonzero(rows < cols)):
            self._wrong += len(wrong)
            message = (
                f"a {self.symmetry} matrix stores its {self._header.triangle} triangle, but has entries in the other"
            )
            self._findings.warn("invalid_fill", message, first_places(wrong, locate), len(wrong))
        if self.symmetry == "symmetric":
            return
        diagonal = np.flatnonzero(rows == cols)
        is_skew = self.symmetry == "skew"
        if len(bad := diagonal[values[diagonal] != 0 if is_skew else np.abs(values[diagonal].imag) > 0]):
            message = f"a {self.symmetry} matrix cannot have a {'non-zero' if is_skew else 'complex'} diagonal entry"
            hint = "if the file holds the whole matrix, declare it general"
            self._findings.fail("invalid_diagonal", message, first_places(bad, locate), len(bad), hint)
        elif is_skew and len(diagonal):
            message = "a skew matrix stores no diagonal; these zeros are kept"
            self._findings.warn("skew_diagonal", message, first_places(diagonal, locate), len(diagonal))

    def tagged(self, entries: Triplets) -> Triplets:
        """Entries and mirrors, with column c as 2c and 2c + 1, so that one lands right after any that it doubles."""
        assert self._header.shape
        index = index_dtype(2 * self._header.shape[1] + 1)
        mirrors = entries.select(entries.rows != entries.cols)
        return Triplets(
            np.concatenate([entries.rows, mirrors.cols]),
            np.concatenate([2 * entries.cols.astype(index), 2 * mirrors.rows.astype(index) + 1]),
            np.concatenate([entries.values, mirrored_values(mirrors.values, self.symmetry)]),
        )

    def untagged(self, band: Band) -> Band:
        """Drop each mirror whose position the file fills too, after checking that the two agree."""
        assert self._header.shape
        if self.saw_both_triangles and len(twins := follow_in_row(band, band.indices[1:] ^ band.indices[:-1] == 1)):
            if len(bad := twins[~are_equal(band.values[twins], band.values[twins - 1])]):
                base, positions = self._header.base, map(band.position_of, bad[:PLACES_KEPT])
                places = [entry_place(row, col // 2, base) for row, col in positions]
                row, col = places[0].row, places[0].col
                message = (
                    f"the matrix is declared {self.symmetry}, but entries ({row}, {col}) and ({col}, {row}) disagree"
                )
                hint = "if the file holds the whole matrix, declare it general"
                self._findings.fail("triangles_disagree", message, places, len(bad), hint)
            self._findings.add(
                "note", "both_triangles", "both triangles are stored and agree, so each entry counts once", count=0
            )
            band = without(band, twins)
        return band._replace(indices=(band.indices >> 1).astype(index_dtype(*self._header.shape), copy=False))
