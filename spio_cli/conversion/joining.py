"""`spio join`: one matrix, with the objects that belong to it, from those of several files."""

import os
import time
from typing import NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import Header
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings.rank_files import RankName
from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion import orienting
from spio_cli.conversion.choosing import choose
from spio_cli.conversion.companions import as_column
from spio_cli.conversion.report import Conversion
from spio_cli.conversion.request import Request
from spio_cli.conversion.roles import Role, role_of
from spio_cli.conversion.run import convert_matrix
from spio_cli.conversion.stacking import Piece, joined, widened
from spio_cli.conversion.unused_options import report_unused_seed
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, unknown_name
from spio_cli.core.findings import Findings
from spio_cli.core.names import JOINS
from spio_cli.core.rules import Rule
from spio_cli.matrix.matrix import Matrix

# A system has one of each, whatever a file calls it.
_ONE_OF_A_KIND = (Role.RHS, Role.GUESS, Role.SOLUTION)


class _Companion(NamedTuple):
    piece: Piece
    header: Header
    label: str
    role: Role


class _Input(NamedTuple):
    piece: Piece
    header: Header
    codec: CodecSpec
    companions: dict[Role | str, _Companion]  # by what marks the same object in another file


def join_files(paths: list[str], along: str, reading: ReadOptions, request: Request, context: Context) -> Conversion:
    """Where codecs know their axes, `along` and the changes speak of those of the first such input."""
    started = time.perf_counter()
    if along not in JOINS:
        raise unknown_name("value of --along", along, JOINS)
    request.changes.refuse_overwriting(*paths)
    report_unused_seed(request.changes, context.findings)
    paths = _without_further_ranks(paths, context)
    share = context.share(len(paths) + 1)
    inputs = [_read(path, reading, request, share) for path in paths]
    leading = next((each.codec for each in inputs if each.codec.axes), inputs[0].codec)
    pieces = [_with_axes_of(leading, each) for each in inputs]
    if along in ("rows", "sum") and "input_shape" not in reading.given:
        pieces = _equally_wide(pieces, [each.codec for each in inputs], context)
    matrix = joined(pieces, along, context)
    if leading.swaps_with(request.codec):
        request = orienting.swapping_last(request, leading, context.findings)
    companions = _joined_companions(inputs, along, context)
    return convert_matrix(matrix, inputs[0].header, request, companions=companions, started=started)


def _without_further_ranks(paths: list[str], context: Context) -> list[str]:
    """Any of hypre's files stands for those of all ranks, so `A.0000*` would give the matrix several times over."""
    kept = []
    named_as: dict[RankName, int] = {}
    for path in paths:
        name = RankName.of(os.path.abspath(path))
        is_further = name is not None and named_as.setdefault(name._replace(rank=0), name.rank) != name.rank
        if is_further and recognise_path(path, context.with_findings(Findings())) is CODECS["hypre"]:
            context.findings.note("parts_read", "the files of one hypre matrix count as one input")
        else:
            kept.append(path)
    return kept


def _equally_wide(pieces: list[Piece], codecs: list[CodecSpec], context: Context) -> list[Piece]:
    """A libsvm file is only as wide as its largest index, so pieces of one data set can differ."""
    width = max(piece.matrix.shape[1] for piece in pieces)
    fitted = []
    for piece, codec in zip(pieces, codecs, strict=True):
        is_open = "input_shape" in codec.unrecorded and piece.matrix.notes.col_labels is None
        if is_open and piece.matrix.shape[1] < width:
            message = f"{codec.name} does not record the width, so each such input is taken to have {width:,} columns"
            context.findings.note("assumed", message)
            piece = widened(piece, width)
        fitted.append(piece)
    return fitted


def _read(path: str, reading: ReadOptions, request: Request, context: Context) -> _Input:
    with open_input(path, reading, context) as contents:
        stored = contents.pick(reading.object)
        matrix = assemble(stored, context, request.changes.duplicates)
        companions: dict[Role | str, _Companion] = {}
        for other in choose(contents, reading.object, request.codec, context.findings).companions:
            standing, header = as_column(assemble(other, context), other.header, matrix.shape)
            label = contents.label(other)
            role = role_of(standing, matrix.shape, is_dense=header.layout == "dense")
            key = role if role in _ONE_OF_A_KIND and role not in companions else label
            companions[key] = _Companion(Piece(path, standing), header, label, role)
    return _Input(Piece(path, matrix), stored.header, contents.codec_of(stored), companions)


def _with_axes_of(leading: CodecSpec, given: _Input) -> Piece:
    path, matrix = given.piece
    if not given.codec.swaps_with(leading):
        return given.piece
    matrix.context.findings.note("axes_swapped", f"{path}: {given.codec.swap_notice(leading)}")
    return Piece(path, orienting.swapped_matrix(matrix, leading))


def _joined_companions(inputs: list[_Input], along: str, context: Context) -> list[tuple[Matrix, Header]]:
    companions = []
    for key in dict.fromkeys(key for each in inputs for key in each.companions):
        first = next(each.companions[key] for each in inputs if key in each.companions)
        try:
            pieces = [_fitting_piece(each, key, along) for each in inputs]
            own_way = along if along == "sum" or first.role is Role.LAYER else "rows"
            companions.append((joined(pieces, own_way, context), first.header))
        except RequestError as error:
            context.findings.warn(Rule.OBJECT_LEFT, f"{first.label} is left out: {error.message}")
    return companions


def _fitting_piece(given: _Input, key: Role | str, along: str) -> Piece:
    path, matrix = given.piece
    companion = given.companions.get(key)
    if companion is None:
        raise RequestError(f"{path} has none")
    role = companion.role
    if role is Role.LAYER and companion.piece.matrix.shape == matrix.shape:
        return companion.piece
    rows, cols = matrix.shape
    length = companion.piece.matrix.shape[0]
    # --parts cuts a solution as it cuts the rows.
    is_cut_with_rows = along == "rows" and length == rows != cols
    goes_with_rows = role in (Role.RHS, Role.ROW_FACTS) or is_cut_with_rows
    if role in (Role.UNRELATED, Role.LAYER) or length != (rows if goes_with_rows else cols):
        raise RequestError(f"it is no vector of the matrix in {path}")
    keeps_meaning = {"rows": goes_with_rows, "cols": False, "diagonal": True, "sum": role is Role.RHS}
    if not keeps_meaning[along]:
        raise RequestError(f"it has no meaning after --along {along}")
    return companion.piece
