"""`joined`: one dataset from those of several files, with the companions that keep their meaning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spio_cli.codecs.beside import BOTH_AXES, NO_AXES, Role
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings.rank_files import RankName
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, naming, unknown_name
from spio_cli.core.names import JOINS
from spio_cli.dataset.loading import load
from spio_cli.dataset.model import Dataset, Member, Stale
from spio_cli.dataset.orienting import oriented
from spio_cli.dataset.roles import standing
from spio_cli.dataset.stacking import NamedMatrix, stacked, widened
from spio_cli.files.paths import identity, is_stream
from spio_cli.files.sources import open_source
from spio_cli.matrix.matrix import Matrix

# A system has one of each, whatever a file calls it.
_ONE_OF_A_KIND = (Role.RHS, Role.GUESS, Role.SOLUTION)


class _Input(NamedTuple):
    path: str
    dataset: Dataset
    main: Member
    matrix: Matrix
    companions: dict[Role | str, Member]  # by what marks the same object in another file


def joined(paths: Sequence[str], along: str, reading: ReadOptions, context: Context, *, duplicates: str) -> Dataset:
    """Where codecs know their axes, `along` speaks of those of the first such input."""
    if along not in JOINS:
        raise unknown_name("value of --along", along, JOINS)
    paths = _without_further_ranks(paths, context)
    share = context.share(len(paths) + 1)
    inputs: list[_Input] = []
    axis_names = None
    for path, own_reading in zip(paths, _with_one_base(paths, reading, context), strict=True):
        with load(path, own_reading, share, duplicates=duplicates) as dataset:
            axis_names = axis_names or dataset.axis_names
            inputs.append(_read(path, oriented(dataset, axis_names)))
    pieces = [NamedMatrix(each.path, each.matrix) for each in inputs]
    if along in ("rows", "sum") and "input_shape" not in reading.given:
        pieces = _equally_wide(pieces, inputs, context)
    companions, stale = _joined_companions(inputs, along, context)
    return Dataset(
        _from_several(inputs[0].main, stacked(pieces, along, context), position=0),
        context,
        companions=tuple(companions),
        extras=tuple(replace(extra, original=None) for each in inputs for extra in each.dataset.extras),
        paths=tuple(dict.fromkeys([*paths, *context.ledger.paths_read])),
        passed_over=tuple(name for each in inputs for name in each.dataset.passed_over),
        axis_names=axis_names,
        is_numbered_by_spio=any(each.dataset.is_numbered_by_spio for each in inputs),
        stale=tuple(stale),
    )


def _with_one_base(paths: Sequence[str], reading: ReadOptions, context: Context) -> list[ReadOptions]:
    """Where one piece of a libsvm data set has an index 0, those without one count from 0 too."""
    bases = {}
    for path in (
        () if "input_base" in reading.given else (each for each in paths if each != "-" and not is_stream(each))
    ):
        codec = recognise_path(path, context.aside())
        if codec and "input_base" in codec.unrecorded and codec.code.shown_base:
            with naming(path), open_source(path, context.aside()) as source:
                bases[path] = codec.code.shown_base(source)
    is_open = [path in bases and bases[path] is None and 0 in bases.values() for path in paths]
    return [reading.replace(input_base=0) if each else reading for each in is_open]


def _without_further_ranks(paths: Sequence[str], context: Context) -> list[str]:
    """Any of hypre's files stands for those of all ranks, so `A.0000*` would give the matrix several times over."""
    kept = []
    named_as: dict[object, int] = {}
    for path in paths:
        name = RankName.of(path)
        is_further = name is not None and named_as.setdefault(identity(name.path(0)), name.rank) != name.rank
        if is_further and recognise_path(path, context.aside()) is CODECS["hypre"]:
            context.findings.note("parts_read", "the files of one hypre matrix count as one input")
        else:
            kept.append(path)
    return kept


def _read(path: str, dataset: Dataset) -> _Input:
    """All of it is read, so that a thousand inputs need not be open at once."""
    main = dataset.require_main()
    matrix = main.read()
    companions: dict[Role | str, Member] = {}
    for member in map(standing, dataset.companions):
        key = member.role if member.role in _ONE_OF_A_KIND and member.role not in companions else member.label
        companions[key] = member.holding(member.read())
    return _Input(path, dataset, main, matrix, companions)


def _from_several(first: Member, matrix: Matrix, position: int) -> Member:
    """It is stored as the first was, as far as the output allows, but no one file holds its rows."""
    origin = first.origin and first.origin._replace(codec=None, path=None)
    return replace(first.holding(matrix), origin=origin, position=position)


def _equally_wide(pieces: list[NamedMatrix], inputs: list[_Input], context: Context) -> list[NamedMatrix]:
    """A libsvm file is only as wide as its largest index, so pieces of one data set can differ."""
    width = max(piece.matrix.shape[1] for piece in pieces)
    fitted = []
    for piece, each in zip(pieces, inputs, strict=True):
        codec = each.main.origin and each.main.origin.codec
        if (
            codec
            and "input_shape" in codec.unrecorded
            and not piece.matrix.notes.col_labels
            and piece.matrix.shape[1] < width
        ):
            message = f"{codec.name} does not record the width, so each such input is taken to have {width:,} columns"
            context.findings.note("assumed", message)
            piece = widened(piece, width)
        fitted.append(piece)
    return fitted


def _joined_companions(inputs: list[_Input], along: str, context: Context) -> tuple[list[Member], list[Stale]]:
    companions = []
    stale = []
    keys = dict.fromkeys(key for each in inputs for key in each.companions)
    for position, key in enumerate(keys, 1):
        first = next(each.companions[key] for each in inputs if key in each.companions)
        if cause := next(filter(None, (_obstacle(each, key, along) for each in inputs)), None):
            stale.append(Stale(replace(first, position=position), cause))
            continue
        pieces = [NamedMatrix(each.path, each.companions[key].read()) for each in inputs]
        own_way = along if along == "sum" or first.axes == BOTH_AXES else "rows"
        try:
            companions.append(_from_several(first, stacked(pieces, own_way, context), position))
        except RequestError as error:
            stale.append(Stale(replace(first, position=position), error.message))
    return companions, stale


def _obstacle(given: _Input, key: Role | str, along: str) -> str | None:
    """Why this input's companion cannot be joined with those of the others."""
    member = given.companions.get(key)
    if member is None:
        return f"{given.path} has none"
    assert member.shape
    if member.axes == BOTH_AXES and member.shape == given.matrix.shape:
        return None
    rows, cols = given.matrix.shape
    length = member.shape[0]
    # --parts cuts a solution as it cuts the rows.
    is_cut_with_rows = along == "rows" and length == rows != cols and member.role is not Role.MATRIX
    goes_with_rows = member.role in (Role.RHS, Role.ANNOTATION) or is_cut_with_rows
    is_unrelated = member.role is Role.MATRIX or (member.axes == NO_AXES and not is_cut_with_rows)
    if is_unrelated or length != (rows if goes_with_rows else cols):
        return f"it is no vector of the matrix in {given.path}"
    keeps_meaning = {"rows": goes_with_rows, "cols": False, "diagonal": True, "sum": member.role is Role.RHS}
    return None if keeps_meaning[along] else f"it has no meaning after --along {along}"
