"""The files of a batch: walking folders, and naming each output."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from functools import cache
from typing import NamedTuple

from spio_cli.codecs.names import extension_for, stem_of
from spio_cli.codecs.recognising import description_in, recognise_path
from spio_cli.codecs.siblings import count_tables
from spio_cli.codecs.siblings.label_files import belongs_to_a_matrix
from spio_cli.codecs.siblings.rank_files import first_sibling
from spio_cli.codecs.siblings.tenx_files import tables_in
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError
from spio_cli.files.input_folders import InputFolder


class Found(NamedTuple):
    path: str
    relative: str  # to the folder that was named, or the file's own name


def find_inputs(paths: Iterable[str], exclude: Sequence[str] = (), skip_folder: str | None = None) -> list[Found]:
    """Files as named, and every file below the folders, in order. Hidden names and links to folders are passed over."""

    def is_excluded(found: Found) -> bool:
        return is_excluded_by(exclude, found.path) or is_excluded_by(exclude, found.relative)

    def walk(found: Found) -> Iterator[Found]:
        if not os.path.isdir(found.path) or description_in(found.path):
            yield found
            return
        try:
            entries = sorted(os.scandir(found.path), key=lambda entry: entry.name)
        except OSError:
            yield found  # opening it reports the cause, without stopping the rest
            return
        labels = tables_in(InputFolder(found.path)) | count_tables.tables_in(InputFolder(found.path))
        for entry in entries:
            child = Found(entry.path, os.path.join(found.relative, entry.name))
            if entry.name.startswith(".") or is_excluded(child):
                continue
            if entry.name in labels or belongs_to_a_matrix(entry.path) or first_rank_of(entry.path):
                continue
            if entry.is_dir(follow_symlinks=False):
                if os.path.realpath(entry.path) != skipped:
                    yield from walk(child)
            elif entry.is_file() or not os.path.exists(entry.path):
                yield child

    skipped = skip_folder and os.path.realpath(skip_folder)
    inputs: list[Found] = []
    for path in paths:
        is_tree = os.path.isdir(path) and not description_in(path)
        top = Found(path, "" if is_tree else os.path.basename(os.path.normpath(path)))
        inputs += walk(top) if is_tree or not is_excluded(top) else []
    if not inputs:
        raise InputError("there are no files to read", hint="check the folders and --exclude")
    return inputs


def is_excluded_by(globs: Sequence[str], path: str) -> bool:
    return any(fnmatch(name, glob) for glob in globs for name in (path, os.path.basename(path)))


def first_rank_of(path: str) -> str | None:
    """The first of hypre's files, which stands for them all, if this is another."""
    first = first_sibling(path)
    codec = recognise_path(first, Context()) if first else None
    return first if codec and codec.by_rank else None


def name_outputs(inputs: list[Found], folder: str, to_codec: str) -> list[str]:
    """`nos1.tar.gz` becomes `nos1.csr`."""
    extension = extension_for(to_codec)
    outputs = [os.path.join(folder, stem_of(found.relative) + extension) for found in inputs]
    paths = [found.path for found in inputs]
    readers = dict(zip(_real_paths(paths), paths, strict=True))
    writers: dict[str, str] = {}
    for found, output, real in zip(inputs, outputs, _real_paths(outputs), strict=True):
        if real in writers:
            message = f"{writers[real]} and {found.path} would both be written to {output}"
            raise UsageError(message, hint="name their common folder, so that the tree is kept; or --exclude one")
        if readers.get(real, found.path) != found.path:
            message = f"{found.path} would be written over {output}, which is an input too"
            raise UsageError(message, hint="use another --out-dir, or --exclude")
        writers[real] = found.path
    return outputs


def neighbours(inputs: list[Found], outputs: list[str]) -> Iterator[list[str]]:
    """For each output, the other files of the batch whose names its parts, vectors or labels could take."""
    real_inputs = list(_real_paths([found.path for found in inputs]))
    real_outputs = list(_real_paths(outputs))
    every = sorted({*real_inputs, *real_outputs})
    for own in zip(real_inputs, real_outputs, strict=True):
        start = f"{stem_of(own[1])}."
        # A slash comes right after the dot in the order of characters.
        alike = every[bisect_left(every, start) : bisect_left(every, f"{start[:-1]}/")]
        yield [path for path in alike if path not in own]


def _real_paths(paths: list[str]) -> Iterator[str]:
    """`realpath` of each. The many files of one folder share the work on that folder."""
    real_folder = cache(os.path.realpath)
    for path in paths:
        folder, name = os.path.split(path)
        is_plain = name not in ("", os.curdir, os.pardir) and not os.path.islink(path)
        yield os.path.join(real_folder(folder), name) if is_plain else os.path.realpath(path)
