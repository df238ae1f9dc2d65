"""One chunk of a table's rows: the kernel, and the slow path for each line that it stops at."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.formats.table.head import MISSING, TableHead, split
from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.chunks import Chunk
from spio_cli.codecs.text.lines.form import ROUNDED
from spio_cli.codecs.text.tables.sample import is_comment, is_number
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.matrix.band import Triplets
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.table.row_kernels")


class Rows(NamedTuple):
    """Rows and lines count from the chunk's first."""

    entries: Triplets
    labels: list[str]
    row_lines: Array
    gaps: Array  # the missing values of each row
    rounded_lines: list[int]
    hollow_lines: list[int]  # of separators alone, where no label would show a row of missing values
    lines: int
    size: int
    fault: InputError | None


class _Row(NamedTuple):
    label: str
    values: list[float]
    gaps: int
    is_rounded: bool


class RowParser(NamedTuple):
    head: TableHead
    point: str
    is_integer: bool

    def parse(self, load: Callable[[], Chunk]) -> Rows:
        chunk = load()
        head = self.head
        text = np.frombuffer(chunk.text, np.uint8)
        # A row takes a byte or more for each number, and the kernel may begin one that it cannot finish.
        room = (chunk.end - chunk.start) // head.width + 1
        words = np.empty((room, head.width), np.int64)
        values = words if self.is_integer else words.view(np.float64)
        spans = np.zeros((room, 2), np.int32)
        row_lines = np.empty(room, np.int32)
        gaps = np.empty(room, np.int32)
        counts = np.zeros(2, np.int64)
        odd_labels: dict[int, str] = {}
        rounded_lines = []
        hollow_lines = []
        hollow_row = self._hollow_row()
        fault = None
        at = chunk.start
        while True:
            at = kernels.parse_rows(
                text=text,
                start=at,
                end=chunk.end,
                separator=ord(head.separator),
                point=ord(self.point) if self.point != head.separator else 0,
                has_label=head.has_row_labels,
                width=head.width,
                is_integer=self.is_integer,
                values=words,
                label_spans=spans,
                row_lines=row_lines,
                gaps=gaps,
                counts=counts,
            )
            row, line = counts.tolist()
            if at >= chunk.end:
                break
            stop = chunk.text.index(b"\n", at)
            odd_text = lenient.as_unicode(bytes(chunk.text[at:stop])).rstrip("\r")
            try:
                found = self._odd_row(odd_text)
            except InputError as error:
                error.place = Place(line=line)
                fault = error
                break
            if found:
                odd_labels[row] = found.label
                values[row] = found.values
                row_lines[row] = line
                gaps[row] = found.gaps
                if found.is_rounded:
                    rounded_lines.append(line)
            elif odd_text == hollow_row:
                hollow_lines.append(line)
            counts += (found is not None, 1)
            at = stop + 1
        kept = np.flatnonzero(words[:row])
        rows, cols = np.divmod(kept.astype(np.int32), head.width)
        return Rows(
            entries=Triplets(rows, cols, values.ravel()[kept]),
            labels=_labels(chunk, spans[:row], odd_labels) if head.has_row_labels else [],
            row_lines=row_lines[:row],
            gaps=gaps[:row],
            rounded_lines=rounded_lines,
            hollow_lines=hollow_lines,
            lines=line,
            size=chunk.end - chunk.start,
            fault=fault,
        )

    def _hollow_row(self) -> str | None:
        """What pandas writes for a row without a label or a value."""
        head = self.head
        if head.has_row_labels or head.width == 1 or head.separator == " ":
            return None
        return head.separator * (head.width - 1)

    def _odd_row(self, text: str) -> _Row | None:
        """None for a line that holds no row."""
        if not text.strip(" \t\r,;|\x1a"):
            return None
        if not is_comment(text) or self._has_label_like_comment(text):
            return self._row(text)
        try:
            return self._row(text) if self.head.has_row_labels else None  # a label may start like a comment
        except InputError:
            return None

    def _has_label_like_comment(self, text: str) -> bool:
        """Such as "#7,1,2". It stays a row even if one of its values is spoilt."""
        head = self.head
        label, *cells = text.split(head.separator)
        is_like_row = len(cells) == head.width and any(map(is_number, cells))
        return head.has_row_labels and is_like_row and label[1:2].strip() != ""

    def _row(self, text: str) -> _Row:
        head = self.head
        cells = split(text, head.separator)
        label = cells.pop(0) if head.has_row_labels and cells else ""
        if len(cells) < head.width or any(cells[head.width :]):
            message = f"the row has {counted(len(cells), 'value')}, where the table has {head.width:,}"
            hint = "if the file is not cut short, --input-skip N passes over lines at its top"
            raise InputError(message, rule=Rule.INVALID_ENTRY, excerpt=(text, 0), hint=hint)
        cells = cells[: head.width]
        numbers = [self._number(cell, text) for cell in cells]
        return _Row(
            label=label,
            values=[value for value, _ in numbers],
            gaps=sum(cell in MISSING for cell in cells),
            is_rounded=any(marks & ROUNDED for _, marks in numbers),
        )

    def _number(self, cell: str, text: str) -> tuple[float, int]:
        plain = lenient.decoded(cell.encode()).strip()
        if self.point == ",":  # then a point makes it no number
            plain = plain.replace(".", "?").replace(",", ".")
        if self.is_integer:
            integer = lenient.whole(plain)
            if integer is not None and -(2**63) <= integer < 2**63:
                return integer, 0
        elif cell in MISSING:
            return math.nan, 0
        elif number := lenient.real(plain):
            return number
        wanted = "an integer that fits int64" if self.is_integer else "a number"
        hint = "pass --input-dtype float64" if self.is_integer else "only the first line and column may hold labels"
        excerpt = (text, max(text.find(cell), 0))
        raise InputError(f"{cell[:40]!r} is not {wanted}", rule=Rule.INVALID_ENTRY, excerpt=excerpt, hint=hint)


def _labels(chunk: Chunk, spans: Array, odd_labels: dict[int, str]) -> list[str]:
    def label(start: int, end: int) -> str:
        text = lenient.as_unicode(bytes(chunk.text[start:end]))
        return text.replace('""', '"') if chunk.text[start - 1] == ord('"') else text

    labels = [label(start, end) for start, end in spans.tolist()]
    for row, text in odd_labels.items():
        labels[row] = text
    return labels
