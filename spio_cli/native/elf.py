"""Link an x86-64 ELF object into this process. Importing llvmlite to do it would take a third of a small job."""

import ctypes
import mmap
import os
import struct
import sys
from functools import cache
from typing import NamedTuple

from spio_cli.native.errors import LoadError

ENTRY = "spio_kernel"
SUPPORTED = sys.platform == "linux" and os.uname().machine == "x86_64" and sys.maxsize > 2**32

_SECTION_TABLE_AT = 40  # in the file's header
_SECTION_COUNT_AT = 60
_SECTION_NAMES_AT = 62
_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_RELOCATION = struct.Struct("<QIIq")

# Kinds of section, and flags of one.
_SYMBOL_TABLE = 2
_RELOCATIONS = 4
_ZERO_FILLED = 8
_WRITABLE = 1
_ALLOCATED = 2
_UNDEFINED = 0  # the section of an imported symbol

# Kinds of relocation, after R_X86_64_.
_ABSOLUTE = (1,)  # 64
_RELATIVE = (2, 4)  # PC32, PLT32
_THROUGH_TABLE = (9, 41, 42)  # GOTPCREL, GOTPCRELX, REX_GOTPCRELX

# Each symbol gets a slot: its address, then `jmp [rip - 14]`, which jumps to that address.
_SLOT = struct.Struct("<Q8s")
_JUMP = b"\xff\x25\xf2\xff\xff\xff"
_JUMP_AT = 8

_C_LIBRARIES = {"linux": ("libc.so.6", "libm.so.6"), "win32": ("ucrtbase",)}

_images: list[mmap.mmap] = []


class _ElfSection(NamedTuple):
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


class _Symbol(NamedTuple):
    name: int
    kind: int
    visibility: int
    section: int
    value: int
    size: int


def library_symbol(name: str) -> int:
    """The address of a function of libc or libm."""
    for library in _C_LIBRARIES.get(sys.platform, ("libSystem.dylib",)):
        try:
            return ctypes.cast(_library(library)[name], ctypes.c_void_p).value or 0
        except (OSError, AttributeError):
            continue
    raise LoadError(f"{name} is in neither libc nor libm")


def load(code: bytes) -> int:
    """Map the object as read-only code and return the address of its entry point."""
    sections = _sections(code)
    if _has_variables(code, sections):
        raise LoadError("the object has a writable section")  # its first write would end the process
    symbol_table = next(section for section in sections if section.kind == _SYMBOL_TABLE)
    symbols = [_Symbol._make(fields) for fields in _SYMBOL.iter_unpack(_contents(code, symbol_table))]
    names = _contents(code, sections[symbol_table.link])

    starts, size = _arrange(sections, _SLOT.size * len(symbols))
    image = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    origin = ctypes.addressof(ctypes.c_char.from_buffer(image))
    for number, start in starts.items():
        section = sections[number]
        if section.kind != _ZERO_FILLED:
            image[start : start + section.size] = _contents(code, section)

    addresses = {}
    entry = 0
    for number, symbol in enumerate(symbols):
        name = names[symbol.name : names.index(0, symbol.name)].decode()
        slot = _SLOT.size * number
        if name and symbol.section == _UNDEFINED:
            address = library_symbol(name)
            addresses[number] = origin + slot + _JUMP_AT  # the library may be too far for a 32-bit call
        else:
            address = origin + starts.get(symbol.section, 0) + symbol.value
            addresses[number] = address
        _SLOT.pack_into(image, slot, address, _JUMP)
        if name == ENTRY:
            entry = address
    for section in sections:
        if section.kind == _RELOCATIONS and section.target in starts:
            _relocate(image, origin, starts[section.target], _contents(code, section), addresses)

    protection = mmap.PROT_READ | mmap.PROT_EXEC
    if not entry or _library(None).mprotect(ctypes.c_void_p(origin), ctypes.c_size_t(size), protection):
        raise LoadError("the code cannot be made executable")
    _images.append(image)
    return entry


@cache
def _library(name: str | None) -> ctypes.CDLL:
    return ctypes.CDLL(name)


def _sections(code: bytes) -> list[_ElfSection]:
    (table,) = struct.unpack_from("<Q", code, _SECTION_TABLE_AT)
    (count,) = struct.unpack_from("<H", code, _SECTION_COUNT_AT)
    headers = code[table : table + count * _SECTION.size]
    return [_ElfSection._make(fields) for fields in _SECTION.iter_unpack(headers)]


def _has_variables(code: bytes, sections: list[_ElfSection]) -> bool:
    """Constants that hold addresses are marked as writable too, but only so that they can be relocated."""
    (table,) = struct.unpack_from("<H", code, _SECTION_NAMES_AT)
    names = _contents(code, sections[table])
    writable = [section for section in sections if section.flags & _WRITABLE and section.size]
    return not all(names.startswith(b".data.rel.ro", section.name) for section in writable)


def _contents(code: bytes, section: _ElfSection) -> bytes:
    return code[section.offset : section.offset + section.size]


def _arrange(sections: list[_ElfSection], size: int) -> tuple[dict[int, int], int]:
    starts = {}
    for number, section in enumerate(sections):
        if section.flags & _ALLOCATED:
            padding = -size % max(section.alignment, 1)
            size += padding
            starts[number] = size
            size += section.size
    return starts, size


def _relocate(image: mmap.mmap, origin: int, start: int, relocations: bytes, addresses: dict[int, int]) -> None:
    for offset, kind, symbol, addend in _RELOCATION.iter_unpack(relocations):
        site = start + offset
        if kind in _ABSOLUTE:
            struct.pack_into("<Q", image, site, addresses[symbol] + addend)
        elif kind in _RELATIVE:
            struct.pack_into("<i", image, site, addresses[symbol] + addend - origin - site)
        elif kind in _THROUGH_TABLE:
            struct.pack_into("<i", image, site, _SLOT.size * symbol + addend - site)
        else:
            raise LoadError(f"relocation type {kind} is unknown")
