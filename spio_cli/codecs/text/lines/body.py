"""Parse a file's data lines on threads.

Each thread takes a chunk, and the results come back in order. Only then are line numbers known, so each chunk reports
its oddities as a mark for each line, and they become findings here.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from threading import Event

import numpy as np

from spio_cli.codecs.text.lines import form as marks
from spio_cli.codecs.text.lines import last_line
from spio_cli.codecs.text.lines.chunk_parser import Parsed, parse_chunk
from spio_cli.codecs.text.lines.chunks import chunk_loaders
from spio_cli.codecs.text.lines.form import Form
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import FileSource, Source
from spio_cli.layouts.shared.scanning import Entries

_MOST_FAULTS = 10_000

# Marks that any text codec warns of, as (rule, message).
WARNINGS = {
    marks.FLOAT_INDEX: (Rule.INDEX_AS_FLOAT, "an index is written as a floating-point number"),
    marks.BARE_EXPONENT: (Rule.BARE_EXPONENT, "an exponent has no letter, as Fortran writes three-digit ones"),
}
ROUNDING = {marks.ROUNDED: (Rule.INTEGER_ROUNDED, "an integer is too long for float64, and is rounded")}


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
    parse = partial(parse_chunk, form=form, most_faults=_MOST_FAULTS if findings.thorough else 1, is_odd=Event())
    total = source.size() - offset if isinstance(source, FileSource) else None
    done = entries = faults = 0
    for parsed in source.context.in_order(parse, chunk_loaders(source, offset, are_fleeting=True)):
        for within, error in parsed.faults:
            error.place = Place(line=line + within)
            findings.fail_with(error)
        faults += len(parsed.faults)
        if faults >= _MOST_FAULTS:
            raise InputError(f"gave up after {faults:,} bad lines", rule=Rule.LIMIT)
        _warn(parsed, line, findings, warnings)
        if parsed.may_be_cut:
            last_line.report("unended", line + len(parsed.marks) - 1, findings, is_damage=needs_last_newline)
        done += parsed.size
        entries += parsed.entries.nnz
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
        message = f"{values[entry]} does not fit {dtype}"
        hint = f"read the file with --input-dtype {wider}"
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=part.locate(entry), hint=hint)
    return narrow


def _locate(line_marks: Array, first_line: int, entry: int) -> Place:
    return Place(line=first_line + int(np.flatnonzero(line_marks & marks.SKIPPED == 0)[entry]))


def _warn(parsed: Parsed, line: int, findings: Findings, warnings: Mapping[int, tuple[Rule, str]]) -> None:
    if parsed.first_fraction is not None:
        message = "the matrix is declared integer but holds other numbers, so it is read as real"
        findings.warn(Rule.INTEGER_AS_REAL, message, [Place(line=line + parsed.first_fraction)])
        warnings = {**warnings, **ROUNDING}
    for mark, (rule, message) in warnings.items():
        if parsed.all_marks & mark:
            lines = np.flatnonzero(parsed.marks & mark)
            findings.warn(rule, message, (Place(line=line + at) for at in lines[:PLACES_KEPT].tolist()), len(lines))
