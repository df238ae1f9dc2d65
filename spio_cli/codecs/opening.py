"""From a path to a file's objects: know the codec by content, list what is there, and pick one."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.registry import CODECS, Codec
from spio_cli.core import limits
from spio_cli.core.budget import Budget
from spio_cli.core.errors import InputError, Place, SpioError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options import ReadOptions
from spio_cli.files.sources import Source, open_source

_HEAD_BYTES = 1024
_NOT_MATRICES = (
    (rb"version https://git-lfs", "this is a Git LFS pointer, not the file itself", "fetch it with: git lfs pull"),
    (rb"(?i)\s*(<!doctype html|<html|<\?xml)", "this is an HTML page, not a matrix", "the download probably failed"),
)


class Opened(NamedTuple):
    codec: Codec
    source: Source
    items: list[StoredObject]

    def label(self, item: StoredObject) -> str:
        return item.header.name or f"object {self.position(item)}"

    def position(self, item: StoredObject) -> int:
        return next(k for k, other in enumerate(self.items) if other is item)

    def obvious(self) -> StoredObject | None:
        """The object that the format calls the matrix, or else the only one that could be."""
        matrices = [item for item in self.items if not item.header.is_vector]
        sparse = [item for item in matrices if item.header.layout != "dense"]
        main = [item for item in self.items if item.header.is_main]
        return next((group[0] for group in (main, sparse, matrices, self.items) if len(group) == 1), None)

    def pick(self, wanted: str | int | None) -> StoredObject:
        if wanted is None:
            if item := self.obvious():
                return item
            raise UsageError(f"there are {len(self.items)} objects: {self.listing()}", hint="pick one with --object")
        named = [item for item in self.items if item.header.name == wanted]
        named = named or [item for item in self.items if wanted in item.header.aliases]
        if len(named) == 1:
            return named[0]
        if not named and re.fullmatch(r"[0-9]{1,9}", str(wanted)) and int(wanted) < len(self.items):
            return self.items[int(wanted)]
        message = f"{len(named) or 'no'} objects are called {wanted!r}; there are: {self.listing()}"
        raise UsageError(message, hint="--object takes a name, or the number in front of it")

    def listing(self, most: int = 20) -> str:
        def describe(position: int, item: StoredObject) -> str:
            shape = " × ".join(map(str, item.header.shape or "??"))
            return " ".join(filter(None, [f"[{position}]", item.header.name, f"({item.header.layout}, {shape})"]))

        more = ["…"] if len(self.items) > most else []
        return ", ".join([*(describe(*pair) for pair in enumerate(self.items[:most])), *more])


@contextmanager
def open_input(
    path: str, options: ReadOptions, findings: Findings, budget: Budget, rereadable: bool = False
) -> Iterator[Opened]:
    """Any error about the input that is raised inside gets its name. A pipe is read once, unless `rereadable`."""
    with naming(path), ExitStack() as stack:
        source = stack.enter_context(open_source(_entry_file(path), budget, rereadable))
        codec = registry.named(options.from_codec) if options.from_codec else recognise(source)
        if codec is None:
            raise _unrecognised(source)
        items = list_objects(codec, source, options, findings)
        if options.input_shape and not any(CODECS[item.header.codec or codec.name].last_resort for item in items):
            findings.note("option_unused", "--input-shape is for edge lists; this file has a shape of its own")
        yield Opened(codec, source, items)


@contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except SpioError as error:
        error.file = error.file or ("<stdin>" if path == "-" else path)
        raise


def recognise(source: Source) -> Codec | None:
    head = source.read(0, _HEAD_BYTES)
    for codec in CODECS.values():
        if head and codec.reads and (codec.signature is None or re.match(codec.signature, head, re.DOTALL)):
            closer_look = None if codec.package == "archives" else getattr(codec.module, "recognise", None)
            if closer_look is None or closer_look(source):
                # Any lines of numbers pass for the last resort, so a name that claims another format wins.
                named = registry.for_path(source.name) if codec.last_resort else None
                return named if named and named.reads and named.signature is None else codec
    return None


def recognise_path(path: str, budget: Budget) -> Codec | None:
    """The codec of a file that may be missing or damaged."""
    with suppress(InputError), open_source(_entry_file(path), budget) as source:
        return recognise(source)
    return None


def list_objects(codec: Codec, source: Source, options: ReadOptions, findings: Findings) -> list[StoredObject]:
    if not codec.reads:
        raise UsageError(f"spio writes {codec.name} files but does not read them")
    if codec.signature and not re.match(codec.signature, source.read(0, _HEAD_BYTES), re.DOTALL):
        raise InputError(f"this is no {codec.name} file", place=Place(byte=0), hint="leave out --from")
    items: list[StoredObject] = codec.module.objects(source, options, findings)
    if not items and not findings.damaged:
        raise InputError("the file holds no matrix", rule="truncated")
    if len(items) > limits.OBJECTS:
        raise InputError(f"the file has more than {limits.OBJECTS:,} objects", rule="limit")
    return items


def folder_entry(path: str) -> str | None:
    """The file that describes a folder, if the folder is one matrix file in a codec that writes folders."""
    entries = (os.path.join(path, codec.module.DESCRIPTION) for codec in CODECS.values() if codec.folder)
    return next(filter(os.path.isfile, entries), None) if os.path.isdir(path) else None


def _entry_file(path: str) -> str:
    return folder_entry(path) or path


def _unrecognised(source: Source) -> InputError:
    head = source.read(0, _HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
    if not head.strip() and source.size_up_to(_HEAD_BYTES + 1) <= _HEAD_BYTES:
        return InputError("the file is empty", hint="whatever wrote or fetched it probably failed")
    for pattern, message, hint in _NOT_MATRICES:
        if re.match(pattern, head):
            return InputError(message, place=Place(line=1), hint=hint)
    return InputError(
        "the content is in no format that spio knows",
        place=Place(byte=0) if b"\0" in head else Place(line=1),
        hint="`spio codecs` lists the formats; --from names one, and then says what is wrong with the file",
    )
