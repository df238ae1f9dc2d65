"""A stored object to a matrix. It is gathered in memory while it fits, and spilled from the moment it does not."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, SpioError
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Reading, through
from spio_cli.matrix.band import Band, Triplets, entry_bytes, index_dtype, is_hypersparse
from spio_cli.matrix.matrix import NO_LABELS, LabelPair, Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.sorting.collector import Collected, Collector, Watcher
from spio_cli.matrix.sorting.order import Order
from spio_cli.matrix.values import supported, supported_dtype

if TYPE_CHECKING:
    from spio_cli.assembly.mirror import Mirror

# Room reserved when a header gives no count.
_FIRST_GUESS = 1 << 24


def assemble(
    stored: StoredObject, context: Context, duplicates: str | None = None, watcher: Watcher | None = None
) -> Matrix:
    """`duplicates` is what --duplicates says."""
    return _Assembly(stored, context, duplicates).run(watcher)


def stored_entry_bytes(header: Header) -> int:
    """The memory for one stored entry and its mirror."""
    size = entry_bytes(header.shape or (0, 0), header.dtype)
    return size if header.symmetry == "general" else 2 * size


def _mirror_for(header: Header, context: Context) -> "Mirror | None":
    if header.symmetry == "general":
        return None
    from spio_cli.assembly.mirror import Mirror

    return Mirror(header, context.findings)


class _Assembly:
    def __init__(self, stored: StoredObject, context: Context, duplicates: str | None) -> None:
        self._stored = stored
        self._header = stored.header
        self._shape = stored.header.shape or (0, 0)  # it grows with the entries, if the header has none
        self._context = context
        self._mirror = _mirror_for(stored.header, context)
        self._duplicates = duplicates
        self._has_duplicates = False

    def run(self, watcher: Watcher | None) -> Matrix:
        header = self._header
        budget = self._context.budget
        capacity = budget.capacity(stored_entry_bytes(header))
        band_entries = budget.band_entries(stored_entry_bytes(header))
        seems_to_fit = (header.stored or 0) <= capacity
        # Padding can make a header's count far too high, but for other layouts there is no use in filling memory.
        may_fit = seems_to_fit or header.layout not in ("coo", "csr", "csc")
        most = capacity if may_fit else band_entries
        parts = self._parts(Reading(self._context, limit=capacity if seems_to_fit else band_entries))
        expected = min(_FIRST_GUESS if header.stored is None else header.stored, capacity)
        # The other triangle is added where the stored one lies.
        collector = Collector(
            2 * expected if header.symmetry == "symmetric" else expected, self._context, watcher=watcher
        )
        for part, order in parts:
            if collector.nnz + part.nnz > most:
                rest = chain(filter(None, [collector.take(), part]), (later for later, _ in parts))
                del part, order
                return self._finished(self._spilled(rest), in_memory=False)
            collector.add(part, order)
            del part, order
        return self._finished(self._in_memory(collector), in_memory=True)

    def _parts(self, reading: Reading) -> Iterator[tuple[Band | Triplets, Order | None]]:
        findings = reading.findings
        if self._mirror and self._shape[0] != self._shape[1]:
            raise InputError(f"a {self._header.symmetry} matrix must be square", rule=Rule.INVALID_HEADER)
        for part in self._stored.scan(reading):
            data, locate, extent, order = part.data, part.locate, part.extent, part.order
            del part
            if extent:
                self._shape = extent.shape
                self._header = self._header._replace(shape=extent.shape, stored=extent.stored)
            data = data._replace(values=supported(data.values))
            if findings.damaged:
                data = data.triplets()
                valid = np.flatnonzero((data.rows >= 0) & (data.cols >= 0))
                data = data.select(valid)
                locate = through(valid, locate)
                order = None
            if self._mirror:
                data = data.triplets()
                self._mirror.watch(data, locate, order)
            if data.nnz and not findings.scrambled:
                yield data, order
            del data, locate, order

    def _in_memory(self, collector: Collector) -> Iterator[Band]:
        collected = collector.take()
        if collected and not self._context.findings.scrambled:
            band = self._grouped(collected)
            del collected  # before the band is sorted
            yield band

    def _grouped(self, collected: Collected) -> Band:
        """All entries and their mirrors by row, each row in the order of the file."""
        threads = self._context.threads
        mirror = self._mirror
        rows = self._shape[0]
        index = index_dtype(*self._shape)
        band = collected.entries
        needs_tags = mirror is not None and (mirror.saw_both_triangles or is_hypersparse(rows, band.nnz))
        if isinstance(band, Band) and band.indices.dtype == index:
            if mirror is None and not collected.by_columns:
                return band
            from spio_cli.matrix.sorting.transposing import transposed_band, with_mirrors

            if mirror is None:
                return transposed_band(band, rows, threads)
            if mirror.symmetry == "symmetric" and not needs_tags:
                is_lower = mirror.stores_lower != collected.by_columns
                return with_mirrors(band, rows, threads, is_lower=is_lower, room=collected.room)
        entries = collected.triplets()
        entries = entries._replace(
            rows=entries.rows.astype(index, copy=False), cols=entries.cols.astype(index, copy=False)
        )
        if mirror is None and collected.is_own:
            from spio_cli.matrix.sorting import bucketing

            if bucketing.is_worth_it(entries.nnz, rows):
                return bucketing.sorted_band(entries, rows, self._context)
        if mirror is None:
            return row_sort.group_rows(entries, 0, rows, threads)
        if needs_tags:
            return row_sort.group_rows(mirror.tagged(entries, rows), 0, rows, threads)
        from spio_cli.assembly.mirror import mirrored_values

        return row_sort.group_rows(entries, 0, rows, threads, mirrored_values(entries.values, mirror.symmetry))

    def _spilled(self, parts: Iterable[Any]) -> Iterator[Band]:
        from spio_cli.matrix.sorting.spill import Spill

        entries = (part.triplets() for part in parts)
        if mirror := self._mirror:
            entries = (mirror.tagged(part, self._shape[0]) for part in entries)
        return Spill(self._context, entry_bytes(self._shape, self._header.dtype)).extend(entries).bands()

    def _finished(self, bands: Iterator[Band], in_memory: bool) -> Matrix:
        matrix = Matrix.of(
            map(self._canonical, bands),
            shape=self._shape,
            dtype=supported_dtype(self._header.dtype),
            context=self._context,
            in_memory=in_memory,
        )
        notes = self._stored.notes(self._shape, self._context.findings)
        notes = notes._replace(shape_read=self._shape, entries_read=self._header.stored)
        return replace(matrix, symmetry=self._header.symmetry, notes=notes, has_duplicates=self._has_duplicates)

    def _canonical(self, band: Band) -> Band:
        threads = self._context.threads
        if not row_sort.is_canonical(band, threads):
            band = row_sort.sort_rows(band, threads)
            if not row_sort.is_canonical(band, threads):
                band = self._settled(band)
        if self._mirror and self._mirror.is_tagging:
            band = self._mirror.untagged(band)
        return band._replace(indices=band.indices.astype(index_dtype(*self._shape), copy=False))

    @cached_property
    def _labels(self) -> LabelPair:
        """Only for a message, once the scan is over. Their faults are reported when the matrix gets them."""
        with suppress(SpioError):
            return self._stored.labels(self._shape)
        return NO_LABELS

    def _settled(self, band: Band) -> Band:
        from spio_cli.assembly.duplicates import Duplicates

        duplicates = Duplicates(self._header, self._duplicates, self._mirror, self._context.findings, self._labels)
        band = duplicates.settled(band)
        self._has_duplicates |= duplicates.are_kept
        return band
