"""Parse a file's data lines on threads.

Each thread takes a chunk, and runs the plain kernel over it, with the lenient path for each line that it stops at.
If it stops often, an oddity runs through the file, and the flexible kernel takes over: slower, and slow to compile.
The results come back in order. Only then are line numbers known, so each chunk reports its oddities as a mark for
each line, and they become findings here.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from threading import Event
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text import form as marks
from spio_cli.codecs.text import last_line, lenient
from spio_cli.codecs.text.chunks import Chunk, chunk_loaders
from spio_cli.codecs.text.form import INTEGER, ONE, REAL, Form
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import FileSource, Source
from spio_cli.layouts.shared.scanning import Entries
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.native.kernels import Kernels

plain = Kernels("spio_cli.codecs.text.plain_kernels")
flexible = Kernels("spio_cli.codecs.text.flexible_kernels")

_MOST_FAULTS = 10_000
_MOST_STOPS = 40

# Marks that any text codec warns of, as (rule, message).
WARNINGS = {
    marks.FLOAT_INDEX: (Rule.INDEX_AS_FLOAT, "an index is written as a floating-point number"),
    marks.BARE_EXPONENT: (Rule.BARE_EXPONENT, "an exponent has no letter, as Fortran writes three-digit ones"),
}
ROUNDING = {marks.ROUNDED: (Rule.INTEGER_ROUNDED, "an integer is too long for float64, and is rounded")}


class _Parsed(NamedTuple):
    entries: Triplets
    marks: Array
    faults: list[tuple[int, InputError]]  # by line within the chunk
    first_fraction: int | None  # the line that made an integer chunk real
    size: int
    may_be_cut: bool  # the file ends in the middle of an entry's line


def parse_body(
    source: Source,
    offset: int,
    line: int,
    form: Form,
    findings: Findings,
    warnings: Mapping[int, tuple[Rule, str]],
    *,
    needs_last_newline: bool = False,
) -> Iterator[Entries]:
    """The entries from `offset`, where line number `line` starts. Index fields that the form lacks come as zeros.

    Values are bool, int64, float64 or complex128; a chunk of an integer file that holds a fraction comes as float64.
    """
    parse = partial(_parse_chunk, form=form, most_faults=_MOST_FAULTS if findings.thorough else 1, is_odd=Event())
    total = source.size() - offset if isinstance(source, FileSource) else None
    done = entries = faults = 0
    for parsed in source.context.in_order(parse, chunk_loaders(source, offset)):
        for within, error in parsed.faults:
            error.place = Place(line=line + within)
            findings.fail_with(error)
        if (faults := faults + len(parsed.faults)) >= _MOST_FAULTS:
            raise InputError(f"gave up after {faults:,} bad lines", rule=Rule.LIMIT)
        _warn(parsed, line, findings, warnings)
        if parsed.may_be_cut:
            last_line.report_unended(line + len(parsed.marks) - 1, findings, is_damage=needs_last_newline)
        done, entries = done + parsed.size, entries + parsed.entries.nnz
        if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * entries:
            raise InputError(f"{done:,} bytes of text hold only {entries:,} entries", rule=Rule.LIMIT)
        source.context.progress("reading", done, total)
        if parsed.entries.nnz:
            yield Entries(parsed.entries, partial(_locate, parsed.marks, line))
        line += len(parsed.marks)


def narrowed(part: Entries, dtype: DType) -> Array:
    """The values in the type that was declared for them, which must hold them."""
    values = part.data.values
    if values.dtype == dtype or values.dtype.kind != dtype.kind:
        return values
    with np.errstate(all="ignore"):
        narrow = values.astype(dtype)
    lost = narrow != values if dtype.kind == "i" else np.isfinite(values) & ~np.isfinite(narrow)
    if lost.any():
        entry = int(np.argmax(lost))
        wider = {"i": "int64", "f": "float64", "c": "complex128"}[dtype.kind]
        message, hint = f"{values[entry]} does not fit {dtype}", f"read the file with --input-dtype {wider}"
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=part.locate(entry), hint=hint)
    return narrow


def _locate(line_marks: Array, first_line: int, entry: int) -> Place:
    return Place(line=first_line + int(np.flatnonzero(line_marks & marks.SKIPPED == 0)[entry]))


def _warn(parsed: _Parsed, line: int, findings: Findings, warnings: Mapping[int, tuple[Rule, str]]) -> None:
    if parsed.first_fraction is not None:
        message = "the matrix is declared integer but holds other numbers, so it is read as real"
        findings.warn(Rule.INTEGER_AS_REAL, message, [Place(line=line + parsed.first_fraction)])
        warnings = {**warnings, **ROUNDING}
    present = int(np.bitwise_or.reduce(parsed.marks))
    for mark, (rule, message) in warnings.items():
        if present & mark:
            lines = np.flatnonzero(parsed.marks & mark)
            findings.warn(rule, message, (Place(line=line + at) for at in lines[:PLACES_KEPT].tolist()), len(lines))


def _parse_chunk(load: Callable[[], Chunk], form: Form, most_faults: int, is_odd: Event) -> _Parsed:
    chunk = load()
    parsed = _parse(chunk, form, most_faults, is_odd)
    if isinstance(parsed, _Parsed):
        return parsed
    as_real = _parse(chunk, form._replace(kind=REAL), most_faults, is_odd)
    assert isinstance(as_real, _Parsed)
    return as_real._replace(first_fraction=parsed)


def _parse(chunk: Chunk, form: Form, most_faults: int, is_odd: Event) -> _Parsed | int:
    """The chunk's entries; or the line at which an integer chunk turned out to be real."""
    text, at, end = np.frombuffer(chunk.text, np.uint8), chunk.start, chunk.end
    # Room for the shortest lines possible. Pages that stay untouched cost nothing.
    room = (end - at) // (2 * max(form.index_fields + form.value_fields * (form.kind != ONE), 1)) + 1
    index = index_dtype(form.rows, form.cols)
    rows, cols = (np.empty(room, index) if axis < form.index_fields else np.zeros(room, index) for axis in range(2))
    words, line_marks = np.empty(room * form.value_fields, np.int64), np.empty(end - at, np.uint16)
    values: Array = words if form.kind == INTEGER else words.view(np.float64)
    counts, faults = np.zeros(2, np.int64), list[tuple[int, InputError]]()
    is_plain = form.index_fields == 2 and form.kind != ONE and form.point == ord(".")
    gap = form.separator or (ord("\t") if chunk.text.find(b"\t", at, at + 64) >= 0 else ord(" "))
    stops = 0

    while len(faults) < most_faults:
        if stops >= _MOST_STOPS:
            is_odd.set()
        if is_odd.is_set():
            at = flexible.parse_lines(
                text=text,
                start=at,
                end=end,
                index_fields=form.index_fields,
                value_fields=form.value_fields,
                kind=form.kind,
                base=form.base,
                height=form.rows,
                width=form.cols,
                separator=form.separator,
                point=form.point,
                quotes=form.quotes,
                ignores_rest=form.ignores_rest,
                comment=form.comment,
                other_comment=form.other_comment,
                rows=rows,
                cols=cols,
                values=words,
                marks=line_marks,
                counts=counts,
            )
        elif is_plain:
            entry, line = counts.tolist()
            at = plain.parse_lines(
                text=text,
                start=at,
                end=end,
                gap=gap,
                value_fields=form.value_fields,
                is_integer=form.kind == INTEGER,
                base=form.base,
                height=form.rows,
                width=form.cols,
                rows=rows,
                cols=cols,
                values=words,
                entries=counts,
            )
            counts[1] += counts[0] - entry
            line_marks[line : counts[1]] = marks.SEPARATED if form.separator else 0
        stops += 1
        if at >= end:
            break
        entry, line = counts.tolist()
        stop, found = chunk.text.index(b"\n", at) + 1, None
        try:
            found = lenient.parse_line(bytes(chunk.text[at:stop]), form, chunk.is_last and stop == end)
        except lenient.NotIntegerError:
            return line
        except InputError as error:
            faults.append((line, error))
        is_comment = chunk.text[at:stop].lstrip().startswith(bytes([form.comment]))
        if found:
            for array, number in zip((rows, cols), found.indices, strict=False):
                array[entry] = number
            values[entry * form.value_fields :][: len(found.values)] = found.values
        line_marks[line] = found.marks if found else marks.SKIPPED | marks.COMMENT * is_comment
        counts[:], at = (entry + bool(found), line + 1), stop

    count, lines = counts.tolist()
    if form.kind == ONE or not form.value_fields:
        values = np.ones(count, bool)
    elif form.value_fields == 2:
        values = values.view(np.complex128)
    entries = Triplets(rows[:count], cols[:count], values[:count])
    may_be_cut = chunk.ends_inside_word and at >= end and not line_marks[lines - 1] & marks.SKIPPED
    return _Parsed(entries, line_marks[:lines], faults, None, end - chunk.start, may_be_cut)
