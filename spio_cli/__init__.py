"""Read, write, convert, describe and verify sparse matrices. The names in `__all__` are public; all else is private."""

from spio_cli.core.version import __version__ as __version__

TYPE_CHECKING = False  # importing `typing` for the real one would slow every start

__all__ = [
    "Bell", "Bsc", "Bsr", "CheckError", "Coo", "CooAos", "Csc", "Csr", "Dense", "Dia", "Ell", "Hell", "Hyb",
    "InputError", "Layout", "Mcsr", "OutputError", "RequestError", "Sell", "SpioError", "SpioWarning", "UsageError",
    "convert", "from_scipy", "info", "read", "verify", "write",
]  # fmt: skip

if TYPE_CHECKING:
    from spio_cli.api import convert, from_scipy, info, read, verify, write
    from spio_cli.core.errors import (
        CheckError,
        InputError,
        OutputError,
        RequestError,
        SpioError,
        SpioWarning,
        UsageError,
    )
    from spio_cli.layouts.bell import Bell
    from spio_cli.layouts.bsc import Bsc
    from spio_cli.layouts.bsr import Bsr
    from spio_cli.layouts.coo import Coo
    from spio_cli.layouts.coo_aos import CooAos
    from spio_cli.layouts.csc import Csc
    from spio_cli.layouts.csr import Csr
    from spio_cli.layouts.dense import Dense
    from spio_cli.layouts.dia import Dia
    from spio_cli.layouts.ell import Ell
    from spio_cli.layouts.hell import Hell
    from spio_cli.layouts.hyb import Hyb
    from spio_cli.layouts.mcsr import Mcsr
    from spio_cli.layouts.sell import Sell
    from spio_cli.layouts.shared.base import Layout
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `spio --help` loads no NumPy."""
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module 'spio_cli' has no attribute {name!r}")
        if name.islower():
            return getattr(import_module("spio_cli.api"), name)
        if name.endswith(("Error", "Warning")):
            return getattr(import_module("spio_cli.core.errors"), name)
        module = {"Layout": "shared.base", "CooAos": "coo_aos"}.get(name, name.lower())
        return getattr(import_module(f"spio_cli.layouts.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
