"""The files that a command works on, without what lies beside the matrices in a folder: a README and the like."""

import os
from collections.abc import Sequence

from spio_cli.codecs import registry
from spio_cli.codecs.recognising import recognise_path
from spio_cli.commands.batches.walking import Found, find_inputs
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError
from spio_cli.core.units import counted
from spio_cli.files import compression
from spio_cli.render import plain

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


def matrix_files(
    paths: Sequence[str], exclude: Sequence[str], verbosity: int, skip_folder: str | None = None
) -> list[Found]:
    """A file that was named is always kept. What a folder holds besides matrices is counted in one notice."""
    named = set(paths)
    kept = []
    passed_over = []
    for found in find_inputs(paths, exclude, skip_folder):
        if found.path not in named and is_bystander(found.path):
            passed_over.append(found.path)
        else:
            kept.append(found)
    if passed_over and verbosity >= 0:
        which = f": {', '.join(passed_over)}" if verbosity > 0 else "; -v names them"
        plain.tell("note", f"passed over {counted(len(passed_over), 'file')} with no matrix{which}")
    if not kept:
        raise InputError("there are no matrix files to read", hint="check the folders and --exclude")
    return kept
