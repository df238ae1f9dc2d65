"""The man pages: one for spio, and one for each command."""

import inspect
from collections.abc import Iterable, Iterator
from itertools import groupby

from scripts.interface import Command, commands
from spio_cli import __version__
from spio_cli.commands.main import spio

EXIT_CODES = {
    "0": "All is well.",
    "1": "A check or a comparison failed.",
    "2": "The command line is wrong.",
    "3": "An input cannot be read, or is malformed.",
    "4": "The request cannot be met: it would lose something, is too large, or needs what is not installed.",
    "5": "The output could not be written.",
    "70": "A fault in spio itself.",
    "130, 141, 143": "Interrupted; the reader of a pipe went away; terminated.",
}
ENVIRONMENT = {
    "SPIO_CACHE_DIR": "The folder of compiled kernels.",
    "XDG_CACHE_HOME": "Where that folder is when SPIO_CACHE_DIR is not set.",
    "SPIO_QUIET_COMPILING": "If set, a run that compiles kernels does not say so.",
    "TMPDIR": "Where temporary files go when --temp-dir is not given.",
    "NO_COLOR": "If set, nothing is coloured.",
    "SPIO_DEBUG": "If set, a fault in spio prints a traceback.",
}
FILES = {
    "~/.cache/spio": "Compiled kernels. The folder can be removed at any time.",
    ".spio-*.tmp": "An output while it is written, beside its target. One that is left after SIGKILL can be removed.",
}


def pages() -> dict[str, str]:
    every = commands()
    overview = [
        ".SH COMMANDS",
        *_terms((f"spio-{command.name}(1)", command.summary) for command in every),
        ".SH OPTIONS",
        *_terms([("--version", "Show the version and exit."), ("-h, --help", "Show the help and exit.")]),
    ]
    top = Command(
        "",
        spio.help,
        f"{spio.help} Inputs are known by their content.",
        "COMMAND [ARGS]...",
        [],
        False,
        [],
        spio.examples,
    )
    result = {"spio.1": _page(top, overview, [f"spio-{command.name}" for command in every])}
    return result | {f"spio-{command.name}.1": _page(command, _options(command), ["spio"]) for command in every}


def _page(command: Command, middle: Iterable[str], related: list[str]) -> str:
    title = f"spio-{command.name}".rstrip("-")
    paragraphs = (" ".join(paragraph.split()) for paragraph in inspect.cleandoc(command.description).split("\n\n"))
    lines = [
        f'.TH {title.upper()} 1 "" "spio {__version__}" "spio manual"',
        ".nh",
        ".ad l",
        ".SH NAME",
        _roff(f"{title} - {command.summary[0].lower()}{command.summary[1:-1]}"),
        ".SH SYNOPSIS",
        f".B {title.replace('-', ' ')}",
        _roff(f"[OPTIONS] {command.arguments}".strip()),
        ".SH DESCRIPTION",
        "\n.PP\n".join(map(_roff, paragraphs)),
        *middle,
        ".SH EXAMPLES",
        *(f".TP\n{_roff(purpose)}\n\\fB{_roff(line)}\\fR" for purpose, line in command.examples),
        '.SH "EXIT STATUS"',
        "Several inputs give the highest of their codes.",
        *_terms(EXIT_CODES.items()),
        ".SH ENVIRONMENT",
        *_terms(ENVIRONMENT.items()),
        ".SH FILES",
        *_terms(FILES.items()),
        '.SH "SEE ALSO"',
        ", ".join(f"\\fB{_roff(name)}\\fR(1)" for name in related),
    ]
    return "\n".join(lines) + "\n"


def _options(command: Command) -> Iterator[str]:
    yield ".SH OPTIONS"
    for group, options in groupby(command.options, lambda option: option.group):
        yield f'.SS "{group}"'
        yield from _terms(
            (f"{', '.join(option.names)} {option.value or ''}".strip(), option.help) for option in options
        )


def _terms(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f".TP\n\\fB{_roff(term)}\\fR\n{_roff(meaning)}" for term, meaning in pairs)


def _roff(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-").replace("`", "").replace("'", "\\(aq").replace("~", "\\(ti")
    text = "".join(char if char.isascii() else f"\\[u{ord(char):04X}]" for char in text)
    return f"\\&{text}" if text.startswith(".") else text
