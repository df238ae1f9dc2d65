"""Read, write, convert, describe and verify sparse matrices. The names in `__all__` are public; all else is private."""

from importlib import import_module

from spio_cli.core.version import __version__ as __version__

_ERRORS = ("CheckError", "InputError", "OutputError", "RequestError", "SpioError", "SpioWarning", "UsageError")
_FUNCTIONS = (
    "as_layout",
    "convert",
    "diff",
    "from_scipy",
    "generate",
    "info",
    "join",
    "operator",
    "preconditioner",
    "read",
    "solve",
    "verify",
    "write",
)
_HOMES = {
    **dict.fromkeys(_FUNCTIONS, "spio_cli.api"),
    **dict.fromkeys(_ERRORS, "spio_cli.core.errors"),
    "Layout": "spio_cli.layouts.shared.base",
    "Conversion": "spio_cli.saving.report",
    "Diff": "spio_cli.checks.compare.report",
    "Info": "spio_cli.analysis.report",
    "Solution": "spio_cli.solving.report",
    "Verification": "spio_cli.checks.verify.report",
}


def _homes() -> dict[str, str]:
    """The module of each public name."""
    from spio_cli.layouts.registry import LAYOUTS

    return _HOMES | {spec.class_name: spec.module_name for spec in LAYOUTS.values()}


def __getattr__(name: str) -> object:
    """Import on first use, so that `spio --help` loads no NumPy."""
    if name == "__all__":
        return __dir__()
    home = _homes().get(name)
    if home is None:
        raise AttributeError(f"module 'spio_cli' has no attribute {name!r}")
    from spio_cli import library

    return library.public(name) if name in _FUNCTIONS else getattr(import_module(home), name)


def __dir__() -> list[str]:
    return sorted(_homes())
