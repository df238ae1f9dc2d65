"""The files that a command works on, from the files and folders that it was given."""

from collections.abc import Sequence

from spio_cli.commands.batches.bystanders import is_bystander
from spio_cli.commands.batches.walking import Found, find_inputs
from spio_cli.core.errors import InputError
from spio_cli.core.units import counted
from spio_cli.render import plain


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
