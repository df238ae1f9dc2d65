"""`joined`: one dataset from those of several files, with the companions that keep their meaning."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from spio_cli.codecs.beside import BOTH_AXES, NO_AXES, Role
from spio_cli.codecs.features import in_scanpy_words
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings.rank_files import RankName
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, UsageError, naming, unknown_name
from spio_cli.core.names import ALIGNMENTS, JOINS
from spio_cli.dataset.changing import changed
from spio_cli.dataset.joined_labels import Table, chained_labels, shared_labels, short_names
from spio_cli.dataset.loading import Input, load, location_of
from spio_cli.dataset.model import Dataset, Member, Stale
from spio_cli.dataset.orienting import oriented
from spio_cli.dataset.roles import standing
from spio_cli.dataset.stacking import GROWING_AXES, NOUNS, OVERLAY, NamedMatrix, stacked, widened
from spio_cli.files.paths import identity, is_stream
from spio_cli.files.sources import open_source
from spio_cli.matrix import derive
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.likening import likened
from spio_cli.transforms.registry import LIKENING, Step

# A system has one of each, whatever a file calls it.
_ONE_OF_A_KIND = (Role.RHS, Role.GUESS, Role.SOLUTION)


class _Input(NamedTuple):
    path: str
    name: str
    dataset: Dataset  # all of it read

    @property
    def matrix(self) -> Matrix:
        return self.dataset.matrix()

    @property
    def companions(self) -> dict[Role | str, Member]:
        """By what marks the same object in another file."""
        found: dict[Role | str, Member] = {}
        for member in self.dataset.companions:
            found[member.role if member.role in _ONE_OF_A_KIND and member.role not in found else member.label] = member
        return found


class Joining(NamedTuple):
    along: str
    align: str | None
    duplicates: str


def joined(
    sources: Sequence[Input] | Mapping[str, Input], how: Joining, reading: ReadOptions, context: Context
) -> Dataset:
    """Where codecs know their axes, `along` speaks of those of the first such input."""
    if how.along not in JOINS:
        raise unknown_name("value of --along", how.along, JOINS)
    if how.align not in (None, *ALIGNMENTS):
        raise unknown_name("value of --align", how.align, ALIGNMENTS)
    if how.align and how.along == "diagonal":
        raise UsageError("blocks along a diagonal share no axis, so there is none to --align")
    named = _named(sources, context)
    share = context.share(len(named) + 1)
    inputs: list[_Input] = []
    axis_names = None
    readings = _with_one_base(list(named.values()), reading, context)
    for (name, source), own_reading in zip(named.items(), readings, strict=True):
        with load(source, own_reading, share, duplicates=how.duplicates) as dataset:
            axis_names = axis_names or dataset.axis_names
            inputs.append(_Input(dataset.name or f"input {name}", name, _read(dataset, axis_names)))
    if how.along in ("rows", "sum") and "input_shape" not in reading.given:
        inputs = _equally_wide(inputs, context)
    labels = [_labels_along(axis, inputs, how, context) for axis in (0, 1)]
    shared = [None if axis in GROWING_AXES[how.along] else labels[axis] for axis in (0, 1)]
    remarks = [_remark(table, inputs, axis) for axis, table in enumerate(shared) if how.align and table is not None]
    if how.align:
        inputs = [_aligned(each, shared) for each in inputs]
    way = OVERLAY if (how.along, how.duplicates) == ("sum", "last") else how.along
    matrix = stacked([NamedMatrix(each.path, each.matrix) for each in inputs], way, context)
    matrix = derive.with_labels(matrix, (labels[0], labels[1]))
    companions, stale = _joined_companions(inputs, how, matrix)
    return Dataset(
        _from_several(inputs[0].dataset.require_main(), matrix, position=0),
        context,
        companions=tuple(companions),
        extras=tuple(
            {extra.name: replace(extra, original=None) for each in inputs for extra in each.dataset.extras}.values()
        ),
        paths=tuple(dict.fromkeys(path for each in inputs for path in each.dataset.paths)),
        passed_over=tuple(name for each in inputs for name in each.dataset.passed_over),
        axis_names=axis_names,
        is_numbered_by_spio=any(each.dataset.is_numbered_by_spio for each in inputs),
        stale=(*stale, *{old.member.label: old for each in inputs for old in each.dataset.stale}.values()),
        remarks=tuple(remarks),
    )


def _with_one_base(sources: Sequence[Input], reading: ReadOptions, context: Context) -> list[ReadOptions]:
    """Where one piece of a libsvm data set has an index 0, those without one count from 0 too."""
    bases = {}
    for place, path in enumerate(map(location_of, sources)):
        if "input_base" in reading.given or not isinstance(path, str) or is_stream(path):
            continue
        codec = recognise_path(path, context.aside())
        if codec and "input_base" in codec.unrecorded and codec.code.shown_base:
            with naming(path), open_source(path, context.aside()) as source:
                bases[place] = codec.code.shown_base(source)
    are_open = [bases.get(place, 1) is None and 0 in bases.values() for place in range(len(sources))]
    return [reading.replace(input_base=0) if is_open else reading for is_open in are_open]


def _named(sources: Sequence[Input] | Mapping[str, Input], context: Context) -> dict[str, Input]:
    """Matrices in memory are known by their places, unless the caller names them."""
    if isinstance(sources, Mapping):
        return {str(name): source for name, source in sources.items()}
    if not all(isinstance(source, str | os.PathLike) for source in sources):
        return {str(place): source for place, source in enumerate(sources)}
    paths = _without_further_ranks(list(map(os.fspath, sources)), context)
    return dict(zip(short_names(paths), paths, strict=True))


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


def _read(dataset: Dataset, axis_names: tuple[str, str] | None) -> Dataset:
    """All of it is read, so that a thousand inputs need not be open at once."""
    main = dataset.require_main()
    if dataset.axis_names and dataset.axis_names[0] == "genes":  # it is stored a cell at a time, and mostly stays so
        dataset = replace(dataset, main=main.holding(derive.turned(main.transposed().read())))
    dataset = oriented(dataset, axis_names).with_members(standing)
    if dataset.axis_names and dataset.axis_names[1] == "genes":  # so that a column has one name in all inputs
        main = dataset.require_main()
        dataset = replace(dataset, main=main.then(_with_scanpy_words, main.shape))
    return _held(dataset)


def _with_scanpy_words(matrix: Matrix) -> Matrix:
    cells, genes = matrix.notes.labels
    return derive.with_labels(matrix, (cells, genes and in_scanpy_words(genes)))


def _held(dataset: Dataset) -> Dataset:
    return dataset.with_members(lambda member: member.holding(member.read()))


def _labels_along(axis: int, inputs: list[_Input], how: Joining, context: Context) -> Labels | None:
    return _joined_labels(
        [(each, each.matrix) for each in inputs], axis, axis in GROWING_AXES[how.along], how.align, context
    )


def _joined_labels(
    pieces: list[tuple[_Input, Matrix]], axis: int, grows: bool, align: str | None, context: Context
) -> Labels | None:
    noun = NOUNS[axis]
    tables = [Table(each.path, each.name, labels) for each, matrix in pieces if (labels := matrix.notes.labels[axis])]
    bare = next((each.path for each, matrix in pieces if matrix.shape[axis] and not matrix.notes.labels[axis]), None)
    if bare and align and not grows:
        hint = "--input-dialect named takes the numbers in a list of edges for ids"
        raise RequestError(f"its {noun}s have no labels to --align by", file=bare, hint=hint)
    if not tables:
        return None
    if grows and bare:
        context.findings.note("labels_left", f"the {noun} labels are left out, because {bare} has none")
        return None
    if grows:
        return chained_labels(tables, noun, context.findings)
    return shared_labels(tables, align, noun, context.findings)


def _remark(labels: Labels, inputs: list[_Input], axis: int) -> str:
    names = inputs[0].dataset.axis_names
    fewest = min(each.matrix.shape[axis] for each in inputs)
    most = max(each.matrix.shape[axis] for each in inputs)
    each = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return f"{len(labels):,} {names[axis] if names else f'{NOUNS[axis]}s'} aligned from {each} an input"


def _aligned(given: _Input, labels: list[Labels | None]) -> _Input:
    step = Step(LIKENING, {"rows_like": labels[0], "cols_like": labels[1]}, flag="--align", words=[])
    with naming(given.path):
        return given._replace(dataset=_held(changed(given.dataset, [step])))


def _from_several(first: Member, matrix: Matrix, position: int) -> Member:
    """It is stored as the first was, as far as the output allows, but no one file holds its rows."""
    origin = first.origin and first.origin._replace(codec=None, path=None)
    return replace(first.holding(matrix), origin=origin, position=position)


def _equally_wide(inputs: list[_Input], context: Context) -> list[_Input]:
    """A libsvm file is only as wide as its largest index, so pieces of one data set can differ."""
    width = max(each.matrix.shape[1] for each in inputs)

    def fitted(given: _Input) -> _Input:
        main = given.dataset.require_main()
        codec = main.origin and main.origin.codec
        if (
            not (codec and "input_shape" in codec.unrecorded)
            or given.matrix.notes.col_labels
            or given.matrix.shape[1] == width
        ):
            return given
        message = f"{codec.name} does not record the width, so each such input is taken to have {width:,} columns"
        context.findings.note("assumed", message)
        return given._replace(dataset=replace(given.dataset, main=main.holding(widened(given.matrix, width))))

    return list(map(fitted, inputs))


def _joined_companions(inputs: list[_Input], how: Joining, main: Matrix) -> tuple[list[Member], list[Stale]]:
    companions = []
    stale = []
    keys = dict.fromkeys(key for each in inputs for key in each.companions)
    for position, key in enumerate(keys, 1):
        first = next(each.companions[key] for each in inputs if key in each.companions)
        if cause := next(filter(None, (_obstacle(each, key, how.along) for each in inputs)), None):
            stale.append(Stale(replace(first, position=position), cause))
            continue
        try:
            matrix = _joined_companion([(each, each.companions[key].read()) for each in inputs], first, how, main)
            companions.append(_from_several(first, matrix, position))
        except RequestError as error:
            stale.append(Stale(replace(first, position=position), error.message))
    return companions, stale


def _joined_companion(pieces: list[tuple[_Input, Matrix]], first: Member, how: Joining, main: Matrix) -> Matrix:
    """A side that runs along none of the main matrix's, such as the genes of a raw matrix, has ids of its own."""
    context = main.context
    own_axis, other_axis = first.axes
    is_pairwise = own_axis is not None and own_axis == other_axis
    way = how.along if how.along == "sum" or first.axes == BOTH_AXES else "diagonal" if is_pairwise else "rows"
    labels = [main.notes.labels[axis == "cols"] if axis else None for axis in first.axes]
    if other_axis is None and pieces[0][1].notes.col_labels:
        labels[1] = _joined_labels(pieces, 1, False, how.align, context)
        pieces = [(each, likened(matrix, None, labels[1]).matrix) for each, matrix in pieces]
    matrix = stacked([NamedMatrix(each.path, matrix) for each, matrix in pieces], way, context)
    rows, cols = (
        table if table and len(table) == side else None for table, side in zip(labels, matrix.shape, strict=True)
    )
    return derive.with_labels(matrix, (rows, cols))


def _obstacle(given: _Input, key: Role | str, along: str) -> str | None:
    """Why this input's companion cannot be joined with those of the others."""
    member = given.companions.get(key)
    if member is None:
        return f"{given.path} has none"
    assert member.shape
    if member.axes == BOTH_AXES and member.shape == given.matrix.shape:
        return None
    if member.role is Role.ANNOTATION and member.axes != NO_AXES:
        grows = int(member.axes[0] == "cols") in GROWING_AXES[along]
        return None if grows else f"it has no meaning after --along {along}"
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
