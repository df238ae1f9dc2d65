"""A few lines of a bare table as rows of cells, for the rules that work out what the table is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.lines.encoding import TextLine
from spio_cli.codecs.text.lines.word_kinds import COMPLEX, OTHER, QUOTED, WHOLE
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Syntax


class Cell(NamedTuple):
    text: str
    number: complex | None
    is_integer: bool  # written in digits alone
    is_quoted: bool

    @property
    def is_missing(self) -> bool:
        return self.text in ("", "NA")

    @property
    def is_word(self) -> bool:
        return self.number is None and not self.is_missing

    @property
    def whole(self) -> int | None:
        """The number as an integer, if it is one. A very long one comes out rounded."""
        if self.number is None or self.number.imag or not self.number.real.is_integer():
            return None
        return int(self.number.real)

    @property
    def could_be_index(self) -> bool:
        return self.is_integer and (self.whole or 0) >= 0


NO_CELL = Cell("", None, is_integer=False, is_quoted=False)


@dataclass(frozen=True, eq=False)
class Row:
    line: TextLine
    cells: list[Cell]  # without the empty ones at the end
    width: int  # with them

    def __getitem__(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else NO_CELL

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def has_numbers(self) -> bool:
        return any(cell.number is not None for cell in self.cells)


def rows_of(lines: Sequence[TextLine], syntax: Syntax) -> list[Row]:
    words = tokenized([line.raw for line in lines], syntax)
    kinds = words.kinds
    values = np.where(kinds == WHOLE, words.numbers, words.numbers.view(np.float64)).astype(object)
    values[kinds == OTHER] = None
    complex_words = words.marked(EVERY_WORD, COMPLEX)
    if len(complex_words):
        values[complex_words] = words.complexes(complex_words).tolist()
    texts = words.texts(EVERY_WORD, errors="surrogateescape")
    cells = list(map(Cell, texts, values.tolist(), (kinds == WHOLE).tolist(), (words.quoting == QUOTED).tolist()))
    spans = zip(lines, words.pointers.tolist(), words.lengths.tolist(), np.diff(words.pointers).tolist(), strict=False)
    return [Row(line, cells[first : first + length], width) for line, first, length, width in spans]


def tokenized(raws: Sequence[bytes], syntax: Syntax) -> Lines:
    # These lines are no comments. One that starts with # is a failed formula, such as #N/A, and the ? keeps it.
    return Lines.of(b"".join(b"?" * raw.lstrip().startswith(b"#") + raw + b"\n" for raw in raws), syntax)
