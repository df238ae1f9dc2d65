"""Knowing a file's codec by its content."""

import os
import re
from codecs import BOM_UTF8
from contextlib import suppress

from spio_cli.codecs import registry
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place
from spio_cli.files.sources import Source, open_source

_HEAD_BYTES = 1024
_NOT_MATRICES = (
    (rb"version https://git-lfs", "this is a Git LFS pointer, not the file itself", "fetch it with: git lfs pull"),
    (rb"(?i)\s*(<!doctype html|<html|<\?xml)", "this is an HTML page, not a matrix", "the download probably failed"),
)


def recognise(source: Source) -> CodecSpec | None:
    head = source.read(0, _HEAD_BYTES)
    if not head:
        return None
    for codec in CODECS.values():
        if codec.reads and _has_signature(codec, head) and (codec.is_archive or codec.code.recognise(source)):
            claimed = _claimed_by_name(source) if codec.last_resort else None
            return claimed or codec
    return None


def recognise_path(path: str, context: Context) -> CodecSpec | None:
    """The codec of a file that may be missing or damaged."""
    with suppress(InputError), open_source(file_to_read(path), context) as source:
        return recognise(source)
    return None


def require_signature(codec: CodecSpec, source: Source) -> None:
    if not _has_signature(codec, source.read(0, _HEAD_BYTES)):
        raise InputError(f"this is no {codec.name} file", place=Place(byte=0), hint="leave out --from")


def description_in(path: str) -> str | None:
    """The file that describes a folder, if the folder is one matrix file in a codec that writes folders."""
    if not os.path.isdir(path):
        return None
    files = (os.path.join(path, codec.description_file) for codec in CODECS.values() if codec.description_file)
    return next(filter(os.path.isfile, files), None)


def file_to_read(path: str) -> str:
    return description_in(path) or path


def unrecognised(source: Source) -> InputError:
    head = source.read(0, _HEAD_BYTES).removeprefix(BOM_UTF8)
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


def _has_signature(codec: CodecSpec, head: bytes) -> bool:
    return codec.signature is None or bool(re.match(codec.signature, head, re.DOTALL))


def _claimed_by_name(source: Source) -> CodecSpec | None:
    """Any lines of numbers pass for the last resort, so a name that claims another format without a mark wins."""
    named = registry.for_path(source.name)
    return named if named and named.reads and named.signature is None else None
