"""The stem of a file's name, and the ending that a codec gives it."""

import re

from spio_cli.codecs.registry import for_path, named
from spio_cli.files import compression
from spio_cli.files.input_folders import file_name


def stem_of(name: str) -> str:
    """A file's name without its compression and its extension."""
    name = compression.of_name(name)[0]
    codec = for_path(name)
    known = [extension for extension in codec.extensions if name.lower().endswith(extension)] if codec else []
    stem = name[: -max(map(len, known))] if known else re.sub(r"\.[A-Za-z]+$", "", name)
    return stem if file_name(stem) else name


def extension_of(name: str) -> str:
    """In lower case, and without its compression."""
    plain = compression.of_name(name)[0]
    return plain.removeprefix(stem_of(name)).lower()


def extension_for(to_codec: str) -> str:
    """`to_codec` may itself be an extension, compressed or not, such as `mtx.gz`."""
    codec = named(to_codec)
    plain, _ = compression.of_name(to_codec)
    extension = f".{plain.lstrip('.').lower()}"
    return (extension if extension in codec.extensions else codec.usual_extension) + to_codec[len(plain) :]
