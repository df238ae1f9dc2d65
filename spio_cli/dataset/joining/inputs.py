"""Read the inputs of a join, alike as far as one shows what another leaves open."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from spio_cli.codecs.beside import Extra, Movable, Role
from spio_cli.codecs.features import in_scanpy_words
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings.rank_files import RankName
from spio_cli.core.context import Context
from spio_cli.core.errors import naming
from spio_cli.dataset.joining.names import short_names
from spio_cli.dataset.joining.stacking import GROWING_AXES, widened
from spio_cli.dataset.loading import Input, load, location_of
from spio_cli.dataset.model import Dataset, Member
from spio_cli.dataset.orienting import oriented
from spio_cli.dataset.roles import standing
from spio_cli.files.paths import identity, is_stream
from spio_cli.files.sources import open_source
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix

# A system has one of each, whatever a file calls it.
_ONE_OF_A_KIND = (Role.RHS, Role.GUESS, Role.SOLUTION)


class Given(NamedTuple):
    """One input."""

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
    duplicates: str | None

    def grows(self, axis: int) -> bool:
        return axis in GROWING_AXES[self.along]


def read_inputs(
    sources: Sequence[Input] | Mapping[str, Input], how: Joining, reading: ReadOptions, context: Context
) -> list[Given]:
    named = _named(sources, context)
    share = context.share(len(named) + 1)
    readings = _with_one_base(list(named.values()), reading, context)
    inputs = []
    axis_names = None
    for (name, source), own_reading in zip(named.items(), readings, strict=True):
        with load(source, own_reading, share, duplicates=how.duplicates) as dataset:
            axis_names = axis_names or dataset.axis_names
            inputs.append(Given(dataset.name or f"input {name}", name, _read(dataset, axis_names)))
        context.findings.attribute_to(inputs[-1].path)
    shares_columns = not how.grows(1)
    return _equally_wide(inputs, context) if shares_columns and "input_shape" not in reading.given else inputs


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
    return held(replace(dataset, extras=tuple(map(_with_table_held, dataset.extras))))


def _with_table_held(extra: Extra) -> Extra:
    """Nothing else can be copied once the file is closed."""
    return replace(extra, original=extra.original.held() if isinstance(extra.original, Movable) else None, value=None)


def _with_scanpy_words(matrix: Matrix) -> Matrix:
    cells, genes = matrix.notes.labels
    return derive.with_labels(matrix, (cells, genes and in_scanpy_words(genes)))


def held(dataset: Dataset) -> Dataset:
    return dataset.with_members(lambda member: member.holding(member.read()))


def _equally_wide(inputs: list[Given], context: Context) -> list[Given]:
    """A libsvm file is only as wide as its largest index, so pieces of one data set can differ."""
    width = max(each.matrix.shape[1] for each in inputs)

    def fitted(given: Given) -> Given:
        main = given.dataset.require_main()
        codec = main.origin and main.origin.codec
        is_settled = given.matrix.notes.col_labels or given.matrix.shape[1] == width
        if is_settled or not (codec and "input_shape" in codec.unrecorded):
            return given
        message = f"{codec.name} does not record the width, so each such input is taken to have {width:,} columns"
        context.findings.note("assumed", message)
        return given._replace(dataset=replace(given.dataset, main=main.holding(widened(given.matrix, width))))

    return list(map(fitted, inputs))
