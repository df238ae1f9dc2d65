"""From a path to the report of `info`."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from spio_cli.analysis import advice, costs, excerpt, spy
from spio_cli.analysis.columns import survey_columns
from spio_cli.analysis.early_hash import EarlyHash, is_worth_hashing_early
from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.label_marks import graph_fingerprint, texts_fingerprint
from spio_cli.analysis.options import InfoOptions
from spio_cli.analysis.report import ExtraSummary, Info, LabelSummary, ObjectSummary, SumSummary
from spio_cli.analysis.structure import natural_block_size, structure
from spio_cli.analysis.value_statistics import value_statistics
from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.beside import BOTH_AXES, Role
from spio_cli.codecs.names import stem_of
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.registry import CODECS
from spio_cli.core.errors import InputError, RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.lookup import as_argument
from spio_cli.core.names import IN_MEMORY
from spio_cli.dataset.model import Dataset, Member
from spio_cli.files.paths import is_folder, name_of, size_of
from spio_cli.layouts.dia import occupied_diagonals
from spio_cli.matrix.band import is_hypersparse
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair, Matrix, Notes
from spio_cli.numerics import sums
from spio_cli.transforms.registry import Changes
from spio_cli.transforms.value_type import exactly_in

Result = TypeVar("Result")

_ADVISED_CODEC = CODECS["rocsparseio"]


def check_options(wanted: InfoOptions, changes: Changes) -> None:
    changes.check()
    if wanted.header and changes.given:
        raise UsageError("a change has to read the matrix, so it does not go with --header")
    if wanted.header and wanted.entries:
        raise UsageError("--entries has to read the matrix, so it does not go with --header")
    if wanted.solver and (wanted.header or wanted.entries):
        raise UsageError("--solver goes with neither --header nor --entries")
    if wanted.entries:
        excerpt.parse_ranges(wanted.entries)


def about_one(dataset: Dataset) -> Dataset:
    """With a main matrix: the first, if the file has several."""
    first = dataset.first_matrix
    if first is dataset.main:
        return dataset.alone()
    dataset.context.findings.note("objects_left", f"this describes {first.label}", hint="--object picks another")
    return replace(dataset, main=replace(first, role=Role.MATRIX, axes=BOTH_AXES)).alone()


def describe(whole: Dataset, changed: Dataset, wanted: InfoOptions, changes: Changes) -> Info:
    """`changed` is the one matrix of the `whole` that the report is about, after the changes."""
    member = changed.require_main()
    assert member.origin and whole.contents
    context = whole.context
    stored = member.origin.stored
    if wanted.header:
        return _of_header(whole, member, stored)
    hashing = None
    if member.is_as_stored and not wanted.entries and is_worth_hashing_early(stored, context):
        hashing = EarlyHash(member.origin, context)
    matrix = hashing.assemble() if hashing else member.read()
    as_read = stored.header._replace(shape=matrix.notes.shape_read, stored=matrix.notes.entries_read)
    header = as_read._replace(shape=matrix.shape, symmetry=matrix.symmetry)
    change_words = changes.without_saving().words()
    if changes.given:
        context.findings.note("changed", f"this describes the matrix after {shlex.join(change_words)}")
    found = _of_matrix(matrix, header)
    if wanted.entries:
        found |= _zoomed(matrix, excerpt.parse_ranges(wanted.entries), wanted.shade)
    else:
        found |= _analysed(matrix, header, hashing, wanted.shade, keeps_dtype=whole.contents.codec is _ADVISED_CODEC)
        if whole.is_numbered_by_spio or member.origin.codec is CODECS["table"]:  # a table is often made a list
            found["graph_fingerprint"] = graph_fingerprint(matrix)
        if whole.paths and whole.name:
            command = _command(whole.name, [*found["advice"].options, *change_words], member.origin.words)
            found["advice"] = replace(found["advice"], command=command)
    if wanted.solver:
        from spio_cli.analysis.solver.figures import solver_figures
        from spio_cli.dataset.vectors import right_hand_sides

        b = None if changes.given else right_hand_sides(whole)
        found["solver"] = solver_figures(matrix, b, factor_time=wanted.factor_time, base=header.base)
    report = replace(_of_file(whole, member, as_read), **found)
    labels = matrix.notes.labels
    del matrix
    if wanted.entries or changes.given:  # a changed matrix has the fingerprint of no object in the file
        return report
    return _with_fingerprints(report, whole, labels)


def _of_header(dataset: Dataset, member: Member, stored: StoredObject) -> Info:
    """With the labels, where the file keeps them apart from the entries."""
    findings = dataset.context.findings
    shape = stored.header.shape
    labels = _label_summaries(stored.notes(shape, findings)) if shape else {}
    return replace(_of_file(dataset, member, stored.header), **labels)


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


def _label_summaries(notes: Notes, known: Sequence[Labels | None] = ()) -> dict[str, Any]:
    return {
        key: LabelSummary(
            count=len(labels),
            first=labels[0],
            last=labels[-1],
            columns=list(labels.columns),
            fingerprint=texts_fingerprint(labels),
            column_fingerprints={name: texts_fingerprint(texts) for name, texts in labels.columns.items()},
        )
        for key, labels in zip(("row_labels", "col_labels"), notes.labels, strict=True)
        if labels and not any(labels is each for each in known)
    }


def _zoomed(matrix: Matrix, ranges: list[slice], shade: str | None) -> dict[str, Any]:
    """A shade asks for a picture of the slice."""
    part = excerpt.excerpt(matrix, ranges, is_for_picture=shade is not None)
    return {
        "slice": part,
        "left_out": ["the entries of the slice"] if part.entries is None else [],
        "_spy": shade and spy.zoomed(matrix, shade, range(*part.rows), range(*part.cols)),
    }


def _analysed(
    matrix: Matrix, header: Header, hashing: EarlyHash | None, shade: str | None, *, keeps_dtype: bool
) -> dict[str, Any]:
    def beside(job: Callable[[], Result]) -> Callable[[], Result]:
        """Bands on disk are read by one reader at a time."""
        return matrix.context.threads.meanwhile(job, work=matrix.nnz) if matrix.in_memory else job

    hashed = beside(lambda: (hashing.result() if hashing else None) or fingerprint(matrix))
    is_own_transpose = matrix.symmetry == "symmetric" and matrix.dtype.kind != "c"
    columns = cache(beside(lambda: None if is_own_transpose else survey_columns(matrix)))
    unstored_zeros = (header.nnz or 0) - matrix.nnz if header.layout == "dense" else 0
    statistics = beside(lambda: value_statistics(matrix, columns, unstored_zeros))
    diagonals = occupied_diagonals(matrix)
    block_size = natural_block_size(matrix)
    as_stored = matrix
    if matrix.dtype.kind in "bi" and not keeps_dtype:
        as_stored = exactly_in(matrix, np.dtype(np.float64)) or matrix
    sizes = costs.layout_costs(as_stored, block_size=block_size, diagonals=diagonals)
    values, diagonal = statistics()
    shape = structure(matrix, columns(), diagonal, diagonals, block_size)
    return {
        "structure": shape,
        "values": values,
        "costs": sizes,
        "advice": advice.advise(sizes, shape.row_lengths, matrix.shape),
        "left_out": [f"the cost of {cost.name}" for cost in sizes if cost.bytes is None],
        "_spy": spy.spy(matrix, shade or "density", is_finite=not (values.nans or values.infinities)),
        "fingerprint": hashed(),
        **(_sum_summaries(matrix) if any(matrix.notes.labels) else {}),
    }


def _sum_summaries(matrix: Matrix) -> dict[str, SumSummary]:
    """A cell's counts, or a user's ratings. One side may be unlabelled, and too long to add up."""
    if matrix.dtype.kind == "c" or not matrix.nnz or is_hypersparse(max(matrix.shape), matrix.nnz):
        return {}
    with np.errstate(all="ignore"):
        return {
            key: SumSummary(*(float(figure(totals)) for figure in (np.min, np.median, np.mean, np.max)))
            for key, totals in zip(("row_sums", "col_sums"), sums.of_values(matrix), strict=True)
        }


def _command(path: str, layout_words: list[str], reading_words: Sequence[str]) -> str:
    """`layout_words` start with --format and the layout."""
    stem = "matrix" if path == "-" else stem_of(name_of(path))
    names = (path, f"{stem}-{layout_words[1]}.rsio")
    return shlex.join(["spio", "convert", *map(as_argument, names), *layout_words, *reading_words])


def _of_file(dataset: Dataset, member: Member, header: Header) -> Info:
    """`header` is the described member's, with whatever reading it has added."""
    contents = dataset.contents
    assert contents
    path = dataset.name or IN_MEMORY
    stored = contents.objects[member.position]
    members = {each.position: each for each in dataset.members}
    summaries = [
        _summary(each.name, header if each is stored else each.header, members.get(position))
        for position, each in enumerate(contents.objects)
    ]
    own = summaries[member.position]
    return Info(
        file=path,
        codec=contents.codec.name,
        member_codec=stored.member_codec,
        compression=contents.source.compression,
        file_bytes=size_of(path) if is_folder(path) else contents.source.file_bytes,
        objects=summaries,
        object=member.position,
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
        extras=[ExtraSummary(extra.name, extra.kind, extra.axes) for extra in contents.extras],
    )


def _summary(name: str | None, header: Header, member: Member | None) -> ObjectSummary:
    """`member` is None for an object that --object has passed over."""
    rows, cols = header.shape or (None, None)
    summary = ObjectSummary(name=name, layout=header.layout, rows=rows, cols=cols, dtype=header.dtype.name)
    return replace(summary, role=member.role.value, axes=member.axes) if member else summary


def _metadata(comments: Sequence[str]) -> dict[str, str]:
    """The fields of a SuiteSparse header."""
    found: dict[str, str] = {}
    for comment in comments:
        if match := re.fullmatch(r"(name|title|id|date|author|ed|kind):\s*(.+)", comment.strip()):
            found.setdefault(match[1], match[2])
        elif "name" in found and (match := re.fullmatch(r"\[(.+)\]", comment.strip())):
            found.setdefault("title", match[1])
    return found


def _with_fingerprints(report: Info, dataset: Dataset, main_labels: LabelPair) -> Info:
    """An object that cannot be read gets a notice instead, since the report is about another."""
    context = dataset.context
    found: dict[int | None, dict[str, Any]] = {report.object: {"fingerprint": report.fingerprint}}

    def marks(stored: StoredObject) -> dict[str, Any]:
        matrix = assemble(stored, context.with_findings(Findings()))
        return {"fingerprint": fingerprint(matrix), **_label_summaries(matrix.notes, known=main_labels)}

    for member in dataset.members:
        if member.origin and member.position < len(report.objects) and member.position not in found:
            try:
                found[member.position] = marks(member.origin.stored)
            except (InputError, RequestError) as error:
                context.findings.note("no_fingerprint", f"{member.label} has no fingerprint: {error.message}")
    summaries = [replace(summary, **found.get(position, {})) for position, summary in enumerate(report.objects)]
    return replace(report, objects=summaries, notices=context.findings.all())
