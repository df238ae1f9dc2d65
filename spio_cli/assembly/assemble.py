"""An item to a matrix. It is gathered in memory while it fits, and spilled from the moment it does not."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from spio_cli.assembly import duplicates
from spio_cli.assembly.matrix import Matrix
from spio_cli.assembly.mirror import Mirror, mirrored_values
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget
from spio_cli.core.errors import InputError, RequestError, entry_place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.layouts.row_bands import entry_bytes
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.reading import Reading, through
from spio_cli.matrix import sorting
from spio_cli.matrix.band import Band, Triplets, index_dtype
from spio_cli.matrix.collector import Pile
from spio_cli.matrix.spill import Spill
from spio_cli.matrix.values import supported, supported_dtype

# Room reserved when a header gives no count.
_FIRST_GUESS = 1 << 24


def assemble(item: StoredObject, findings: Findings, budget: Budget, repeated: str = "sum") -> Matrix:
    """`repeated` is what --duplicates says."""
    return _Assembly(item, findings, budget, repeated).run()


def stored_entry_bytes(header: Header) -> int:
    """The memory for one stored entry and its mirror."""
    size = entry_bytes(header.shape or (0, 0), header.dtype or np.dtype(np.float64))
    return size if header.symmetry == "general" else 2 * size


class _Assembly:
    def __init__(self, item: StoredObject, findings: Findings, budget: Budget, repeated: str) -> None:
        self._item, self._header, self._findings, self._budget = item, item.header, findings, budget
        self._repeated = repeated if item.header.is_assembled else "sum"
        self._mirror = None if item.header.symmetry == "general" else Mirror(item.header, findings)
        self._is_tagged = self._kept_duplicates = False
        self._as_stored: Layout | None = None

    def run(self) -> Matrix:
        header, budget, size = self._header, self._budget, stored_entry_bytes(self._header)
        capacity = budget.capacity(size)
        seems_to_fit = (header.stored or 0) <= capacity
        parts = self._parts(Reading(self._findings, capacity if seems_to_fit else budget.band_entries(size)))
        pile = Pile(min(_FIRST_GUESS if header.stored is None else header.stored, capacity), self._findings)
        # Padding can make a header's count far too high, but for other layouts there is no use in filling memory.
        most = capacity if seems_to_fit or header.layout not in ("coo", "csr", "csc") else budget.band_entries(size)
        for part in parts:
            if pile.nnz + part.nnz > most:
                parts = chain(filter(None, [pile.take(), part]), parts)
                del part
                return self._matrix(self._spilled(parts), in_memory=False)
            pile.add(part)
            del part
        return self._matrix(self._in_memory(pile), in_memory=True)

    def _parts(self, reading: Reading) -> Iterator[Band | Triplets]:
        header, count = self._header, 0
        if self._mirror and header.shape and header.shape[0] != header.shape[1]:
            raise InputError(f"a {header.symmetry} matrix must be square", rule="invalid_header")
        for data, locate, whole in self._item.scan(reading):
            data = data._replace(values=supported(data.values))
            if self._findings.damaged:
                data = data.triplets()
                valid = np.flatnonzero((data.rows >= 0) & (data.cols >= 0))
                data, locate = data.select(valid), through(valid, locate)
            if self._mirror:
                data = data.triplets()
                self._mirror.watch(data, locate)
            if data.nnz and not self._findings.scrambled:
                self._as_stored, count = None if count else whole, count + 1
                yield data
            del data, locate, whole

    def _in_memory(self, pile: Pile) -> Iterator[Band]:
        assert self._header.shape
        shape, entries = self._header.shape, pile.take()
        if entries is None or self._findings.scrambled:
            return
        if isinstance(entries, Triplets):
            index, mirrored = index_dtype(*shape), None
            entries = entries._replace(
                rows=entries.rows.astype(index, copy=False), cols=entries.cols.astype(index, copy=False)
            )
            if self._mirror and (self._mirror.saw_both_triangles or sorting.is_hypersparse(shape[0], entries.nnz)):
                entries, self._is_tagged = self._mirror.tagged(entries), True
            elif self._mirror:
                mirrored = mirrored_values(entries.values, self._mirror.symmetry)
            entries = sorting.group_rows(entries, 0, shape[0], mirrored)
            del mirrored
        yield entries

    def _spilled(self, parts: Iterator[Band | Triplets]) -> Iterator[Band]:
        entries = (part.triplets() for part in parts)
        if self._mirror:
            entries, self._is_tagged = (self._mirror.tagged(part) for part in entries), True
        self._as_stored, size = None, stored_entry_bytes(self._header) // (2 if self._mirror else 1)
        return Spill(self._budget, size, self._findings).extend(entries).bands()

    def _matrix(self, bands: Iterator[Band], in_memory: bool) -> Matrix:
        header = self._header
        assert header.shape and header.dtype is not None
        matrix = Matrix(header.shape, supported_dtype(header.dtype), map(self._finish, bands), self._budget, in_memory)
        matrix.symmetry, matrix.has_duplicates = header.symmetry, self._kept_duplicates
        if self._as_stored and not self._mirror and matrix.dtype == header.dtype:
            matrix.as_stored = self._as_stored
        return matrix

    def _finish(self, band: Band) -> Band:
        assert self._header.shape
        if not sorting.is_canonical(band):
            band, self._as_stored = sorting.sort_rows(band), None
            if len(repeats := duplicates.find_repeats(band)):
                band = self._settle(band, repeats)
        if self._mirror and self._is_tagged:
            return self._mirror.untagged(band)
        return band._replace(indices=band.indices.astype(index_dtype(*self._header.shape), copy=False))

    def _settle(self, band: Band, repeats: Array) -> Band:
        if not self._header.is_assembled:
            is_union = band.values.dtype == bool
            return duplicates.without(band, repeats) if is_union else duplicates.summed(band, repeats)
        self._report(band, repeats)
        if self._repeated == "sum":
            return duplicates.summed(band, repeats)
        if self._mirror and self._mirror.saw_both_triangles:
            raise RequestError(
                "duplicates cannot be kept in a file that stores both triangles", hint="let them be summed"
            )
        self._kept_duplicates = True
        return band

    def _report(self, band: Band, repeats: Array) -> None:
        """Count the repeats that stand in the file, not those of their mirrors."""
        cols = band.indices[repeats]
        rows = band.row_ids()[np.searchsorted(band.pointers, repeats, "right") - 1]
        if self._is_tagged:
            rows, cols = rows[cols & 1 == 0], cols[cols & 1 == 0] >> 1
        elif self._mirror:
            stored = rows >= cols if self._mirror.stores_lower else rows <= cols
            rows, cols = rows[stored], cols[stored]
        if not len(rows):
            return
        places = [entry_place(*position, self._header.base) for position in zip(rows[:PLACES_KEPT], cols, strict=False)]
        if self._repeated == "error":
            hint = "--duplicates sum adds them up, and keep keeps them apart"
            self._findings.fail("duplicate_entry", "a position is stored more than once", places, len(rows), hint)
        elif self._repeated == "keep":
            self._findings.warn("duplicate_entry", "duplicate entries are kept", places, len(rows))
        else:
            counts = ", which turns the pattern into counts" if band.values.dtype == bool else ""
            self._findings.warn("duplicate_entry", f"duplicate entries are summed{counts}", places, len(rows))
