"""Lines that hold an entry each, whatever the format. The plain kernel takes the chunks that have nothing odd."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.lines.chunks import Chunk
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import Shortcut, parse_words
from spio_cli.codecs.text.lines.word_kinds import WHOLE
from spio_cli.codecs.text.lines.words import CUT_SHORT, Counted, Lines, Syntax, Words
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.layouts.shared.scanning import Entries
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.sorting.order import Order, OrderTrace
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.lines.plain_kernels")

FAILED_FORMULA = rb"#(?:N/A|N/V|NV\b|DIV/0!|[A-Z]{3,7}[!?])"
"""What a spreadsheet saves for a formula that failed. It starts like a comment, and is none."""

_WIDE_TYPES = ("bool", "int64", "float64", "complex128")
_SAMPLE_BYTES = 2048
_SPARE_ROOM = 1.25


class Form(NamedTuple):
    """What each line holds."""

    syntax: Syntax
    shape: Shape
    dtype: DType
    base: int
    indices: tuple[int, ...] = (0, 1)  # the columns of the row and of the column; an array has neither
    values: tuple[int, ...] = (2,)  # a complex value takes two, or one such as 1+2i
    width: int = 0  # of a line, if it has further columns
    is_declared: bool = True  # a header gives the shape and the type
    is_strict: bool = False  # the format allows comments only at the top
    lead: str = ""  # a letter that starts each line, which only the plain kernel looks for

    @classmethod
    def of(cls, syntax: Syntax, *, shape: Shape, dtype: DType, base: int, lead: str = "") -> "Form":
        """For lines of `row column value`."""
        return cls(syntax, shape, dtype, base, values=tuple(range(2, 2 + value_fields(dtype))), lead=lead)


def value_fields(dtype: DType) -> int:
    return {"b": 0, "c": 2}.get(dtype.kind, 1)


def read_entries(passage: Passage, form: Form, findings: Findings, *, is_own: bool = False) -> Iterator[Entries]:
    """Indices that the form lacks come as zeros. A chunk of an integer file that holds a fraction comes as float64."""
    interpret = partial(entries_of, form=form)
    parts = parse_words(
        passage, form.syntax, interpret, findings, plain_way(form), are_independent=True, needs_last_newline=is_own
    )
    return (part for part in parts if part.data.nnz)


def entries_of(lines: Lines, form: Form) -> Entries:
    require_fields(lines, form)
    firsts = lines.column(0)
    count = np.count_nonzero(lines.lengths)
    index = index_dtype(*form.shape)
    indices = [np.zeros(count, index), np.zeros(count, index)]
    for axis, column in enumerate(form.indices):
        indices[axis] = _indices(lines, lines.column(column), axis, form).astype(index)
    return Entries(Triplets(*indices, values=values_of(lines, form)), lines.locate(firsts))  # type: ignore[misc]


def require_fields(lines: Lines, form: Form) -> None:
    lines.require_closed_quotes()
    if lines.has_comment.any():
        refuse_failed_formula(lines)
        if form.is_strict:
            lines.oddities.append((Rule.COMMENT_IN_BODY, np.flatnonzero(lines.has_comment)))
    needed = max((*form.indices, *form.values)) + 1
    allowed = max(form.width, needed)
    short = np.flatnonzero((lines.lengths > 0) & (lines.lengths < needed))
    if len(short):
        length = int(lines.lengths[short[0]])
        message = (
            "the entry has no value"
            if length == len(form.indices)
            else f"the entry has {length} of its {needed} fields"
        )
        end = int(lines.ends[lines.pointers[short[0]] + length - 1])
        if lines.chunk.is_last and short[0] == lines.line_count - 1:
            raise lines.fault_at(end, short, message, rule=Rule.TRUNCATED, hint=CUT_SHORT)
        raise lines.fault_at(end, short, message)
    long = np.flatnonzero(lines.lengths > allowed)
    if len(long):
        length = int(lines.lengths[long[0]])
        message = f"{counted(length, 'field')}, where an entry has {allowed}"
        hint = "put quotes around a name with a separator in it" if form.syntax.has_labels else None
        if form.is_strict and length == allowed + 1 and len(form.values) < 2:
            hint = f"the data may be {'complex' if form.values else 'real, not a pattern'}: correct the header"
        raise lines.fault(lines.pointers[long] + allowed, message, hint=hint)


def values_of(lines: Lines, form: Form) -> Array:
    fields = [lines.column(column) for column in form.values]
    if form.dtype.kind != "b":
        return numbers_as(lines, fields, form.dtype, is_declared=form.is_declared)
    for ones in fields:
        hint = "if the values count, the matrix is real, not pattern: correct the header"
        lines.require(ones, lines.reals(ones) == 1, "the matrix is a pattern, but this entry has a value", hint=hint)
    return np.ones(np.count_nonzero(lines.lengths), bool)


def numbers_as(lines: Lines, fields: list[Words], dtype: DType, *, is_declared: bool = True) -> Array:
    """A value from one field, or a complex one from two. The type must hold it."""
    words = fields[0]
    if dtype.kind == "i":
        values = _integers(lines, words)
    elif len(fields) == 2:
        values = complex_values(*map(lines.reals, fields))
    else:
        values = lines.complexes(words) if dtype.kind == "c" else lines.reals(words)
    if not is_declared and values.dtype.kind == "f" and len(rounded := lines.rounded(words)):
        hint = "--input-dtype int64 reads a file of integers exactly, and float64 rounds them"
        raise lines.fault(rounded, "this integer is too long for float64", rule=Rule.INTEGER_ROUNDED, hint=hint)
    if values.dtype == dtype or values.dtype.kind != dtype.kind:
        return values
    with np.errstate(all="ignore"):
        narrow = values.astype(dtype)
    fits = narrow == values if dtype.kind == "i" else np.isfinite(narrow) | ~np.isfinite(values)
    lines.require(words, fits, f"{{}} does not fit {dtype}", hint=f"read the file with --input-dtype {values.dtype}")
    return narrow


def complex_values(real: Array, imaginary: Array) -> Array:
    """The parts are put side by side and not added up, which would spoil infinities and the sign of zero."""
    return np.stack([real, imaginary], axis=1).view(np.complex128).ravel()


def _integers(lines: Lines, words: Words) -> Array:
    """Or doubles, if one of them is a fraction."""
    if (lines.kinds[words] == WHOLE).all():
        return lines.wholes(words, "the value")
    _, is_whole, _ = lines.exact_wholes(words)
    others = lines.among(words, ~is_whole)
    if not len(others):
        return lines.wholes(words, "the value")
    reals = lines.reals(words)
    long = [word for word in lines.among(words, ~is_whole & (abs(reals) >= 2**63)) if lines.raw(word)[1:].isdigit()]
    hint = "--input-dtype float64 reads it rounded"
    lines.require(np.array(long, int), np.zeros(len(long), bool), "{} does not fit int64", hint=hint)
    lines.note(Rule.INTEGER_AS_REAL, others[:1])
    lines.note(Rule.INTEGER_ROUNDED, lines.rounded(words))
    return reals


def _indices(lines: Lines, words: Words, axis: int, form: Form) -> Array:
    noun = ("row", "column")[axis]
    extent = form.shape[axis]
    as_names = None if form.is_declared else "--input-dialect named takes any ids, and numbers them"
    indices = lines.wholes(words, f"{noun} index", is_index=True, hint=as_names) - form.base
    if (indices.view(np.uint64) >= extent).any():
        is_zero = indices.min() == -1 == -form.base
        hint = "if the whole file counts from 0, pass --input-base 0" if is_zero else as_names
        message = f"{noun} index {{}}, but this file counts from {form.base}"
        lines.require(words, indices >= 0, message, rule=Rule.INVALID_INDEX, hint=hint)
        hint = as_names or "check the declared size" + (", and --input-base" if indices.max() == extent else "")
        message = f"{noun} {{}} is beyond the {extent} {noun}s declared"
        lines.require(words, indices < extent, message, rule=Rule.INVALID_INDEX, hint=hint)
    return indices


def refuse_failed_formula(lines: Lines) -> None:
    chunk = lines.chunk
    for found in re.compile(rb"(?m)^[ \t]*(%s)" % FAILED_FORMULA).finditer(bytes(chunk.text[chunk.start : chunk.end])):
        line = chunk.text.count(b"\n", chunk.start, chunk.start + found.start())
        if lines.has_comment[line]:
            lines.has_comment[line] = False  # so that the next pass goes on to the next one
            message = f"{found[1].decode()} is a spreadsheet's error"
            raise lines.fault_at(chunk.start + found.start(1), np.array([line]), message, hint="correct the line")


def plain_way(form: Form) -> Shortcut[Entries] | None:
    """It reads a chunk in one pass instead of two. Narrow types have no such way, since their values need a check."""
    fields = 2 + value_fields(form.dtype)
    syntax = form.syntax
    is_in_order = (*form.indices, *form.values) == tuple(range(fields)) and len(form.indices) == 2
    if not is_in_order or form.width > fields or form.dtype.name not in _WIDE_TYPES or syntax.point != ".":
        return None

    def shortcut(chunk: Chunk) -> tuple[Counted, Entries] | None:
        found = plain_entries(chunk, form)
        if found is None:
            return None
        entries, order = found
        lines = Counted(chunk, line_count=entries.nnz, word_count=fields * entries.nnz)
        return lines, Entries(entries, lambda entry: Place(line=lines.first_line + entry), traced=order)

    return shortcut


def plain_entries(chunk: Chunk, form: Form) -> tuple[Triplets, Order | None] | None:
    """An entry for each line, and their order if they have one; provided that the plain kernel takes them all."""
    size = chunk.end - chunk.start
    sample = min(size, _SAMPLE_BYTES)
    has_tab = chunk.text.find(b"\t", chunk.start, chunk.start + min(size, 64)) >= 0
    fields = value_fields(form.dtype)
    # Arrays that are about as large as they need to be are reused by the allocator, where larger ones are not.
    room = int(_SPARE_ROOM * chunk.text.count(b"\n", chunk.start, chunk.start + sample) * size / max(sample, 1)) + 1
    index = index_dtype(*form.shape)
    arrays = {"rows": np.empty(room, index), "cols": np.empty(room, index), "values": np.empty(room * fields, np.int64)}
    count = np.zeros(1, np.int64)
    at = chunk.start
    while True:
        trace = OrderTrace.with_room(room, index)
        at = kernels.parse_lines(
            text=np.frombuffer(chunk.text, np.uint8),
            start=at,
            end=chunk.end,
            lead=ord(form.lead or "\0"),
            gap=ord(form.syntax.separator.strip(" ") or ("\t" if has_tab else " ")),
            value_fields=fields,
            is_integer=form.dtype.kind == "i",
            base=form.base,
            height=form.shape[0],
            width=form.shape[1],
            entries=count,
            room=room,
            **arrays,
            **trace._asdict(),
        )
        if at == chunk.end:
            break
        if count[0] < room:
            return None
        arrays = {name: np.concatenate([array, np.empty_like(array)]) for name, array in arrays.items()}
        room *= 2
    kept = slice(count[0])
    values = arrays["values"].view(form.dtype)[kept] if fields else np.ones(count[0], bool)
    entries = Triplets(arrays["rows"][kept], arrays["cols"][kept], values)
    return entries, trace.order_of(entries)
