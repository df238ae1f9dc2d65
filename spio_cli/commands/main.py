"""The `spio` group, which imports a command only when it is used; and how every failure becomes an exit code."""

import errno
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module

import click

from spio_cli.commands.helping import WithExamples
from spio_cli.core.errors import EXIT_INTERRUPTED, OutputError, SpioError, as_spio_error, unknown_name
from spio_cli.core.version import __version__
from spio_cli.render import plain

COMMANDS = ("info", "convert", "join", "verify", "diff", "solve", "bench", "generate", "fetch", "codecs", "cache")
EXIT_CLOSED_PIPE = 141


class _Spio(WithExamples, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"spio_cli.commands.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise unknown_name("command", args[0], COMMANDS)
        return super().resolve_command(ctx, args)


@click.group(
    "spio",
    cls=_Spio,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    examples=(
        ("What is this matrix, and how should it be stored?", "spio info a.mtx"),
        ("Write it as HYB for rocALUTION", "spio convert a.mtx a.rsio --format hyb"),
        ("Fail a CI job unless two files hold the same matrix", "spio verify a.rsio --against a.mtx"),
        ("A command's common options; --help has them all", "spio convert -h"),
    ),
)
@click.version_option(__version__, "--version", prog_name="spio", message="%(prog)s %(version)s")
def spio() -> None:
    """Inspect, convert, verify, solve and benchmark sparse matrices."""


def main(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with _log_for(arguments):
        code = _guarded(lambda: _dispatch(list(arguments)))
        return _guarded(_flush) or code


def _log_for(arguments: Sequence[str]) -> AbstractContextManager[None]:
    """It is settled before the arguments are parsed, since an error in them quotes them."""
    if "--github" not in arguments:
        return nullcontext()
    from spio_cli.render.github import guarded_log

    return guarded_log()


def _dispatch(arguments: list[str]) -> int:
    """As click's own `main`, which would turn a closed pipe into exit code 1."""
    try:
        with spio.make_context("spio", arguments) as context:
            return spio.invoke(context) or 0
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message(), file=sys.stderr)
        return error.exit_code
    except click.UsageError as error:
        plain.tell("error", error.format_message())
        plain.tell("hint", f"see `{error.ctx.command_path if error.ctx else 'spio'} --help`")
        return error.exit_code


def _flush() -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    return 0


def _guarded(action: Callable[[], int]) -> int:
    try:
        return action()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EBADF, errno.EFBIG, errno.EDQUOT):
            error = OutputError(f"cannot write the report: {error.strerror}")
        elif not isinstance(error, SpioError) and os.environ.get("SPIO_DEBUG"):
            raise
        failure = as_spio_error(error, None)
        with suppress(OSError):
            plain.show_error(failure)
        return failure.exit_code
