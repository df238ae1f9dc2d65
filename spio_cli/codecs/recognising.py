"""Knowing a file's codec by its content."""

import os
import re
import shlex
from codecs import BOM_UTF8
from contextlib import suppress

from spio_cli.codecs import registry
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings import tenx_files
from spio_cli.codecs.siblings.parquet_parts import parts_in
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.files import compression
from spio_cli.files.input_folders import InputFolder
from spio_cli.files.sources import Source, open_source

_HEAD_BYTES = 1024
_CONTAINERS = ("zip", "binsparse")  # these take every ZIP and HDF5 file that is left
_ZARR_FILES = (".zgroup", ".zarray", "zarr.json")
_NOT_MATRICES = (
    (rb"version https://git-lfs", "this is a Git LFS pointer, not the file itself", "fetch it with: git lfs pull"),
    (rb"(?i)\s*(<!doctype html|<html|<\?xml)", "this is an HTML page, not a matrix", "the download probably failed"),
)


def recognise(source: Source) -> CodecSpec | None:
    head = source.read(0, _HEAD_BYTES)
    if not head:
        return None
    if marked := next((codec for codec in CODECS.values() if head.startswith(codec.own_marks)), None):
        return marked
    if head.startswith((b",", b"\t")) and b"\0" not in head:
        from spio_cli.codecs.text.tables.kinds import is_frame_with_words  # it loads NumPy

        if is_frame_with_words(source):
            return _last_resort(source, head)
    fitting = (codec for codec in CODECS.values() if not codec.last_resort and _fits(codec, source, head))
    codec = next(fitting, None)
    if codec is None or codec.name in _CONTAINERS:
        from spio_cli.codecs.refusals import refuse_by_name  # it loads NumPy

        refuse_by_name(source, taken_for=codec and codec.name)
    if codec:
        return codec
    guessed = _last_resort(source, head)
    return guessed and (_claimed_by_name(source) or guessed)


def _last_resort(source: Source, head: bytes) -> CodecSpec | None:
    return next((codec for codec in CODECS.values() if codec.last_resort and _fits(codec, source, head)), None)


def _fits(codec: CodecSpec, source: Source, head: bytes) -> bool:
    if not codec.reads:
        return False
    if codec.name_ending and not compression.of_name(source.name)[0].endswith(codec.name_ending):
        return False
    if codec.clue and not codec.clue(source.name, head.replace(b"\0", b"")):  # UTF-16 has zeros between its letters
        return False
    return _has_signature(codec, head) and (codec.is_archive or codec.code.recognise(source))


def recognise_path(path: str, context: Context) -> CodecSpec | None:
    """The codec of a file that may be missing or damaged."""
    with suppress(InputError, UsageError), open_source(file_to_read(path), context) as source:
        return recognise(source)
    return None


def require_signature(codec: CodecSpec, source: Source) -> None:
    if not _has_signature(codec, source.read(0, _HEAD_BYTES)):
        raise InputError(f"this is no {codec.name} file", place=Place(byte=0), hint="leave out --from")


def description_in(path: str) -> str | None:
    """The file that describes a folder, if the folder is one matrix file in a codec that writes folders."""
    folder = InputFolder.at(path)
    if folder is None:
        return None
    names = [codec.description_file for codec in CODECS.values() if codec.description_file]
    described = filter(folder.has, (*names, *_ZARR_FILES))
    name = next(described, None) or tenx_files.only_matrix_in(folder) or next(iter(parts_in(folder)), None)
    return name and folder.path_of(name)


def file_to_read(path: str) -> str:
    folder = InputFolder.at(path)
    if folder is None:
        return path
    if description := description_in(path):
        return description
    matrices = [folder.path_of(trio.matrix) for trio in tenx_files.trios_in(folder)]
    if len(matrices) > 1:
        hint = f"name one, such as {matrices[0]}; or convert all with --out-dir"
        raise UsageError(f"the folder holds {len(matrices)} 10x matrices", hint=hint)
    if parts := parts_in(folder, is_one_input=True):
        return folder.path_of(parts[0])
    if not matrices and os.path.isdir(path):
        hint = f"name a matrix inside it; `spio info {shlex.quote(path)}` lists them, and --out-dir converts all"
        raise InputError("this is a folder, and not itself a matrix", file=path, hint=hint)
    return matrices[0] if matrices else path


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


def is_failed_download(head: bytes) -> bool:
    return any(re.match(pattern, head) for pattern, _, _ in _NOT_MATRICES)


def _has_signature(codec: CodecSpec, head: bytes) -> bool:
    if codec.signature is None:
        return True
    is_text = b"\n" in head and b"\0" not in head
    if is_text and not codec.signature_is_text:
        return False
    return bool(re.match(codec.signature, head, re.DOTALL))


def _claimed_by_name(source: Source) -> CodecSpec | None:
    """Any lines of numbers pass for the last resort, so a name that claims another format without a mark wins."""
    named = registry.for_path(source.name)
    if named is None or named.last_resort or named.signature:
        return None
    return named if named.reads and named.claims_by_name else None
