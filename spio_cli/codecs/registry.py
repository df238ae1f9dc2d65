"""Every codec and what it can hold, declared without importing NumPy or the codec itself."""

from importlib import import_module
from typing import Any, NamedTuple

from spio_cli.core.options import SYMMETRIES, VALUE_TYPES, unknown_name
from spio_cli.files import compression
from spio_cli.layouts.registry import LAYOUTS

PATTERN = "bool"
"""The value type of a matrix that has positions and no values."""

EVERY_LAYOUT = tuple(LAYOUTS)
EVERY_DTYPE = (*VALUE_TYPES, PATTERN)
EVERY_WIDTH = ("i32", "i64", "u16")

# Other programs read a number in text as a double, so narrower types are widened first.
_TEXT_DTYPES = ("float64", "complex128", "int64", PATTERN)
# Version 4 has no magic, only a first variable: type, shape, imaginary flag, and a name with its length.
_MAT_4 = rb"([\0-\x34]\0\0\0.{8}[\0\x01]\0\0\0.\0\0\0|\0\0[\x03\x04].{9}\0\0\0[\0\x01]\0\0\0.)[A-Za-z]\w*\0"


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
    last_resort: bool = False  # any table of numbers looks like it
    fallback: str | None = None  # takes the layouts that this one lacks, when only the extension asked for this one
    package: str | None = None  # its module, if that is not its name

    @property
    def module(self) -> Any:
        return import_module(
            "spio_cli.codecs." + ("archives" if self.package == "archives" else f"formats.{self.package or self.name}")
        )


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
            "petsc",
            "PETSc's binary viewer",
            (".petsc",),
            signature=rb"(\0{4})?\0\x12\x7b[\x4e\x50]",
            layouts=("csr", "dense"),
            dtypes=("float64", "float32", "complex128", "complex64"),
            several="objects",
            one_dtype=True,
            banded=True,
            duplicates=False,
            unrecorded=("input_dtype",),
        ),
        Codec(
            "tar",
            "an archive of matrix files, as SuiteSparse serves them",
            (".tar", ".tgz"),
            signature=rb".{257}ustar[\0 ]",
            package="archives",
        ),
        Codec(
            "hipsparse",
            "the binary CSR of hipSPARSE's tests",
            (".bin",),
            signature=rb"(...[\0-\x7f]){3}\0{4}",
            layouts=("csr",),
            dtypes=("float64",),
            index_types=("i32",),
            banded=True,
        ),
        Codec(
            "mat",
            "MATLAB: versions 4, 5 and 7.3 are read, and 5 is written",
            (".mat",),
            signature=rb"MATLAB \d\.\d MAT-file|.{124}(\0[\x01\x02]IM|[\x01\x02]\0MI)|" + _MAT_4,
            layouts=("csc", "dense"),
            dtypes=("float64", "complex128", PATTERN),
            index_types=("i32",),
            several="objects",
            banded=True,
            duplicates=False,
        ),
        Codec(
            "binsparse",
            "Binsparse in HDF5",
            (".bsp.h5", ".h5", ".hdf5", ".bsp"),
            signature=rb"(.{512})?\x89HDF\r\n\x1a\n",
            layouts=("csr", "csc", "coo", "dense"),
            dtypes=EVERY_DTYPE,
            index_types=EVERY_WIDTH,
            symmetries=SYMMETRIES,
            several="objects",
            banded=True,
            duplicates=False,
        ),
        Codec(
            "npz",
            "SciPy's sparse formats, and any other layout as named NumPy arrays",
            (".npz",),
            signature=rb"PK\x03\x04",
            layouts=EVERY_LAYOUT,
            dtypes=EVERY_DTYPE,
            index_types=EVERY_WIDTH,
            bases=(0, 1),
            banded=True,
            any_order=True,
        ),
        Codec("zip", "an archive of matrix files", (".zip",), signature=rb"PK(\x03\x04|\x05\x06)", package="archives"),
        Codec(
            "raw",
            "a folder with a bare file for each array, and a description in JSON",
            (".raw",),
            signature=rb'\s*\{.*"spio-raw"',
            layouts=EVERY_LAYOUT,
            dtypes=EVERY_DTYPE,
            index_types=EVERY_WIDTH,
            bases=(0, 1),
            banded=True,
            folder=True,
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
        Codec(
            "rb",
            "Rutherford-Boeing and Harwell-Boeing",
            (".rb", ".hb", ".rua", ".rsa", ".rra", ".rza", ".cua", ".csa", ".cha", ".pua", ".psa", ".pra"),
            layouts=("csc",),
            dtypes=_TEXT_DTYPES,
            bases=(1,),
            symmetries=SYMMETRIES,
            several="vectors",
            one_dtype=True,
            any_order=True,
            package="rutherford_boeing",
        ),
        Codec("smtx", "the pattern CSR of DLMC", (".smtx",), layouts=("csr",), dtypes=(PATTERN,)),
        Codec("bsmtx", "rocSPARSE's pattern BSR", (".bsmtx",), layouts=("bsr",), dtypes=(PATTERN,)),
        Codec(
            "text",
            "the dump of rocsparseio-convert",
            (".txt",),
            reads=False,
            package="rocsparseio_dump",
            layouts=("csr",),
            dtypes=("float64", "complex128", "int64"),
            banded=True,
        ),
        Codec(
            "edges",
            "edge lists and triplets: SNAP, KONECT, CSparse, CSV, TSV",
            (".edges", ".csv", ".tsv", ".edgelist", ".el"),
            layouts=("coo",),
            dtypes=_TEXT_DTYPES,
            bases=(0, 1),
            banded=True,
            any_order=True,
            last_resort=True,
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
