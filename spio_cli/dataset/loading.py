"""`load`: from a path, an open file or a matrix in memory to a dataset."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from spio_cli.assembly.assemble import assemble, stored_entry_bytes
from spio_cli.codecs.beside import BOTH_AXES, NO_AXES, RAW, Role
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject, no_labels
from spio_cli.codecs.opening import open_input, report_unused
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.siblings.label_files import labels_beside
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError, naming
from spio_cli.core.names import IN_MEMORY, RHS_NAME
from spio_cli.dataset import roles
from spio_cli.dataset.model import Dataset, Member, Origin
from spio_cli.files.paths import Location, OpenFile, exists, is_stream
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.sorting.collector import Watcher

Input: TypeAlias = Any
"""A path or a binary file object; or a layout, a SciPy sparse matrix or a NumPy array."""

_NO_POSITION = -1  # of a placeholder


@contextmanager
def load(
    source: Input,
    reading: ReadOptions,
    context: Context,
    *,
    duplicates: str | None = None,
    rhs: Input = None,
    rereadable: bool = False,
    headers_only: bool = False,
) -> Iterator[Dataset]:
    """The input stays open inside, where an error that names no file gets its name.

    A pipe can be read once, unless `rereadable`. `headers_only` says that no member will be read.
    """
    location = location_of(source)
    with naming(name_of(source)), ExitStack() as stack:
        if location is None:
            from spio_cli.dataset.in_memory import contents_of

            contents = contents_of(source, context)
            report_unused(reading, contents, context.findings)
        else:
            opening = open_input(location, reading, context, rereadable=rereadable, headers_only=headers_only)
            contents = stack.enter_context(opening)
        if duplicates:
            contents = contents._replace(objects=[stored.with_all_repeats() for stored in contents.objects])
        dataset = _dataset_of(contents, location, reading, duplicates)
        if dataset.main and getattr(source, "symmetry", "general") != "general":
            dataset = _with_claimed_symmetry(dataset, dataset.main, source.symmetry)
        if rhs is not None:
            dataset = _with_rhs(dataset, stack.enter_context(operand(rhs, dataset)), name_of(rhs))
        yield dataset


@contextmanager
def operand(source: Input, beside: Dataset) -> Iterator[Member]:
    """A vector that the user names: an object of the dataset's file, or else an input of its own."""
    contents = beside.contents
    assert contents
    if isinstance(source, str) and _means_an_object(source, contents):
        position = contents.objects.index(contents.pick(source))
        yield _member(contents, position, None, ReadOptions(), None)
        return
    with ExitStack() as stack:
        with ExitStack() as opening:
            other = opening.enter_context(load(source, ReadOptions(), beside.context))
            member = other.require_main()
            # It stays open, but later errors are not about it and must not get its name.
            stack.callback(opening.pop_all().close)
        yield replace(member, position=len(contents.objects))


def _means_an_object(word: str, contents: Contents) -> bool:
    """An object's own name comes first, and then a file's. A word that is neither is refused with the objects."""
    if any(stored.name == word for stored in contents.objects):
        return True
    if word == "-" or exists(word):
        return False
    if contents.has(word) or word.isdigit():
        return True
    if len(contents.objects) > 1:
        raise InputError(f"no file and no object is called {word!r}; the objects are {contents.listing()}")
    return False


def location_of(source: Input) -> Location | None:
    """None for a matrix in memory."""
    if isinstance(source, str | bytes | os.PathLike):
        return os.fsdecode(source)
    return OpenFile.checked(source, "read") if hasattr(source, "read") else None


def name_of(source: Input) -> str:
    location = location_of(source)
    return IN_MEMORY if location is None else str(location)


def _dataset_of(contents: Contents, location: Location | None, reading: ReadOptions, duplicates: str | None) -> Dataset:
    context = contents.source.context
    if not (contents.objects or contents.placeholder):  # it is damaged, and `verify` carries on
        return Dataset(None, context, contents=contents)
    path = location if isinstance(location, str) and not is_stream(location) else None
    is_narrowed = reading.object is not None
    picked = contents.pick(reading.object) if is_narrowed else contents.main_matrix()
    position = contents.objects.index(picked) if picked else None
    codec = contents.codec_of(picked or contents.placeholder or contents.objects[0])
    beside = labels_beside(path) if path and picked and picked is contents.main_matrix() else {}
    has_named_nodes = codec.labels == "nodes" and picked is not None and picked.labels is not no_labels
    if beside or reading.given.keys() & {"input_symmetry", "row_labels", "col_labels"}:
        from spio_cli.dataset.amending import amended

        contents = amended(contents, reading, beside)
    main = None if position is None else _member(contents, position, path, reading, duplicates)
    if main is None and contents.placeholder:
        main = _member(contents, _NO_POSITION, None, reading, duplicates)
    others = [] if is_narrowed else [each for each in range(len(contents.objects)) if each != position]
    companions = [_member(contents, each, path, reading.replace(object=each), duplicates) for each in others]
    companions = (
        [roles.settled(each, main.shape) for each in companions] if main else roles.settled_without_main(companions)
    )
    return Dataset(
        main,
        context,
        companions=tuple(companions),
        extras=() if is_narrowed else tuple(contents.extras),
        contents=contents,
        name=None if location is None else str(location),
        paths=_paths_of(location, beside.values(), context),
        passed_over=tuple(_names_beside(contents, position)) if is_narrowed else (),
        axis_names=_axis_names(picked, codec),
        is_numbered_by_spio=has_named_nodes or bool(beside),
    )


def _axis_names(picked: StoredObject | None, codec: CodecSpec) -> tuple[str, str] | None:
    """An embedding or a graph of cells has not the axes of its file."""
    if picked is None:
        return codec.axes
    has_its_files = picked.axes in (NO_AXES, BOTH_AXES) or picked.name == RAW
    return picked.axis_names or (codec.axes if has_its_files else None)


def _paths_of(location: Location | None, label_files: Iterable[str], context: Context) -> tuple[str, ...]:
    """Opening an input has opened the files that belong to it, such as those of hypre's other ranks."""
    if not isinstance(location, str):
        return ()
    return ("/dev/stdin" if location == "-" else location, *context.ledger.paths_read, *label_files)


def _names_beside(contents: Contents, position: int | None) -> Iterator[str]:
    yield from (stored.name or f"object {at}" for at, stored in enumerate(contents.objects) if at != position)
    yield from (extra.name for extra in contents.extras)


def _member(
    contents: Contents, position: int, path: str | None, reading: ReadOptions, duplicates: str | None
) -> Member:
    stored = contents.placeholder if contents.placeholder and position == _NO_POSITION else contents.objects[position]
    origin = Origin(
        contents.codec_of(stored),
        stored,
        partial(_assembled, contents, duplicates, can_restart=path is not None),
        path,
        reading.words(),
    )
    return Member(
        read=partial(origin.assemble, stored),
        shape=stored.header.shape,
        name=stored.name,
        position=position,
        is_vector=stored.header.is_vector,
        origin=origin,
        is_as_stored=True,
        original=stored.original,
    )


def _assembled(
    contents: Contents,
    duplicates: str | None,
    stored: StoredObject,
    *,
    can_restart: bool,
    watcher: Watcher | None = None,
) -> Matrix:
    context = contents.source.context
    is_large = (stored.header.nnz or 0) > context.budget.capacity(stored_entry_bytes(stored.header))
    with naming(contents.source.name):
        if is_large and can_restart and not (stored.is_held or context.findings.thorough):
            from spio_cli.assembly.streaming import saved_unsorted

            if matrix := saved_unsorted(stored, context):
                return matrix
        return assemble(stored, context, duplicates, watcher)


def _with_claimed_symmetry(dataset: Dataset, main: Member, symmetry: str) -> Dataset:
    """A layout's arrays may have been changed since it was read."""
    from spio_cli.transforms.symmetry import with_symmetry_if_it_holds

    return replace(dataset, main=main.then(partial(with_symmetry_if_it_holds, symmetry=symmetry), main.shape))


def _with_rhs(dataset: Dataset, rhs: Member, name: str) -> Dataset:
    """An object that was taken for the right-hand side so far becomes one vector among others."""
    assert dataset.contents
    is_of_another_file = rhs.position == len(dataset.contents.objects)
    if rhs.position == dataset.lead.position:
        raise UsageError(f"--rhs {name} is the matrix itself", hint="`spio info --header` lists the objects")
    lead = dataset.lead
    dataset = dataset.with_members(lambda member: _with_shape(member) if member is lead else member)
    rhs = _with_shape(rhs)
    shape = dataset.lead.shape
    assert shape and rhs.shape
    axes = roles.axes_of_vector(Role.RHS, rhs.shape, shape)
    if axes == NO_AXES:
        raise UsageError("--rhs {} is {:,} × {:,}, and the matrix has {:,} rows".format(name, *rhs.shape, shape[0]))
    rhs = replace(rhs, role=Role.RHS, axes=axes, is_vector=rhs.shape[1] == 1)
    others = [each for each in dataset.companions if each.position != rhs.position]
    if is_of_another_file:
        taken = {each.name for each in dataset.members}
        rhs = replace(rhs, name=next((name for name in (RHS_NAME, "rhs") if name not in taken), "new_rhs"))
    others = [replace(each, role=Role.VECTOR) if each.role is Role.RHS else each for each in others]
    return replace(dataset, companions=tuple(sorted([*others, rhs], key=lambda each: each.position)))


def _with_shape(member: Member) -> Member:
    return member if member.shape else member.holding(member.read())
