"""Parse one chunk of data lines.

The plain kernel runs over it, with the lenient path for each line that it stops at. If it stops often, an oddity runs
through the file, and the flexible kernel takes over: slower, and slow to compile.
"""

from collections.abc import Callable
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.text.lines import form as marks
from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.chunks import Chunk
from spio_cli.codecs.text.lines.form import INTEGER, ONE, REAL, Form
from spio_cli.codecs.text.numbers.characters import BLANK, POINT, TAB
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.native.kernels import Kernels

plain = Kernels("spio_cli.codecs.text.lines.plain_kernels")
flexible = Kernels("spio_cli.codecs.text.lines.flexible_kernels")

_MOST_STOPS = 40
_SAMPLE_BYTES = 2048
_SPARE_ROOM = 1.25


class Parsed(NamedTuple):
    entries: Triplets
    marks: Array  # for each line
    all_marks: int
    faults: list[tuple[int, InputError]]  # by line within the chunk
    size: int  # in bytes
    may_be_cut: bool  # the file ends in the middle of an entry's line
    first_fraction: int | None = None  # the line that made an integer chunk real


def parse_chunk(load: Callable[[], Chunk], *, form: Form, most_faults: int, is_odd: Event) -> Parsed:
    """`is_odd` is set once any chunk of the file has needed the flexible kernel."""
    chunk = load()
    parser = _Parser(chunk, form, is_odd)
    try:
        return parser.parse(most_faults)
    except lenient.NotIntegerError:
        as_real = _Parser(chunk, form._replace(kind=REAL), is_odd).parse(most_faults)
        return as_real._replace(first_fraction=parser.lines)


def plain_entries(chunk: Chunk, form: Form) -> Triplets | None:
    """An entry for each line, if the plain kernel takes them all."""
    return _Parser(chunk, form, is_odd=Event()).parse_plain()


class _Parser:
    def __init__(self, chunk: Chunk, form: Form, is_odd: Event) -> None:
        self._chunk = chunk
        self._form = form
        self._is_odd = is_odd
        self._text = np.frombuffer(chunk.text, np.uint8)
        self._at = chunk.start
        self._faults: list[tuple[int, InputError]] = []
        self._all_marks = 0
        self.entries = 0
        self.lines = 0
        # Arrays that are about as large as they need to be are reused by the allocator, where larger ones are not.
        room = _guess_lines(chunk)
        index = index_dtype(form.rows, form.cols)
        self._rows = np.empty(room, index)
        self._cols = np.empty(room, index)
        self._words = np.empty(room * form.value_fields, np.int64)
        self._marks = np.empty(room, np.uint16)

    def parse(self, most_faults: int) -> Parsed:
        form = self._form
        suits_plain = form.index_fields == 2 and form.kind != ONE and form.point == POINT
        stops = 0
        while self._at < self._chunk.end and len(self._faults) < most_faults:
            if self.lines == len(self._marks):
                self._grow()
            if stops >= _MOST_STOPS:
                self._is_odd.set()
            if self._is_odd.is_set():
                self._run_flexible()
            elif suits_plain:
                self._run_plain()
            if self._at < self._chunk.end and self.lines < len(self._marks):
                stops += 1
                self._take_line()
        return Parsed(
            entries=self._triplets(),
            marks=self._marks[: self.lines],
            all_marks=self._all_marks,
            faults=self._faults,
            size=self._chunk.end - self._chunk.start,
            may_be_cut=self._ends_inside_entry(),
        )

    def parse_plain(self) -> Triplets | None:
        self._run_plain()
        while self._at < self._chunk.end and self.lines == len(self._marks):
            self._grow()
            self._run_plain()
        return self._triplets() if self._at == self._chunk.end else None

    def _ends_inside_entry(self) -> bool:
        if not self._chunk.ends_inside_word or self._at < self._chunk.end:
            return False
        return not self._marks[self.lines - 1] & marks.SKIPPED

    def _grow(self) -> None:
        def doubled(array: Array) -> Array:
            return np.concatenate([array, np.empty_like(array)])

        self._rows = doubled(self._rows)
        self._cols = doubled(self._cols)
        self._words = doubled(self._words)
        self._marks = doubled(self._marks)

    def _arguments(self) -> dict[str, Any]:
        """Those that the two kernels share."""
        return {
            "text": self._text,
            "start": self._at,
            "end": self._chunk.end,
            "value_fields": self._form.value_fields,
            "base": self._form.base,
            "height": self._form.rows,
            "width": self._form.cols,
            "rows": self._rows,
            "cols": self._cols,
            "values": self._words,
        }

    def _run_plain(self) -> None:
        form = self._form
        has_tab = self._chunk.text.find(b"\t", self._chunk.start, min(self._chunk.start + 64, self._chunk.end)) >= 0
        blank = TAB if has_tab else BLANK
        reached = np.array([self.entries], np.int64)
        self._at = plain.parse_lines(
            lead=form.lead,
            gap=form.separator or blank,
            is_integer=form.kind == INTEGER,
            entries=reached,
            room=self.entries + len(self._marks) - self.lines,
            **self._arguments(),
        )
        if count := int(reached[0]) - self.entries:
            mark = marks.SEPARATED if form.separator else 0
            self._marks[self.lines : self.lines + count] = mark
            self._all_marks |= mark
            self.entries += count
            self.lines += count

    def _run_flexible(self) -> None:
        form = self._form
        first_line = self.lines
        counts = np.array([self.entries, self.lines], np.int64)
        self._at = flexible.parse_lines(
            index_fields=form.index_fields,
            kind=form.kind,
            separator=form.separator,
            point=form.point,
            quotes=form.quotes,
            ignores_rest=form.ignores_rest,
            comment=form.comment,
            other_comment=form.other_comment,
            marks=self._marks,
            counts=counts,
            room=len(self._marks),
            **self._arguments(),
        )
        self.entries, self.lines = counts.tolist()
        self._all_marks |= int(np.bitwise_or.reduce(self._marks[first_line : self.lines]))

    def _take_line(self) -> None:
        """The line that a kernel stopped at."""
        chunk = self._chunk
        stop = chunk.text.index(b"\n", self._at) + 1
        raw = bytes(chunk.text[self._at : stop])
        found = None
        try:
            found = lenient.parse_line(raw, self._form, chunk.is_last and stop == chunk.end)
        except InputError as error:
            self._faults.append((self.lines, error))
        if found:
            for array, index in zip((self._rows, self._cols), found.indices, strict=False):
                array[self.entries] = index
            first_value = self.entries * self._form.value_fields
            self._numbers()[first_value : first_value + len(found.values)] = found.values
            self.entries += 1
            mark = found.marks
        elif raw.lstrip().startswith(bytes([self._form.comment])):
            mark = marks.SKIPPED | marks.COMMENT
        else:
            mark = marks.SKIPPED
        self._marks[self.lines] = mark
        self._all_marks |= mark
        self.lines += 1
        self._at = stop

    def _numbers(self) -> Array:
        return self._words if self._form.kind == INTEGER else self._words.view(np.float64)

    def _triplets(self) -> Triplets:
        form = self._form
        count = self.entries
        for absent in (self._rows, self._cols)[form.index_fields :]:
            absent[:count] = 0
        if form.kind == ONE or not form.value_fields:
            values = np.ones(count, bool)
        elif form.value_fields == 2:
            values = self._numbers().view(np.complex128)
        else:
            values = self._numbers()
        return Triplets(self._rows[:count], self._cols[:count], values[:count])


def _guess_lines(chunk: Chunk) -> int:
    """A few more than the start of the chunk suggests."""
    size = chunk.end - chunk.start
    sample = min(size, _SAMPLE_BYTES)
    lines = chunk.text.count(b"\n", chunk.start, chunk.start + sample)
    return int(_SPARE_ROOM * lines * size / max(sample, 1)) + 1
