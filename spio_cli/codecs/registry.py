"""Every codec and what it can hold, declared without importing NumPy or the codec itself."""

from importlib import import_module
from typing import Any, NamedTuple

from spio_cli.core import compression
from spio_cli.core.options import SYMMETRIES, VALUE_TYPES, unknown_name
from spio_cli.layouts.registry import LAYOUTS

PATTERN = "bool"
"""The value type of a matrix that has positions and no values."""

EVERY_LAYOUT = tuple(LAYOUTS)
EVERY_DTYPE = (*VALUE_TYPES, PATTERN)
EVERY_WIDTH = ("i32", "i64", "u16")


class Codec(NamedTuple):
    name: str
    summary: str
    extensions: tuple[str, ...]
    signature: bytes | None = None  # a regular expression for the first bytes; without one, `recognise` decides
    reads: bool = True
    layouts: tuple[str, ...] = ()  # those that it writes, the default first; none if it only reads
    dtypes: tuple[str, ...] = ()
    index_types: tuple[str, ...] = ("i32", "i64")
    bases: tuple[int, ...] = (0,)  # the default first
    symmetries: tuple[str, ...] = ("general",)
    several: str = ""  # what may follow the main matrix: "objects", "vectors", or nothing
    one_dtype: bool = False  # what follows must have the main matrix's value type
    appends: bool = False
    banded: bool = False  # written piece by piece, so it can hold more than fits in memory
    duplicates: bool = True  # may hold a position twice
    any_order: bool = False  # its rules allow unsorted and repeated entries
    prefers_float: bool = False  # integers and patterns from other codecs become float64 where that is exact
    dialects: tuple[str, ...] = ()  # for --dialect
    unrecorded: tuple[str, ...] = ()  # the reading options that stand for what its files do not say
    folder: bool = False
    fallback: str | None = None  # takes the layouts that this one lacks, when only the extension asked for this one
    package: str | None = None  # its module, if that is not its name

    @property
    def module(self) -> Any:
        return import_module(f"spio_cli.codecs.{self.package or self.name}")


# In the order in which they are tried on a file's content.
CODECS = {
    codec.name: codec
    for codec in (
        Codec(
            "rocsparseio",
            "the container of rocSPARSE and rocALUTION",
            (".rocsparseio", ".rsio"),
            signature=rb"ROCSPARSEIO\.",
            layouts=EVERY_LAYOUT,
            dtypes=VALUE_TYPES,
            bases=(0, 1),
            several="objects",
            appends=True,
            banded=True,
            prefers_float=True,
            dialects=("rocsparse", "rocalution"),
        ),
        Codec(
            "rocalution",
            "rocALUTION's binary CSR",
            (".csr",),
            signature=rb"#rocALUTION binary csr file\n",
            layouts=("csr",),
            dtypes=("float64", "complex128"),
            index_types=("i32",),
            banded=True,
            fallback="rocsparseio",
        ),
        Codec(
            "mtx",
            "Matrix Market",
            (".mtx", ".mm"),
            layouts=("coo", "dense"),
            dtypes=EVERY_DTYPE,
            bases=(1,),
            symmetries=SYMMETRIES,
            banded=True,
            any_order=True,
            package="matrix_market",
        ),
    )
}

_ALIASES = {"matrix-market": "mtx", "matrix_market": "mtx", "matrixmarket": "mtx", "hb": "rb"}


def named(name: str) -> Codec:
    """The codec with this name, or with this extension."""
    word = name.lower()
    codec = CODECS.get(_ALIASES.get(word, word)) or for_path(f"name.{word.lstrip('.')}")
    if codec is None:
        raise unknown_name("codec", name, CODECS)
    return codec


def for_path(path: str) -> Codec | None:
    name = compression.of_name(path.rstrip("/"))[0].lower()
    return next((codec for codec in CODECS.values() if name.endswith(codec.extensions)), None)
