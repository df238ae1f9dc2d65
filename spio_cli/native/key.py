"""Everything that a kernel's machine code depends on, found without importing numba."""

import os
import sys
from functools import cache
from importlib.util import find_spec, source_hash

from spio_cli.native import processor

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_WITHOUT_EFFECT = ("NUMBA_CACHE_DIR", "NUMBA_DISABLE_JIT", "NUMBA_NUM_THREADS")


def kernel_key(module: str, name: str, signature: tuple[str, ...]) -> bytes:
    parts = [module, name, *signature, _sources(module), _toolchain(), processor.instruction_set(), "\0"]
    return "\n".join(parts).encode()


@cache
def _sources(module: str) -> str:
    """Hashes of the module and of every project module that it imports with `from`, however indirectly."""
    hashes: dict[str, str] = {}
    waiting = [module]
    while waiting:
        current = waiting.pop()
        if current not in hashes:
            source = _read(_path_of(current) + ".py")
            hashes[current] = source_hash(source).hex()
            waiting += _imported_by(source)
    return " ".join(hashes.values())


def _imported_by(source: bytes) -> list[str]:
    modules = []
    for statement in f"\n{source.decode()}".split("\nfrom spio_cli")[1:]:
        below, _, rest = statement.partition(" import ")
        parent = f"spio_cli{below}"
        modules.append(parent)
        if os.path.isdir(_path_of(parent)):  # what comes from a package may be a module
            names = rest[1 : rest.index(")")] if rest.startswith("(") else rest.partition("\n")[0]
            modules += [f"{parent}.{name}" for name in names.replace(",", " ").split()]
    return modules


def _path_of(module: str) -> str:
    return os.path.join(_ROOT, *module.split("."))


@cache
def _toolchain() -> str:
    files = [os.path.join(os.path.dirname(__file__), name) for name in ("compiler.py", "mcjit.py", "processor.py")]
    for package in ("numba", "llvmlite"):
        spec = find_spec(package)
        folder = os.path.dirname(spec.origin or "") if spec else ""
        files.append(os.path.join(folder, "_version.py"))
    hashes = [source_hash(_read(file)).hex() for file in files]
    settings = [
        f"{name}={value!r}"
        for name, value in sorted(os.environ.items())
        if name.startswith("NUMBA_") and name not in _WITHOUT_EFFECT
    ]
    return " ".join([sys.platform, *hashes, *settings])


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
