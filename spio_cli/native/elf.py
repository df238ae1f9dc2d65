"""Link an x86-64 ELF object into this process. Importing llvmlite to do it would take a third of a small job."""

import ctypes
import mmap
import os
import struct
import sys
from typing import NamedTuple

ENTRY = "spio_kernel"
SUPPORTED = sys.platform == "linux" and os.uname().machine == "x86_64" and sys.maxsize > 2**32

_SYMBOL_TABLE, _RELOCATIONS, _ZERO_FILLED = 2, 4, 8
_ALLOCATED = 2
_ABSOLUTE, _RELATIVE, _THROUGH_TABLE = (1,), (2, 4), (9, 41, 42)
# Each symbol gets a slot: its address, then `jmp [rip - 14]`, which jumps to that address.
_SLOT = struct.Struct("<Q8s")
_JUMP = b"\xff\x25\xf2\xff\xff\xff"

_images: list[mmap.mmap] = []


class LoadError(Exception):
    """The object route does not work for this kernel here."""


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    target: int
    alignment: int
    entry_size: int


def library_symbol(name: str) -> int:
    """The address of a function of libc or libm."""
    libraries = {"linux": ("libc.so.6", "libm.so.6"), "win32": ("ucrtbase",)}.get(sys.platform, ("libSystem.dylib",))
    for library in libraries:
        try:
            return ctypes.cast(ctypes.CDLL(library)[name], ctypes.c_void_p).value or 0
        except (OSError, AttributeError):
            continue
    raise LoadError(f"{name} is in neither libc nor libm")


def load(code: bytes) -> int:
    """Map the object as read-only code and return the address of its entry point."""
    (table,), (count,) = struct.unpack_from("<Q", code, 40), struct.unpack_from("<H", code, 60)
    sections = [_Section(*struct.unpack_from("<IIQQQQIIQQ", code, table + 64 * k)) for k in range(count)]
    symbol_table = next(section for section in sections if section.kind == _SYMBOL_TABLE)
    symbols = list(struct.iter_unpack("<IBBHQQ", _contents(code, symbol_table)))
    names = _contents(code, sections[symbol_table.link])

    starts, size = _arrange(sections, _SLOT.size * len(symbols))
    image = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    origin = ctypes.addressof(ctypes.c_char.from_buffer(image))
    for number, start in starts.items():
        if sections[number].kind != _ZERO_FILLED:
            image[start : start + sections[number].size] = _contents(code, sections[number])

    addresses, entry = {}, 0
    for number, (name_at, _, _, home, value, _) in enumerate(symbols):
        name = names[name_at : names.index(0, name_at)].decode()
        imported = home == 0 and bool(name)
        address = library_symbol(name) if imported else origin + starts.get(home, 0) + value
        _SLOT.pack_into(image, _SLOT.size * number, address, _JUMP)
        addresses[number] = origin + _SLOT.size * number + 8 if imported else address
        entry = address if name == ENTRY else entry
    for section in sections:
        if section.kind == _RELOCATIONS and section.target in starts:
            _relocate(image, origin, starts[section.target], _contents(code, section), addresses)

    protection = mmap.PROT_READ | mmap.PROT_EXEC
    if not entry or ctypes.CDLL(None).mprotect(ctypes.c_void_p(origin), ctypes.c_size_t(size), protection):
        raise LoadError("the code cannot be made executable")
    _images.append(image)
    return entry


def _contents(code: bytes, section: _Section) -> bytes:
    return code[section.offset : section.offset + section.size]


def _arrange(sections: list[_Section], size: int) -> tuple[dict[int, int], int]:
    starts = {}
    for number, section in enumerate(sections):
        if section.flags & _ALLOCATED:
            size += -size % max(section.alignment, 1)
            starts[number] = size
            size += section.size
    return starts, size


def _relocate(image: mmap.mmap, origin: int, start: int, relocations: bytes, addresses: dict[int, int]) -> None:
    for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", relocations):
        site = start + offset
        if kind in _ABSOLUTE:
            struct.pack_into("<Q", image, site, addresses[symbol] + addend)
        elif kind in _RELATIVE:
            struct.pack_into("<i", image, site, addresses[symbol] + addend - origin - site)
        elif kind in _THROUGH_TABLE:
            struct.pack_into("<i", image, site, _SLOT.size * symbol + addend - site)
        else:
            raise LoadError(f"relocation type {kind} is unknown")
