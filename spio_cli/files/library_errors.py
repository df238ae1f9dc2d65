"""Turning what another library raises over a damaged file into an InputError."""

from collections.abc import Iterator
from contextlib import contextmanager

from spio_cli.core.errors import InputError, SpioError


@contextmanager
def library_errors(what: str) -> Iterator[None]:
    """Whatever a library raises over a damaged file, as an InputError. Each has many error types."""
    try:
        yield
    except (SpioError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        is_short = isinstance(error, EOFError) or "truncated file" in cause or "end of data" in cause
        message = f"{what} is {'cut short' if is_short else 'damaged'} ({cause})"
        rule = "truncated" if is_short else "damaged"
        raise InputError(message, rule=rule, hint="fetch or write the file again") from error
