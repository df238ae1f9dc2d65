"""From a path to the report of `info`."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spio_cli.analysis import advice, costs, excerpt, spy
from spio_cli.analysis.columns import survey_columns
from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.object_fingerprints import with_fingerprints
from spio_cli.analysis.options import InfoOptions
from spio_cli.analysis.report import Info, LabelSummary, ObjectSummary
from spio_cli.analysis.structure import structure
from spio_cli.analysis.value_statistics import value_statistics
from spio_cli.assembly.assemble import assemble_with_header, stored_entry_bytes
from spio_cli.assembly.following import Follower
from spio_cli.assembly.streaming import can_stream
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.names import stem_of
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.opening import Input, open_input, rereadable_path
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.registry import CODECS
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.lookup import rows_of
from spio_cli.core.paths import as_argument
from spio_cli.layouts.dia import occupied_diagonals
from spio_cli.matrix.matrix import Matrix, Notes
from spio_cli.native import threads
from spio_cli.transforms.registry import Changes
from spio_cli.transforms.value_type import exactly_in

_ADVISED_CODEC = CODECS["rocsparseio"]
_LEAST_THREADS_TO_HASH_EARLY = 3  # with fewer, the other passes keep every thread busy while one hashes


def describe(source: Input, options: ReadOptions, wanted: InfoOptions, context: Context, changes: Changes) -> Info:
    path = str(source)
    changes.check()
    changes.refuse_overwriting(path)
    if wanted.header and changes.given:
        raise UsageError("a change has to read the matrix, so it does not go with --header")
    if wanted.header and wanted.entries:
        raise UsageError("--entries has to read the matrix, so it does not go with --header")
    if wanted.solver and (wanted.header or wanted.entries):
        raise UsageError("--solver goes with neither --header nor --entries")
    ranges = excerpt.parse_ranges(wanted.entries) if wanted.entries else None
    is_narrowed = options.object is not None
    with open_input(source, options, context, headers_only=wanted.header) as contents:
        stored = contents.main_matrix() if options.object is None else contents.pick(options.object)
        if stored is None:
            stored = next((each for each in contents.objects if not each.header.is_vector), contents.objects[0])
            options = options.replace(object=contents.objects.index(stored))
            message = f"this describes {contents.label(stored)}"
            context.findings.note("objects_left", message, hint="--object picks another")
        if wanted.header:
            return _of_header(path, contents, stored, context)
        hashing = None if ranges or changes.given else _hashing_early(stored, context)
        matrix, stored_header = assemble_with_header(hashing.stored if hashing else stored, context, changes.duplicates)
        header = stored_header
        change_words = changes.without_saving().words()
        if changes.given:
            with rows_of(rereadable_path(source), options.words(), header.base):
                matrix = changes.apply(matrix)
            header = header._replace(shape=matrix.shape, symmetry=matrix.symmetry)
            context.findings.note("changed", f"this describes the matrix after {shlex.join(change_words)}")
        found = _of_matrix(matrix, header)
        if ranges:
            found |= _zoomed(matrix, ranges, wanted.shade)
        else:
            found |= _analysed(matrix, header, hashing, wanted.shade, keeps_dtype=contents.codec is _ADVISED_CODEC)
            if isinstance(source, str):
                command = _command(path, options, [*found["advice"].options, *change_words])
                found["advice"] = replace(found["advice"], command=command)
        if wanted.solver:
            from spio_cli.analysis.solver.figures import solver_figures

            found["solver"] = solver_figures(matrix, factor_time=wanted.factor_time, base=header.base)
        with changes.saving(matrix):
            report = replace(_of_file(path, contents, stored, stored_header), **found)
        del matrix
        if ranges or changes.given:  # a changed matrix has the fingerprint of no object in the file
            return report
        return with_fingerprints(report, contents, only_described=is_narrowed)


def _of_header(path: str, contents: Contents, stored: StoredObject, context: Context) -> Info:
    """With the labels, where the file keeps them apart from the entries."""
    if stored.state_guess:
        stored.state_guess(context.findings)
    shape = stored.header.shape
    labels = _label_summaries(stored.notes(shape, context.findings)) if shape else {}
    return replace(_of_file(path, contents, stored, stored.header), **labels)


def _of_matrix(matrix: Matrix, header: Header) -> dict[str, Any]:
    return {
        "rows": matrix.shape[0],
        "cols": matrix.shape[1],
        "nnz": header.nnz if header.layout == "dense" else matrix.nnz,
        "dtype": matrix.dtype.name,
        "symmetry": header.symmetry,
        "is_vector": _is_vector(header),
        **_label_summaries(matrix.notes),
    }


def _is_vector(header: Header) -> bool:
    """A single number is one only if the file says so."""
    if header.shape is None or 1 not in header.shape:
        return False
    return header.is_vector or max(header.shape) > 1


def _label_summaries(notes: Notes) -> dict[str, Any]:
    return {
        key: LabelSummary(count=len(labels), first=labels[0], last=labels[-1], columns=list(labels.columns))
        for key, labels in zip(("row_labels", "col_labels"), notes.labels, strict=True)
        if labels
    }


def _hashing_early(stored: StoredObject, context: Context) -> Follower[str] | None:
    """Hashing is the one pass that cannot be shared among threads, so it starts while the file is being read."""
    header = stored.header
    if not can_stream(header) or context.threads.count < _LEAST_THREADS_TO_HASH_EARLY:
        return None
    is_worth_it = threads.GRAIN < (header.nnz or 0) <= context.budget.capacity(stored_entry_bytes(header))
    return Follower(stored, context, fingerprint) if is_worth_it else None


def _zoomed(matrix: Matrix, ranges: list[slice], shade: str | None) -> dict[str, Any]:
    """A shade asks for a picture of the slice."""
    part = excerpt.excerpt(matrix, ranges, is_for_picture=shade is not None)
    return {
        "slice": part,
        "left_out": ["the entries of the slice"] if part.entries is None else [],
        "_spy": shade and spy.zoomed(matrix, shade, range(*part.rows), range(*part.cols)),
    }


def _analysed(
    matrix: Matrix, header: Header, hashing: Follower[str] | None, shade: str | None, *, keeps_dtype: bool
) -> dict[str, Any]:
    def finish_hashing() -> str:
        return (hashing.result() if hashing else None) or fingerprint(matrix)

    hashed: Callable[[], str] = finish_hashing
    if matrix.in_memory:  # bands on disk are read by one reader at a time
        hashed = matrix.context.threads.meanwhile(hashed, work=matrix.nnz)
    is_own_transpose = matrix.symmetry == "symmetric" and matrix.dtype.kind != "c"
    columns = None if is_own_transpose else survey_columns(matrix)
    unstored_zeros = (header.nnz or 0) - matrix.nnz if header.layout == "dense" else 0
    values, diagonal = value_statistics(matrix, columns, unstored_zeros)
    diagonals = occupied_diagonals(matrix)
    shape = structure(matrix, columns, diagonal, diagonals)
    as_stored = matrix
    if matrix.dtype.kind in "bi" and not keeps_dtype:
        as_stored = exactly_in(matrix, np.dtype(np.float64)) or matrix
    sizes = costs.layout_costs(as_stored, block_size=shape.block_size, diagonals=diagonals)
    return {
        "structure": shape,
        "values": values,
        "costs": sizes,
        "advice": advice.advise(sizes, shape.row_lengths, matrix.shape),
        "left_out": [f"the cost of {cost.name}" for cost in sizes if cost.bytes is None],
        "_spy": spy.spy(matrix, shade or "density", is_finite=not (values.nans or values.infinities)),
        "fingerprint": hashed(),
    }


def _command(path: str, reading: ReadOptions, layout_words: list[str]) -> str:
    """`layout_words` start with --format and the layout."""
    stem = "matrix" if path == "-" else stem_of(os.path.basename(os.path.normpath(path)))
    names = (path, f"{stem}-{layout_words[1]}.rsio")
    return shlex.join(["spio", "convert", *map(as_argument, names), *layout_words, *reading.words()])


def _of_file(path: str, contents: Contents, stored: StoredObject, header: Header) -> Info:
    """`header` is the object's, with whatever reading it has added."""
    summaries = [_summary(each.name, header if each is stored else each.header) for each in contents.objects]
    own = _summary(stored.name, header)
    return Info(
        file=path,
        codec=contents.codec.name,
        member_codec=stored.member_codec,
        compression=contents.source.compression,
        file_bytes=_folder_bytes(path) if os.path.isdir(path) else contents.source.file_bytes,
        objects=summaries,
        object=contents.objects.index(stored),
        layout=header.layout,
        parameters=dict(header.parameters),
        rows=own.rows,
        cols=own.cols,
        nnz=header.nnz,
        stored=header.stored,
        dtype=own.dtype,
        index_type=header.index_type,
        pointer_type=header.pointer_type,
        base=header.base,
        symmetry=header.symmetry,
        comments=list(stored.comments),
        metadata=_metadata(stored.comments),
        notices=contents.source.context.findings.all(),
        is_vector=_is_vector(header),
    )


def _summary(name: str | None, header: Header) -> ObjectSummary:
    rows, cols = header.shape or (None, None)
    return ObjectSummary(name=name, layout=header.layout, rows=rows, cols=cols, dtype=header.dtype.name)


def _folder_bytes(path: str) -> int:
    return sum(entry.stat().st_size for entry in os.scandir(path) if entry.is_file())


def _metadata(comments: Sequence[str]) -> dict[str, str]:
    """The fields of a SuiteSparse header."""
    found: dict[str, str] = {}
    for comment in comments:
        if match := re.fullmatch(r"(name|title|id|date|author|ed|kind):\s*(.+)", comment.strip()):
            found.setdefault(match[1], match[2])
        elif "name" in found and (match := re.fullmatch(r"\[(.+)\]", comment.strip())):
            found.setdefault("title", match[1])
    return found
