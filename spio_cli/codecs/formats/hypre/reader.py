"""Find the files of all ranks, check that they belong together, and read them as one object."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Role
from spio_cli.codecs.formats.hypre.parts import RankPart, read_part, scan_part
from spio_cli.codecs.formats.hypre.replacing import last_of_each
from spio_cli.codecs.objects import Header, StoredObject, unreadable
from spio_cli.codecs.siblings.rank_files import SOLUTION_NAME, VECTOR_NAMES, RankName
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.words import CUT_SHORT
from spio_cli.core.errors import InputError, Place, naming
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import Source, open_source
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.layouts.shared.validation import require_shape

_ALL_RANKS = "each rank's file must be in this folder, and no file of another run"


class _Whole(NamedTuple):
    source: Source  # the one that was named
    parts: dict[str, RankPart]  # by path, in order of rank
    rows: range
    cols: range


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    name = RankName.of(source.name)
    if name and source.file_bytes is None:
        raise InputError("this is one rank's part of a hypre matrix", hint="unpack all the parts into one folder")
    main = _stored_object(source, _paths(name) if name else [source.name], findings)
    if name is None or main.header.is_vector:
        return [main]
    present = [vector for vector in VECTOR_NAMES if name.of_vector(vector).exists(0)]
    chosen = [vector for vector in present if vector == SOLUTION_NAME or vector == present[0]]
    return [replace(main, is_main=True), *(_vector(source, name, vector, main.header) for vector in chosen)]


def _vector(source: Source, matrix: RankName, name: str, main: Header) -> StoredObject:
    """It is the right-hand side or the solution if its length fits."""
    try:
        vector = _stored_object(source, _paths(matrix.of_vector(name)), Findings())
    except InputError as error:
        return unreadable(error, name)
    return replace(vector, name=name).in_role(Role.SOLUTION if name == SOLUTION_NAME else Role.RHS, main.shape)


def _stored_object(source: Source, paths: list[str], findings: Findings) -> StoredObject:
    parts = {}
    for path in paths:
        with naming(path), _opened(path, source) as opened:
            parts[path] = read_part(opened, findings)
    _require_adjoining(parts)
    in_order = list(parts.values())
    first = in_order[0]
    last = in_order[-1]
    rows = range(first.rows.start, last.rows.stop)
    cols = range(1) if first.cols is None or last.cols is None else range(first.cols.start, last.cols.stop)
    shape = (rows.stop - rows.start, cols.stop - cols.start)
    require_shape(shape)
    if first.all_rows not in (None, shape[0]):
        message = f"the header declares {first.all_rows:,} rows, and the {len(parts):,} parts here have {shape[0]:,}"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, hint=_ALL_RANKS)
    dtypes = [part.dtype for part in parts.values() if part.dtype is not None]
    is_vector = first.cols is None
    header = Header(
        layout="dense" if is_vector else "coo",
        shape=shape,
        dtype=np.result_type(*dtypes or [np.dtype(np.float64)]),
        stored=None,
        base=rows.start if rows.start in (0, 1) else 0,
        is_vector=is_vector,
        is_assembled=False,  # what a rank has for another's rows is added
    )
    if len(parts) > 1:
        findings.detail("parts_read", f"read the files of {len(parts):,} ranks as one")
    # The loss of the last rank's file cannot be seen, so the user must be able to count.
    remark = f"read from {counted(len(parts), 'part')}"
    scan = partial(_scan, _Whole(source, parts, rows, cols), header)
    with_repeats = None if is_vector else partial(scan, keeps_repeats=True)
    return StoredObject(header, scan, remark=remark, scan_with_repeats=with_repeats)


def _paths(name: RankName) -> list[str]:
    ranks = sorted({name.rank, *name.ranks_present()})
    for expected, rank in enumerate(ranks):
        if rank != expected:
            raise InputError(f"the part {name.path(expected)} is missing", rule=Rule.TRUNCATED, hint=_ALL_RANKS)
    return [name.path(rank) for rank in ranks]


def _opened(path: str, named: Source) -> AbstractContextManager[Source]:
    """One at a time, since a run can have more ranks than a process may have open files."""
    return nullcontext(named) if path == named.name else open_source(path, named.context)


def _require_adjoining(parts: dict[str, RankPart]) -> None:
    for (_, before), (path, part) in pairwise(parts.items()):
        fault = partial(InputError, rule=Rule.INVALID_HEADER, file=path, hint=_ALL_RANKS)
        for axis, earlier, own in (("rows", before.rows, part.rows), ("columns", before.cols, part.cols)):
            if (earlier is None) != (own is None):
                raise fault("one of the parts is a vector's, and another a matrix's")
            if earlier is not None and own is not None and own.start != earlier.stop:
                raise fault(
                    f"its {axis} start at {own.start:,}, and those of the part before end at {earlier.stop - 1:,}"
                )


def _scan(whole: _Whole, header: Header, reading: Reading, *, keeps_repeats: bool = False) -> Iterator[Entries]:
    from_zero = partial(_from_zero, whole=whole, header=header)
    for path, part in whole.parts.items():
        own_rows = range(part.rows.start - whole.rows.start, part.rows.stop - whole.rows.start)
        with naming(path), _opened(path, whole.source) as source:
            stored = reading.context.in_order(from_zero, scan_part(source, part, reading))
            if header.is_vector:
                stored = _with_every_value(stored, own_rows, reading.findings)
            kept = stored if keeps_repeats else last_of_each(stored, own_rows, reading.context)
            yield from map(word_entries.without_fill, kept) if header.is_vector else kept


def _from_zero(part: Entries, whole: _Whole, header: Header) -> Entries:
    assert header.shape
    rows, cols, values = part.data.triplets()
    for axis, indices, span in (("row", rows, whole.rows), ("column", cols, whole.cols)):
        if len(indices) and not span.start <= indices.min() <= indices.max() < span.stop:
            entry = int(np.argmax((indices < span.start) | (indices >= span.stop)))
            message = f"{axis} {indices[entry]:,} is outside {span.start:,} to {span.stop - 1:,}, which the parts cover"
            hint = "the last rank's file may be missing"
            raise InputError(message, rule=Rule.INVALID_INDEX, place=part.locate(entry), hint=hint)
    values = values.astype(header.dtype, copy=False)
    entries = word_entries.triplets_of(rows - whole.rows.start, cols - whole.cols.start, values, header.shape)
    return Entries(entries, part.locate)


def _with_every_value(parts: Iterable[Entries], rows: range, findings: Findings) -> Iterator[Entries]:
    found = 0
    for part in parts:
        found += part.data.nnz
        yield part
    if found < len(rows):
        message = f"{len(rows):,} values declared, but only {found:,} found"
        findings.fail(Rule.TRUNCATED, message, [Place(line=1)], hint=CUT_SHORT)
