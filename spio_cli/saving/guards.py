"""No file of a job may replace an input, another of its files, or a matrix that the user did not name."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.names import extension_of
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.siblings.label_files import label_paths
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError, SpioError, UsageError
from spio_cli.core.units import listed
from spio_cli.dataset.model import Dataset
from spio_cli.files.paths import exists, identity, is_folder, is_stream, size_of
from spio_cli.files.sources import open_source
from spio_cli.saving.file_names import FileNames
from spio_cli.saving.request import Request
from spio_cli.saving.room import Room

_ANOTHER_NAME = "pick another name"
_HEAD_BYTES = 4096
_ENDS_IN_NUMBERS = rb".*([\t, ;][-+]?[0-9][-+0-9.e]*){2}"
_A_NUMBER_A_LINE = rb"([-+0-9.einfa]*\r?\n)*[-+0-9.einfa]*"


def check_paths(names: FileNames, request: Request, dataset: Dataset, *, is_in_place: bool) -> None:
    context = dataset.context
    own = []
    beside = []
    if not names.is_stream:
        first_vectors = [each.path(0) for each in names.rhs]
        own = list(dict.fromkeys([*names.matrix, *names.vectors, *names.old_vectors(), *first_vectors]))
    if not (names.is_stream or request.write.append):
        beside = [file for path in names.matrix for file in label_paths(path)]
    beside = [path for path in beside if path not in names.saved_labels]
    side = [*names.side, *names.saved_labels]
    refuse_clashes([*own, *side, *beside], inputs=request.named_inputs)
    refuse_clashes(names.side if is_in_place else [*own, *side, *beside], inputs=dataset.paths)
    refuse_matrices(names.side, names.saved_labels, context)
    _refuse_stale_parts(names)
    if not exists(names.matrix[0]):
        # Files that would belong to the output are the user's own, as long as there is no output.
        strangers = [*names.old_vectors(), *([] if dataset.is_numbered_by_spio else beside)]
        if path := next(filter(exists, strangers), None):
            message = f"it exists, and would become a part of {names.matrix[0]}"
            raise OutputError(message, file=path, hint=f"remove it, or {_ANOTHER_NAME}")


def refuse_clashes(outputs: Iterable[str], *, inputs: Iterable[str]) -> None:
    read = set(map(identity, inputs))
    written = set()
    for path in outputs:
        if is_stream(path):
            continue
        file = identity(path)
        if file in read:
            raise UsageError(
                "this job needs that file for something else, and would write over it", file=path, hint=_ANOTHER_NAME
            )
        if file in written:
            raise UsageError("this job has another file of that name", file=path, hint=_ANOTHER_NAME)
        written.add(file)


def refuse_matrices(lists_of_numbers: Sequence[str], lists_of_labels: Sequence[str], context: Context) -> None:
    """A side file replaces one of its own kind, so that a job can be run again, but nothing else."""
    for path in filter(_has_content, lists_of_numbers):
        with open_source(path, context.aside()) as source:
            if not re.fullmatch(_A_NUMBER_A_LINE, source.read(0, _HEAD_BYTES)):
                raise UsageError(
                    "it exists, and is no list of numbers", file=path, hint=f"remove it, or {_ANOTHER_NAME}"
                )
    for path in filter(_has_content, lists_of_labels):
        codec = recognise_path(path, context.aside())
        if codec and (codec.signature or codec.name == "mtx" or _is_table_of_numbers(path, context)):
            raise UsageError("it exists, and is a matrix", file=path, hint=f"remove it, or {_ANOTHER_NAME}")


def _is_table_of_numbers(path: str, context: Context) -> bool:
    """Without its mark, a label file has only text after the ids."""
    with open_source(path, context.aside()) as source:
        head = source.read(0, _HEAD_BYTES)
    lines = head.splitlines()[:3]
    return not head.startswith(b"# spio labels") and bool(re.fullmatch(_ENDS_IN_NUMBERS, lines[-1]))


def refuse_stranger(names: FileNames, codec: CodecSpec, dataset: Dataset, room: Room, *, may_be_input: bool) -> None:
    """An output that was not named with -o is replaced only if an earlier run could have written it."""
    path = names.matrix[0]
    is_named_by_spio = names.numbered and not codec.by_rank
    if names.is_stream or is_named_by_spio or not size_of(path):
        return
    old = None
    with suppress(SpioError), open_input(path, ReadOptions(), dataset.context.aside(), headers_only=True) as opened:
        others = _not_written_again(opened, codec, dataset, room)
        old = opened
    if may_be_input and (cause := _likeness(path, old, dataset)):
        hint = "to replace it, name it with -o; to convert many files, use --out-dir"
        raise UsageError(f"it exists and {cause}", file=path, hint=hint)
    if old and others:
        hint = "to replace it, name it with -o" if may_be_input else f"remove it, or {_ANOTHER_NAME}"
        raise UsageError(
            f"it exists and holds {listed(others)}, which this command would not write", file=path, hint=hint
        )


def _likeness(path: str, old: Contents | None, dataset: Dataset) -> str | None:
    """A last argument may come from a shell pattern."""
    assert dataset.contents
    extension = extension_of(path)
    if extension and dataset.paths and extension == extension_of(dataset.paths[0]):
        return f"has the input's own extension, {extension}, so it may be a second input"
    if old is None:  # of a folder, spio only ever replaces the files that it wrote
        return None if is_folder(path) else "is no matrix that spio can read"
    own = dataset.contents.codec
    if own is old.codec or own.name == old.codec.fallback or own.fallback == old.codec.name:
        return f"is in the input's own format, {own.name}, so it may be a second input"
    return None


def _not_written_again(old: Contents, codec: CodecSpec, dataset: Dataset, room: Room) -> list[str]:
    members = [*dataset.subjects, *(member for member in dataset.companions if member.position in room.positions)]
    written = room.extras(dataset)
    copied = {name for extra in written for name in (extra.name, f"uns/{extra.name.rpartition('@')[2]}")}
    others = [extra.name for extra in old.extras if extra.name not in copied]
    if old.codec is codec and codec.keeps_names and codec.several == "objects":
        asked = [room.name_of(member, dataset) for member in members]
        new_names = {*asked, *codec.code.names_for(asked)}
        others += [stored.name for stored in old.objects if stored.name and stored.name not in new_names]
    if not (others or old.codec.adds_objects):
        others = [old.label(stored) for stored in old.objects[len(members) :]]
    return others


def _refuse_stale_parts(names: FileNames) -> None:
    """A part beyond the last would be read along with the new ones, and nothing shows that spio wrote it."""
    count = len(names.matrix)
    for numbered in names.numbered:
        if stale := [path for path in numbered.present() if path > numbered.path(count - 1)]:
            which = "it" if len(stale) == 1 else f"it and the later ones, up to {stale[-1]}"
            message = f"it is left from a run with more than {count:,} parts, and would pass for one of the new"
            raise OutputError(message, file=stale[0], hint=f"remove {which}, or {_ANOTHER_NAME}")


def _has_content(path: str) -> bool:
    return not (is_stream(path) or is_folder(path)) and size_of(path) > 0
