"""From a path to the report of `info`."""

import os
import re
import shlex
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spio_cli.analysis import advice, costs, excerpt, spy
from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.report import Info, ObjectSummary
from spio_cli.analysis.structure import structure
from spio_cli.analysis.value_statistics import value_statistics
from spio_cli.assembly.assemble import assemble
from spio_cli.assembly.changes import is_exact_in
from spio_cli.assembly.matrix import Matrix
from spio_cli.codecs.names import stem_of
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.opening import Opened, open_input
from spio_cli.codecs.registry import CODECS
from spio_cli.core.budget import Budget
from spio_cli.core.errors import UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options import ReadOptions, as_arguments
from spio_cli.layouts.dia import occupied_diagonals
from spio_cli.native import threads

_ADVISED_CODEC = CODECS["rocsparseio"]


class InfoOptions(NamedTuple):
    header: bool = False
    entries: str | None = None


def describe(path: str, options: ReadOptions, wanted: InfoOptions, budget: Budget) -> Info:
    if wanted.header and wanted.entries:
        raise UsageError("--entries has to read the matrix, so it does not go with --header")
    ranges, findings = wanted.entries and excerpt.parse_ranges(wanted.entries), Findings()
    with open_input(path, options, findings, budget) as opened:
        item = opened.pick(options.object) if options.object is not None else opened.obvious()
        if item is None:
            item = next((item for item in opened.items if not item.header.is_vector), opened.items[0])
            options = options._replace(object=opened.position(item))
            findings.note("objects_left", f"this describes {opened.label(item)}", hint="--object picks another")
        found: dict[str, Any] = {}
        if not wanted.header:
            matrix = assemble(item, findings, budget)
            found = {"dtype": matrix.dtype.name} | ({} if item.header.layout == "dense" else {"nnz": matrix.nnz})
            if ranges:
                found["slice"] = excerpt.excerpt(matrix, ranges)
            else:
                found |= _analysed(matrix, item.header, opened.codec is _ADVISED_CODEC)
                found["advice"] = replace(found["advice"], command=_command(path, options, found["advice"].options))
        return replace(_of_file(path, opened, item, findings), **found)


def _analysed(matrix: Matrix, header: Header, keeps_dtype: bool) -> dict[str, Any]:
    # Hashing is serial, so it runs beside the rest; but bands on disk are read by one reader at a time.
    hashing = partial(fingerprint, matrix)
    hashed = threads.meanwhile(hashing) if matrix.in_memory and matrix.nnz > threads.GRAIN else hashing
    transpose = None if matrix.symmetry == "symmetric" and matrix.dtype.kind != "c" else matrix.transposed()
    unstored_zeros = (header.nnz or 0) - matrix.nnz if header.layout == "dense" else 0
    values, diagonal = value_statistics(matrix, transpose, unstored_zeros)
    shape = structure(matrix, transpose, diagonal, occupied_diagonals(matrix))
    del transpose
    double = np.dtype(np.float64)
    becomes_double = matrix.dtype.kind in "bi" and not keeps_dtype and is_exact_in(matrix, double)
    sizes = costs.layout_costs(matrix, double if becomes_double else None, shape.block_size)
    return {
        "structure": shape,
        "values": values,
        "costs": sizes,
        "advice": advice.advise(sizes, shape.row_lengths, matrix.shape),
        "left_out": [f"the cost of {cost.name}" for cost in sizes if cost.bytes is None],
        "_spy": spy.spy(matrix),
        "fingerprint": hashed(),
    }


def _command(path: str, reading: ReadOptions, options: list[str]) -> str:
    stem = "matrix" if path == "-" else stem_of(os.path.basename(os.path.normpath(path)))
    names = (path, f"{stem}-{options[1]}.rsio")
    source, target = (f"./{name}" if name.startswith("-") and name != "-" else name for name in names)
    return shlex.join(["spio", "convert", source, target, *options, *as_arguments(reading)])


def _of_file(path: str, opened: Opened, item: StoredObject, findings: Findings) -> Info:
    def listed(header: Header) -> ObjectSummary:
        rows, cols = header.shape or (None, None)
        return ObjectSummary(
            header.name, header.layout, rows, cols, None if header.dtype is None else header.dtype.name
        )

    header, own = item.header, listed(item.header)
    return Info(
        file=path,
        codec=opened.codec.name,
        member_codec=header.codec,
        compression=opened.source.compression,
        file_bytes=_folder_bytes(path) if os.path.isdir(path) else opened.source.file_bytes,
        objects=[listed(other.header) for other in opened.items],
        object=opened.position(item),
        layout=header.layout,
        parameters=header.parameters,
        rows=own.rows,
        cols=own.cols,
        nnz=header.nnz,
        stored=header.stored,
        dtype=own.dtype,
        index_type=header.index_type,
        pointer_type=header.pointer_type,
        base=header.base,
        symmetry=header.symmetry,
        comments=header.comments,
        metadata=_metadata(header.comments),
        notices=findings.all(),
    )


def _folder_bytes(path: str) -> int:
    return sum(entry.stat().st_size for entry in os.scandir(path) if entry.is_file())


def _metadata(comments: list[str]) -> dict[str, str]:
    """The fields of a SuiteSparse header."""
    found: dict[str, str] = {}
    for comment in comments:
        if match := re.fullmatch(r"(name|title|id|date|author|ed|kind):\s*(.+)", comment.strip()):
            found.setdefault(match[1], match[2])
        elif "name" in found and (match := re.fullmatch(r"\[(.+)\]", comment.strip())):
            found.setdefault("title", match[1])
    return found
