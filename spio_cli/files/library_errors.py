"""Turning what another library raises over a damaged file into an InputError."""

from collections.abc import Iterator
from contextlib import contextmanager

from spio_cli.core.errors import InputError, SpioError
from spio_cli.core.rules import Rule
from spio_cli.native.errors import KernelError


@contextmanager
def library_errors(what: str) -> Iterator[None]:
    """Whatever a library raises over a damaged file, as an InputError. Each has many error types."""
    try:
        yield
    except (SpioError, MemoryError, KernelError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        hint = "fetch or write the file again"
        if isinstance(error, EOFError) or "truncated file" in cause or "end of data" in cause:
            raise InputError(f"{what} is cut short ({cause})", rule=Rule.TRUNCATED, hint=hint) from error
        raise InputError(f"{what} is damaged ({cause})", rule=Rule.DAMAGED, hint=hint) from error
