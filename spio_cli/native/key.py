"""Everything that a kernel's machine code depends on, found without importing numba."""

import os
import sys
import zlib
from functools import cache
from importlib.util import find_spec

from spio_cli.native import processor

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_WITHOUT_EFFECT = ("NUMBA_CACHE_DIR", "NUMBA_DISABLE_JIT", "NUMBA_NUM_THREADS")


def shipping_key(module: str, name: str, signature: tuple[str, ...], instruction_set: str) -> bytes:
    """What decides whether finished code is right here: spio's own sources, the system and the instructions.

    The code calls nothing of numba's, llvmlite's or Python's, and its calling convention was tried where it was made.
    So a wheel's kernels serve with any version of those.
    """
    parts = [module, name, *signature, _sources(module), _compiler_sources(), sys.platform, instruction_set, "\0"]
    return "\n".join(parts).encode()


def kernel_key(module: str, name: str, signature: tuple[str, ...]) -> bytes:
    """The cache also goes by the toolchain, so that a fault in one version of it does not outlive that version."""
    return shipping_key(module, name, (*signature, _toolchain()), processor.instruction_set())


@cache
def _sources(module: str) -> str:
    """Hashes of the module and of every project module that it imports with `from`, however indirectly."""
    hashes: dict[str, str] = {}
    waiting = [module]
    while waiting:
        current = waiting.pop()
        if current not in hashes:
            source = _read(_path_of(current) + ".py")
            hashes[current] = _hash(source)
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
def _compiler_sources() -> str:
    names = ("compiler.py", "mcjit.py", "processor.py")
    return " ".join(_hash(_read(os.path.join(os.path.dirname(__file__), name))) for name in names)


@cache
def _toolchain() -> str:
    files = []
    for package in ("numba", "llvmlite"):
        spec = find_spec(package)
        folder = os.path.dirname(spec.origin or "") if spec else ""
        files.append(os.path.join(folder, "_version.py"))
    hashes = [_hash(_read(file)) for file in files]
    settings = [
        f"{name}={value!r}"
        for name, value in sorted(os.environ.items())
        if name.startswith("NUMBA_") and name not in _WITHOUT_EFFECT
    ]
    return " ".join([sys.implementation.cache_tag, *hashes, *settings])


def _hash(source: bytes) -> str:
    """The same with every Python, which `importlib.util.source_hash` is not; and hashlib is slow to import."""
    return f"{zlib.crc32(source):08x}{zlib.adler32(source):08x}"


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
