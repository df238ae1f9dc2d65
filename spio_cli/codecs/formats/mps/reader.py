"""The constraint matrix of a program, with its objective, bounds, integer marks and Q beside it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import ALONG_COLS, ALONG_ROWS, Axes, Extra, Role
from spio_cli.codecs.formats.mps import fields
from spio_cli.codecs.formats.mps.fields import Mentioned, NameTable, Result
from spio_cli.codecs.formats.mps.sections import Sections, read_sections
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject, stored_layout
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, sample_of
from spio_cli.codecs.text.lines.word_entries import triplets_of
from spio_cli.codecs.text.lines.words import Lines, Syntax
from spio_cli.codecs.text.numbers.characters import LOWER_CASE_BIT
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sections import make_rereadable
from spio_cli.files.sources import Source
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.scanning import Entries, Locate, Reading, in_array
from spio_cli.matrix.band import Shape, Triplets
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair

_SIGN = rb"(?:\*.*\n|[ \t\r]*\n)*+(?:(?:NAME|OBJSENSE)\b.*\n(?s:.*?)^ROWS\s|ROWS\s*\n\s+[NELG]\s)"
_BYTES_AN_ENTRY = 24
_INFINITE = 1e20  # the format has no word for it, and solvers take a bound of this size or more as none
_KEEP_ONE = "solvers do not agree on which counts, so keep only one"
_INTEGER, _SEMICONTINUOUS = 1, 2
_KEPT = np.nan  # the line leaves this bound as it is
_GIVEN = -1.0  # it sets it to its value
# For each type: the lower bound, the upper bound, and the mark.
_BOUNDS = {
    "UP": (_KEPT, _GIVEN, 0),
    "LO": (_GIVEN, _KEPT, 0),
    "FX": (_GIVEN, _GIVEN, 0),
    "LI": (_GIVEN, _KEPT, _INTEGER),
    "UI": (_KEPT, _GIVEN, _INTEGER),
    "SC": (_KEPT, _GIVEN, _SEMICONTINUOUS),
    "SI": (_KEPT, _GIVEN, _SEMICONTINUOUS | _INTEGER),
    "FR": (-np.inf, np.inf, 0),
    "MI": (-np.inf, _KEPT, 0),
    "PL": (_KEPT, np.inf, 0),
    "BV": (0.0, 1.0, _INTEGER),
}


class _ColumnLines(NamedTuple):
    """A chunk of the section COLUMNS. A line has one or two entries, or is a marker."""

    cols: Mentioned  # of each line that has entries
    markers_before: Array  # likewise
    rows: Mentioned  # of each entry
    owners: Array  # each entry's place among `cols`
    values: Array
    opens: Array  # whether each marker starts integer columns


def recognise(source: Source) -> bool:
    return bool(re.match(_SIGN, sample_of(source), re.MULTILINE))


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    make_rereadable(source)
    cursor = LineCursor(plain_text(source, findings))
    sections = read_sections(cursor)
    try:
        program = _Program(sections, fields.FREE, source, findings)
    except InputError as error:
        try:
            program = _Program(sections, fields.FIXED, source, findings)
        except InputError as fixed_error:
            # The reading that got further is the one that was meant. A fault without a line is found last.
            raise max(fixed_error, error, key=lambda each: (each.place or Place()).line or np.inf) from None
    return [*program.objects(sections.name), *sections.left, *program.extras]


class _Program:
    """All of it is read at once, since only the last column shows the shape."""

    def __init__(self, sections: Sections, syntax: Syntax, source: Source, findings: Findings) -> None:
        self._sections = dict(sections.read)
        self._syntax = syntax
        self._findings = findings
        self._budget = source.context.budget
        self.extras: list[Extra] = []
        self._rows = NameTable("row", self._budget)
        self._cols = NameTable("column", self._budget)
        self._has_dollar_names = False
        self._types = np.append(self._read_rows("ROWS"), self._read_rows("LAZYCONS"))
        self._free = np.flatnonzero(self._types == ord("N"))
        # Cuts only speed a solver up, and so are no constraints.
        self._types = np.append(self._types, np.full_like(self._read_rows("USERCUTS"), ord("N")))
        self._constraints = np.flatnonzero(self._types != ord("N"))
        self._objective = self._objective_row(sections.objective)
        self._has_dollar_names = self._rows.texts().has_any(b"$")
        self._parts, objective, marks = self._read_columns()
        self._has_dollar_names = self._has_dollar_names or self._cols.texts().has_any(b"$")
        self._shape = (len(self._constraints), self._cols.count)
        self._vectors = {"objective": objective, **self._row_bounds(), **self._column_bounds(marks)}
        objective_names = ("", self._rows.texts()[self._objective] if self._objective >= 0 else "")
        for row, passage in sections.quadratic.items():
            if row in objective_names and "QSECTION" not in self._sections:
                self._sections["QSECTION"] = passage
            else:
                self.extras.append(Extra(f"QSECTION {row}", "section"))
        self._hessian = self._read_hessian()
        if len(self._free) > 1:
            self.extras.append(Extra("the rows of type N besides the objective", "free rows", (None, "cols")))
        if "LAZYCONS" in self._sections:
            self.extras.append(Extra("which rows LAZYCONS marks as lazy", "section"))
        if "USERCUTS" in self._sections:
            self.extras.append(Extra("USERCUTS", "section"))

    def objects(self, name: str | None) -> Iterator[StoredObject]:
        def labels(shape: Shape) -> LabelPair:
            return Labels(self._rows.texts(self._types != ord("N"))), Labels(self._cols.texts())

        yield replace(_held(self._parts, self._shape, "COLUMNS"), name=name, is_main=True, labels=labels)
        for title, values in self._vectors.items():
            holds_bounds = title.endswith(("lower", "upper"))
            if holds_bounds:
                values[abs(values) >= _INFINITE] *= np.inf
            stored = stored_layout(Dense(shape=(len(values), 1), values=values), name=title, is_vector=True)
            axes = ALONG_ROWS if title.startswith("row") else ALONG_COLS
            yield replace(stored, role=Role.ANNOTATION, axes=axes, holds_bounds=holds_bounds)
        if self._hessian:
            both: Axes = ("cols", "cols")
            yield replace(self._hessian, name="Q", role=Role.ANNOTATION, axes=both)

    def _parsed(self, section: str, interpret: Callable[[Lines, Array, Array], Result]) -> Iterator[Result]:
        if section in self._sections:
            yield from fields.parse_section(
                self._sections[section],
                self._syntax,
                interpret,
                self._findings,
                has_dollar_names=self._has_dollar_names,
            )

    def _objective_row(self, name: str | None) -> int:
        """-1 if there is none."""
        if name is None:
            return int(self._free[0]) if len(self._free) else -1
        names = self._rows.texts()
        row = next((row for row in self._free.tolist() if names[row] == name), None)
        if row is None:
            raise InputError(f"OBJNAME gives {name[:40]!r}, which is no row of type N", rule=Rule.INVALID_HEADER)
        return int(row)

    def _read_rows(self, section: str) -> Array:
        def interpret(lines: Lines, firsts: Array, lengths: Array) -> tuple[Array, Mentioned]:
            lines.require_width(2)
            types = lines.letters(firsts) & ~np.uint8(LOWER_CASE_BIT)
            lines.require(firsts, np.isin(types, list(b"NELG")) & (lines.sizes(firsts) == 1), "{} is no type of row")
            return types, Mentioned.at(lines, firsts + 1)

        parts = [np.empty(0, np.uint8)]
        for types, names in self._parsed(section, interpret):
            is_new = np.arange(self._rows.count, self._rows.count + len(types)) == self._rows.declare(names)
            if not is_new.all():
                raise InputError(
                    "this row is declared twice", rule=Rule.INVALID_ENTRY, place=names.locate(int(np.argmin(is_new)))
                )
            parts.append(types)
        return np.concatenate(parts)

    def _read_columns(self) -> tuple[list[Triplets], Array, Array]:
        """The entries, the objective, and the marks of the columns between INTORG and INTEND."""

        positions = np.full(len(self._types), -1)
        positions[self._constraints] = np.arange(len(self._constraints))
        parts = []
        costs = []
        integers = []
        is_integer = False
        held = 0
        for chunk in self._parsed("COLUMNS", _column_lines):
            columns = self._cols.declare(chunk.cols)
            states = np.append(is_integer, chunk.opens)
            integers.append(columns[states[chunk.markers_before]])
            is_integer = bool(states[-1])
            rows, cols, values = self._rows.find(chunk.rows), columns[chunk.owners], chunk.values
            is_cost = rows == self._objective
            costs.append((cols[is_cost], values[is_cost]))
            rows = positions[rows]
            kept = rows >= 0
            parts.append(triplets_of(rows[kept], cols[kept], values[kept], (len(positions), self._cols.count)))
            held += _BYTES_AN_ENTRY * len(rows)
            self._budget.require(held, "reading a linear program")
        marks = np.zeros(self._cols.count, np.int8)
        for marked in integers:
            marks[marked] = _INTEGER
        return parts, self._objective_of(costs), marks

    def _objective_of(self, costs: list[tuple[Array, Array]]) -> Array:
        objective = np.zeros(self._cols.count)
        counts = np.zeros(self._cols.count, np.int64)
        for cols, values in costs:
            objective[cols] = values
            np.add.at(counts, cols, 1)
        if counts.max(initial=0) > 1:
            message = f"column {self._cols.texts()[int(counts.argmax())][:40]!r} is in the objective more than once"
            raise InputError(message, rule=Rule.INVALID_ENTRY, hint=_KEEP_ONE)
        return objective

    def _by_row(self, section: str, absent: float) -> Array:
        def interpret(lines: Lines, firsts: Array, lengths: Array) -> tuple[Mentioned, Array, Mentioned]:
            rows, _ = fields.pairs(lines, firsts, lengths)
            return Mentioned.at(lines, rows), _limits(lines, rows + 1), Mentioned.at(lines, firsts[lengths % 2 == 1])

        vector = np.full(len(self._types), np.nan)
        sets = NameTable("set", self._budget)
        for names, values, set_names in self._parsed(section, interpret):
            _require_one_set(sets, set_names, section)
            _set_once(vector, self._rows.find(names), values, names.locate, f"{section} gives this row another value")
        vector[np.isnan(vector)] = absent
        return vector

    def _row_bounds(self) -> dict[str, Array]:
        rhs = self._by_row("RHS", 0.0)
        if self._objective >= 0 and rhs[self._objective]:
            self.extras.append(Extra(f"the objective's constant {-rhs[self._objective]}", "number"))
        rhs, ranges, types = (each[self._constraints] for each in (rhs, self._by_row("RANGES", np.nan), self._types))
        is_equal = types == ord("E")
        widths = np.where(np.isnan(ranges), np.where(is_equal, 0, np.inf), abs(ranges))
        goes_down = (types == ord("L")) | (is_equal & (ranges < 0))
        steps = np.where(goes_down, -widths, widths)
        with np.errstate(invalid="ignore"):
            far = np.where(np.isinf(steps), steps, rhs + steps)
        return {"row_lower": np.where(goes_down, far, rhs), "row_upper": np.where(goes_down, rhs, far)}

    def _column_bounds(self, marks: Array) -> dict[str, Array]:
        table = np.array(list(_BOUNDS.values()))

        def interpret(lines: Lines, firsts: Array, lengths: Array) -> tuple[Mentioned, Array, Array, Mentioned]:
            types = np.full(len(firsts), -1)
            for number, word in enumerate(_BOUNDS):
                types[np.searchsorted(firsts, lines.spelt(word.encode(), firsts))] = number
            lines.require(firsts, types >= 0, "{} is no type of bound")
            effects = table[types]
            has_value = (effects[:, :2] == _GIVEN).any(axis=1)
            lines.require(
                firsts, (lengths >= 2 + has_value) & (lengths <= 4), "a bound {} has too few or too many words"
            )
            has_set = lengths > 2 + has_value
            names = firsts + 1 + has_set
            values = np.zeros(len(firsts))
            values[has_value] = _limits(lines, names[has_value] + 1)
            bounds = np.where(effects[:, :2] == _GIVEN, values[:, None], effects[:, :2])
            new_marks = effects[:, 2].astype(np.int8)
            return Mentioned.at(lines, names), bounds, new_marks, Mentioned.at(lines, firsts[has_set] + 1)

        lower, upper, *finite_bounds = np.full((4, len(marks)), np.nan)
        sets = NameTable("set", self._budget)
        for names, bounds, new_marks, set_names in self._parsed("BOUNDS", interpret):
            _require_one_set(sets, set_names, "BOUNDS")
            cols = self._cols.find(names)
            marks[cols[new_marks > 0]] = new_marks[new_marks > 0]
            for side, finite, given in zip((lower, upper), finite_bounds, bounds.T, strict=True):
                # A later line may narrow what FR, MI or PL has left open.
                numbers = np.where(np.isinf(given), np.nan, given)
                _set_once(finite, cols, numbers, names.locate, "this column has another such bound already")
                side[cols[~np.isnan(given)]] = given[~np.isnan(given)]
        upper[np.isnan(lower) & np.isnan(upper) & (marks == _INTEGER)] = 1  # an integer without bounds is binary
        lower[np.isnan(lower)] = 0
        upper[np.isnan(upper)] = np.inf
        integrality = {"integrality": marks.astype(np.int32)} if marks.any() else {}
        return {"col_lower": lower, "col_upper": upper} | integrality

    def _read_hessian(self) -> StoredObject | None:
        """QUADOBJ and the objective's QSECTION list one triangle, and QMATRIX both."""

        def interpret(lines: Lines, firsts: Array, lengths: Array) -> tuple[Mentioned, Mentioned, Array]:
            lines.require(firsts, lengths % 2 == 1, "column {} must have one or two columns, each with a value")
            cols, owners = fields.pairs(lines, firsts, lengths)
            return Mentioned.at(lines, firsts[owners]), Mentioned.at(lines, cols), lines.reals(cols + 1)

        present = [name for name in ("QUADOBJ", "QSECTION", "QMATRIX") if name in self._sections]
        if not present:
            return None
        if len(present) > 1:
            raise InputError(f"the file has both {present[0]} and {present[1]}", rule=Rule.INVALID_HEADER)
        shape = (self._cols.count, self._cols.count)
        parts = [
            triplets_of(self._cols.find(rows), self._cols.find(cols), values, shape)
            for rows, cols, values in self._parsed(present[0], interpret)
        ]
        stored = _held(parts, shape, present[0])
        if present == ["QMATRIX"]:
            return stored
        self._refuse_mirrors(parts, present[0])
        return stored.with_header(symmetry="symmetric", triangle=EITHER_TRIANGLE)

    def _refuse_mirrors(self, parts: list[Triplets], section: str) -> None:
        """Some solvers add such an entry to its mirror, and others keep one of the two."""
        count = self._cols.count
        rows, cols = (np.concatenate([np.empty(0, np.int64), *(part[axis] for part in parts)]) for axis in (0, 1))
        twice = np.intersect1d((rows * count + cols)[rows < cols], (cols * count + rows)[rows > cols])
        if len(twice):
            first, second = (self._cols.texts()[at][:40] for at in divmod(int(twice[0]), count))
            message = f"{section} must list one triangle, but has {first!r} and {second!r} in both orders"
            hint = "call the section QMATRIX if it lists all of Q; or else give each pair one line"
            raise InputError(message, rule=Rule.INVALID_ENTRY, hint=hint)


def _column_lines(lines: Lines, firsts: Array, lengths: Array) -> _ColumnLines:
    lines.require(firsts, (lengths == 3) | (lengths == 5), "column {} must have one or two rows, each with a value")
    is_marker = np.zeros(len(firsts), bool)
    is_marker[np.searchsorted(firsts, lines.spelt(b"'MARKER'", firsts + 1) - 1)] = True
    marker_words = firsts[is_marker] + 2
    rows, owners = fields.pairs(lines, firsts[~is_marker], lengths[~is_marker])
    return _ColumnLines(
        values=lines.reals(rows + 1),
        cols=Mentioned.at(lines, firsts[~is_marker]),
        markers_before=np.cumsum(is_marker)[~is_marker],
        rows=Mentioned.at(lines, rows),
        owners=owners,
        opens=np.isin(marker_words, lines.spelt(b"'INTORG'", marker_words)),
    )


def _limits(lines: Lines, words: Array) -> Array:
    """The values of RHS, RANGES or BOUNDS. A NaN limits nothing, and would pass for a value that is not given."""
    values = lines.reals(words)
    lines.require(words, ~np.isnan(values), "{} cannot be a bound", hint="give a number, or remove it")
    return values


def _set_once(vector: Array, places: Array, values: Array, locate: Locate, message: str) -> None:
    """NaN stands for no value, in the vector and among the new ones."""
    given = np.flatnonzero(~np.isnan(values))
    distinct, firsts = np.unique(places[given], return_index=True)
    is_open = np.isnan(vector[distinct])
    vector[distinct[is_open]] = values[given[firsts[is_open]]]
    clashes = given[vector[places[given]] != values[given]]
    if len(clashes):
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=locate(int(clashes[0])), hint=_KEEP_ONE)


def _require_one_set(sets: NameTable, names: Mentioned, section: str) -> None:
    numbers = sets.declare(names)
    if sets.count > 1:
        place = names.locate(int(np.argmax(numbers > 0)))
        raise InputError(
            f"{section} has several sets", rule=Rule.INVALID_ENTRY, place=place, hint="keep the one to read"
        )


def _held(parts: list[Triplets], shape: Shape, section: str) -> StoredObject:
    """Solvers do not agree on a repeated entry: HiGHS keeps the first, and GLPK refuses the file."""
    header = Header("coo", shape, np.dtype(np.float64), stored=sum(part.nnz for part in parts), repeats="error")
    return StoredObject(header, partial(_scan, parts, shape, in_array(section)), is_held=True)


def _scan(parts: list[Triplets], shape: Shape, locate: Locate, reading: Reading) -> Iterator[Entries]:
    return (Entries(triplets_of(part.rows, part.cols, part.values.copy(), shape), locate) for part in parts)
