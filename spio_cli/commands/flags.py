"""Declared options as flags; and the flags that several commands have, and the Python API does not."""

from collections.abc import Collection, Iterable
from typing import Any

import click

from spio_cli.commands.helping import Choice, Decorator, option, together
from spio_cli.core.options.declaring import Option, Options
from spio_cli.core.options.kinds import File, Folder, Switch

PATH = click.Path(readable=False)
FOLDER = click.Path(readable=False, file_okay=False)


def flags_of(*groups: type[Options], without: Collection[str] = (), reworded: Iterable[Option[Any]] = ()) -> Decorator:
    """A flag for each option. The command gets it under the option's name, unchecked, and None if it is absent.

    Each of `reworded` takes the place of the option of its name.
    """
    declared = {name: each for group in groups for name, each in group.declared.items() if name not in without}
    declared |= {each.name: each for each in reworded}
    return together(*map(_flag_of, declared.values()))


def _flag_of(declared: Option[Any]) -> Decorator:
    if isinstance(declared, Switch):
        details: dict[str, Any] = {"is_flag": True}
    else:
        details = {"type": _type_of(declared), "metavar": declared.metavar, "multiple": declared.repeats}
    if declared.repeats:
        details["callback"] = lambda _context, _option, words: declared.from_words(words)
    return option(declared.section, *declared.flags, declared.name, help=declared.help, **details)


def _type_of(declared: Option[Any]) -> Any:
    if isinstance(declared, File):
        return FOLDER if isinstance(declared, Folder) else PATH
    if declared.choices:
        return Choice(declared.choices, judge=declared.checked)
    return declared.word_type


exclude_flag = option(
    "Many files",
    "--exclude",
    multiple=True,
    metavar="GLOB",
    help="Leave out files and folders that match. May be repeated.",
)

batch_flags = together(
    option(
        "Many files",
        "--jobs",
        "-j",
        type=click.IntRange(1),
        metavar="N",
        help="Files to work on at once. Default: one for each core.",
    ),
    exclude_flag,
)


def json_flag(subject: str | None = None) -> Decorator:
    """`subject` is what a command that reports on several things gives a line to."""
    words = f"a line of JSON for each {subject}" if subject else "the report as a line of JSON"
    return option("Reporting", "--json", "as_json", is_flag=True, help=f"Print {words}.")


def _note_quiet(context: click.Context, _option: click.Parameter, is_quiet: bool) -> None:
    context.meta["spio.quiet"] = is_quiet


def _verbosity(context: click.Context, _option: click.Parameter, is_verbose: bool) -> int:
    return -1 if context.meta.get("spio.quiet") else int(bool(is_verbose))


verbosity_flags = together(
    option(
        "Reporting",
        "-q",
        "--quiet",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_note_quiet,
        help="Print only results asked for, and errors.",
    ),
    option("Reporting", "-v", "--verbose", "verbosity", is_flag=True, callback=_verbosity, help="Say more."),
)
