"""spio cache"""

import os

import click

from spio_cli.commands.helping import Choice, Command
from spio_cli.core.errors import OutputError, unknown_name
from spio_cli.core.units import counted
from spio_cli.render import plain

_ACTIONS = ("warm", "clear", "path")


def _refuse_action(word: str) -> None:
    raise unknown_name("action", word, _ACTIONS)


@click.command(
    "cache",
    cls=Command,
    short_help="Fill, empty or find the cache of compiled kernels.",
    examples=(
        ("In a Dockerfile, so that no run has to compile", "spio cache warm"),
        ("Where is it?", "spio cache path"),
    ),
)
@click.argument("action", type=Choice(_ACTIONS, judge=_refuse_action))
def command(action: str) -> None:
    """Manage the kernels that spio compiles for this machine on first use. warm compiles those that usual jobs
    need, on every core; clear removes them all; and path prints their folder: SPIO_CACHE_DIR, or else the user's cache
    folder.
    """
    from spio_cli.native import cache, shipped

    if action == "path":
        print(cache.directory())
    elif action == "clear":
        entries = cache.entries()
        try:
            for entry in entries:
                os.unlink(entry)
        except OSError as error:
            raise OutputError(f"cannot remove it: {error.strerror}", file=error.filename) from error
        print(f"removed {counted(len(entries), 'kernel')}")
    elif cache.is_usable():
        from spio_cli.commands.warming import exercise_kernels

        exercise_kernels()
        if cache.is_root():
            _share_with_all_users()
        beside = ", besides those that came with spio" if shipped.are_present() else ""
        print(f"{counted(len(cache.entries()), 'kernel')} in {cache.directory()}{beside}")
    else:
        hint = "point SPIO_CACHE_DIR at a folder that you own and that others cannot write to"
        raise OutputError("kernels cannot be kept here", file=cache.directory(), hint=hint)


def _share_with_all_users() -> None:
    from spio_cli.native import cache

    try:
        is_shared = cache.share()
    except OSError as error:
        raise OutputError(f"cannot let other users read it: {error.strerror}", file=error.filename) from error
    if not is_shared:
        plain.tell("note", "the folder holds other files, so spio did not change its permissions for other users")
        plain.tell("hint", "to share the kernels, point SPIO_CACHE_DIR at a new folder")
