"""The files that lie beside the matrices in a folder: its README, licence, source files and the like."""

import os

from spio_cli.codecs import registry
from spio_cli.codecs.recognising import recognise_path
from spio_cli.core.context import Context
from spio_cli.files import compression

_STEMS = (
    "readme license licence copying copyright notice authors contributors citation changelog changes news todo "
    "makefile gnumakefile cmakelists dockerfile requirements manifest md5sums sha1sums sha256sums sha512sums"
)
_EXTENSIONS = (
    "md markdown rst adoc tex bib cff pdf ps doc docx html htm css png jpg jpeg gif svg "
    "c h cc cpp cxx hh hpp cu cuh hip f f77 f90 f95 py pyc pyi ipynb m jl r rs go java js sh bat ps1 cmake mk o so "
    "info json jsonl yaml yml toml ini cfg xml log lock md5 sha1 sha256 sha512 sig"
)


def is_bystander(path: str) -> bool:
    """Its name must say so as well as its content, or a matrix with a damaged start would pass for one."""
    if not _is_named_as_no_matrix(path):
        return False
    codec = recognise_path(path, Context())
    # The commas of JSON, such as spio's own reports, would pass for a table.
    return codec is None or (codec.last_resort and path.lower().endswith((".json", ".jsonl")))


def _is_named_as_no_matrix(path: str) -> bool:
    codec = registry.for_path(path)
    if codec and codec.reads:
        return False
    name = compression.of_name(os.path.basename(path))[0].lower()
    stem, extension = os.path.splitext(name)
    first_word = stem.replace("_", "-").partition("-")[0]  # as in LICENSE-MIT
    return first_word in _STEMS.split() or extension.lstrip(".") in _EXTENSIONS.split()
