"""`spio join`: one matrix, with the vectors of its system, from those of several files."""

import time
from typing import NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.conversion.choosing import choose
from spio_cli.conversion.report import Conversion
from spio_cli.conversion.request import Request
from spio_cli.conversion.run import convert_matrix
from spio_cli.conversion.stacking import Piece, joined
from spio_cli.conversion.systems import RHS, role_of
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, unknown_name
from spio_cli.core.names import JOINS
from spio_cli.core.rules import Rule
from spio_cli.matrix.matrix import Matrix


class _Vector(NamedTuple):
    piece: Piece
    header: Header
    label: str
    role: str | None


class _Input(NamedTuple):
    piece: Piece
    header: Header
    vectors: dict[str, _Vector]  # by what marks the same vector in another file


def join_files(paths: list[str], along: str, reading: ReadOptions, request: Request, context: Context) -> Conversion:
    started = time.perf_counter()
    if along not in JOINS:
        raise unknown_name("value of --along", along, JOINS)
    request.changes.refuse_overwriting(*paths)
    share = context.share(len(paths) + 1)
    inputs = [_read(path, reading, request, share) for path in paths]
    header = inputs[0].header
    matrix = joined([each.piece for each in inputs], along, context)
    vectors = _joined_vectors(inputs, along, context)
    return convert_matrix(matrix, header, request, vectors=vectors, started=started)


def _read(path: str, reading: ReadOptions, request: Request, context: Context) -> _Input:
    with open_input(path, reading, context) as contents:
        stored = contents.pick(reading.object)
        matrix = assemble(stored, context, request.changes.duplicates)
        others: list[StoredObject] = choose(contents, reading.object, request.codec, context.findings).companions
        vectors: dict[str, _Vector] = {}
        for other in others:
            piece = Piece(path, assemble(other, context))
            label = contents.label(other)
            role = role_of(piece.matrix, matrix.shape)
            key = role if role and role not in vectors else label
            vectors[key] = _Vector(piece, other.header, label, role)
    return _Input(Piece(path, matrix), stored.header, vectors)


def _joined_vectors(inputs: list[_Input], along: str, context: Context) -> list[tuple[Matrix, Header]]:
    vectors = []
    for key in dict.fromkeys(key for each in inputs for key in each.vectors):
        first = next(each.vectors[key] for each in inputs if key in each.vectors)
        try:
            vectors.append((_joined_vector(key, inputs, along, context), first.header))
        except RequestError as error:
            context.findings.warn(Rule.OBJECT_LEFT, f"{first.label} is left out: {error.message}")
    return vectors


def _joined_vector(key: str, inputs: list[_Input], along: str, context: Context) -> Matrix:
    for each in inputs:
        vector = each.vectors.get(key)
        if vector is None:
            raise RequestError(f"{each.piece.path} has none")
        if along == "cols" or (along != "diagonal" and vector.role != RHS):
            raise RequestError(f"it has no meaning after --along {along}")
        is_vector = vector.role or vector.header.layout == "dense"
        if not is_vector or vector.piece.matrix.shape[0] != each.piece.matrix.shape[0 if vector.role == RHS else 1]:
            raise RequestError(f"it is no vector of the matrix in {each.piece.path}")
    return joined([each.vectors[key].piece for each in inputs], "sum" if along == "sum" else "rows", context)
