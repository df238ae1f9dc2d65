"""Every codec and what it can hold, declared without importing NumPy or the codec itself."""

import re
from collections.abc import Callable
from typing import Any

from spio_cli.codecs.spec import (
    INPUT_ARRAYS,
    INPUT_BASE,
    INPUT_COLUMNS,
    INPUT_DECIMAL,
    INPUT_DIALECT,
    INPUT_DTYPE,
    INPUT_HEADER,
    INPUT_LABEL_COLUMNS,
    INPUT_MISSING,
    INPUT_SHAPE,
    INPUT_SKIP,
    INPUT_TOTALS,
    CodecSpec,
)
from spio_cli.core.errors import unknown_name
from spio_cli.core.names import PATTERN, SYMMETRIES, VALUE_TYPES
from spio_cli.core.options.kinds import OneOf, Switch, Whole
from spio_cli.files import compression
from spio_cli.layouts.registry import LAYOUTS

EVERY_LAYOUT = tuple(LAYOUTS)
EVERY_DTYPE = (*VALUE_TYPES, PATTERN)
EVERY_WIDTH = ("i32", "i64", "u16")

# Other programs read a number in text as a double, so narrower types are widened first.
_TEXT_DTYPES = ("float64", "complex128", "int64", PATTERN)
# A Harwell-Boeing file may be named after its type: values, structure, and "a" for assembled.
_HARWELL_EXTENSIONS = (".hb", *(f".{values}{structure}a" for values in "rcp" for structure in "usrhz"))
# Version 4 has no magic, only a first variable: type, shape, imaginary flag, and a name with its length.
_MAT_4 = rb"([\0-\x34]\0\0\0.{8}[\0\x01]\0\0\0.\0\0\0|\0\0[\x03\x04].{9}\0\0\0[\0\x01]\0\0\0.)[A-Za-z]\w*\0"
# Before POSIX, tar had no mark: only a name, and then its mode, owner, size, time and checksum in octal.
_OLD_TAR = rb"[^\0].{98}\0[0-7 \0]{48}[0-7 ]{6}[0-7 \0][ \0]"
RANKED_NAME = r"(?s)(.*)\.([0-9]{5})((?:\.bin)?(?:\.(?:gz|bz2|xz|zstd?))?)"
TABLE_CORNER = "spio_labels"
_HDF5 = rb"(.{512})?\x89HDF\r\n\x1a\n"
_ANNDATA: dict[str, Any] = {
    "restores_types": ("csr", "csc", "dense"),
    "family": "AnnData",
    "axes": ("cells", "genes"),
    "layouts": ("csr", "csc", "dense"),
    "dtypes": VALUE_TYPES,
    "several": "objects",
    "labels": "ids",
    "label_columns": (None, None),
    "takes_values": True,
    "piecewise": True,
    "streams": True,
    "duplicates": False,
    "any_order": True,
}


def _is_in_a_zarr_store(name: str, head: bytes) -> bool:
    return name.endswith((".zgroup", ".zarray", "zarr.json"))


def _mentions(*words: bytes) -> Callable[[str, bytes], bool]:
    return lambda name, head: any(word in head.lower() for word in words)


def _is_named_after_a_rank(name: str, head: bytes) -> bool:
    has_number = any(word.isdigit() for word in name.split("."))  # spares most runs compiling the pattern
    return has_number and bool(re.fullmatch(RANKED_NAME, name))


def _starts_with_a_number(name: str, head: bytes) -> bool:
    """Blanks and signs may come before it, but no letter and no comment."""
    first = next((char for char in map(chr, head) if char.isascii() and (char.isalnum() or char in "%_")), "")
    return first.isdigit()


def _starts_like_mps(name: str, head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith((b"*", b"NAME", b"ROWS", b"OBJSENSE"))


# In the order in which they are tried on a file's content.
CODECS = {
    codec.name: codec
    for codec in (
        CodecSpec(
            "rocsparseio",
            "the container of rocSPARSE and rocALUTION",
            (".rocsparseio", ".rsio"),
            signature=rb"ROCSPARSEIO\.",
            layouts=EVERY_LAYOUT,
            dtypes=VALUE_TYPES,
            bases=(0, 1),
            several="objects",
            appends=True,
            keeps_names=True,
            read_options=(INPUT_DIALECT,),
            piecewise=True,
            streams=True,
            prefers_float=True,
            dialects=("rocsparse", "rocalution"),
        ),
        CodecSpec(
            "rocalution",
            "rocALUTION's binary CSR",
            (".csr",),
            signature=rb"#rocALUTION binary (csr|vector) file\n",
            clue=_mentions(b"#rocalution"),
            signature_is_text=True,
            layouts=("csr",),
            dtypes=("float64", "complex128"),
            index_types=("i32",),
            piecewise=True,
            streams=True,
            read_options=(INPUT_DTYPE,),
            fallback="rocsparseio",
        ),
        CodecSpec(
            "petsc",
            "PETSc's binary viewer",
            (".petsc",),
            signature=rb"(\0{4})?\0\x12\x7b[\x4e\x50\x52]",
            layouts=("csr", "dense"),
            dtypes=("float64", "float32", "complex128", "complex64"),
            only_on_request=("float32", "complex64"),
            several="objects",
            rhs_by_position=True,
            one_dtype=True,
            piecewise=True,
            streams=True,
            duplicates=False,
            read_options=(INPUT_DTYPE,),
            unrecorded=("input_dtype",),
        ),
        CodecSpec(
            "tar",
            "an archive of matrix files, as SuiteSparse serves them",
            (".tar", ".tgz"),
            signature=rb".{257}ustar[\0 ]|" + _OLD_TAR,
            is_archive=True,
        ),
        CodecSpec("ginkgo", "Ginkgo's binary form", (), signature=rb"GINKGO"),
        CodecSpec(
            "hypre",
            "hypre's IJ matrices and vectors, as text or binary, with a file for each rank",
            (".00000",),
            clue=_is_named_after_a_rank,
            claims_by_name=False,
            layouts=("coo", "dense"),
            dtypes=("float64",),
            bases=(0, 1),
            several="vectors",
            by_rank=True,
            piecewise=True,
            duplicates=False,
            any_order=True,
            variants={".bin": "binary"},
        ),
        CodecSpec(
            "big-ann",
            "the binary CSR of the big-ann benchmarks",
            (),
            module="big_ann",
            signature=rb"(.{5}\0{3}){3}\0{8}",
            any_order=True,
        ),
        CodecSpec(
            "hipsparse",
            "the binary CSR of hipSPARSE's tests",
            (".bin",),
            signature=rb"(...[\0-\x7f]){3}\0{4}",
            layouts=("csr",),
            dtypes=("float64",),
            index_types=("i32",),
            piecewise=True,
            streams=True,
        ),
        CodecSpec(
            "mat",
            "MATLAB: versions 4, 5 and 7.3 are read, and 5 is written",
            (".mat",),
            signature=rb"MATLAB \d\.\d MAT-file|.{124}(\0[\x01\x02]IM|[\x01\x02]\0MI)|" + _MAT_4,
            layouts=("csc", "dense"),
            dtypes=("float64", "complex128", PATTERN),
            restores_types=("dense",),
            index_types=("i32",),
            several="objects",
            keeps_names=True,
            piecewise=True,
            streams=True,
            duplicates=False,
        ),
        CodecSpec("h5ad", "AnnData, as scanpy keeps cells × genes", (".h5ad",), signature=_HDF5, **_ANNDATA),
        CodecSpec(
            "zarr",
            "AnnData in a zarr folder",
            (".zarr",),
            clue=_is_in_a_zarr_store,
            description_file=".zgroup",
            **_ANNDATA,
        ),
        CodecSpec(
            "10x-h5",
            "Cell Ranger's genes × cells in HDF5",
            (),
            borrowed_extension=".h5",
            module="tenx_h5",
            signature=_HDF5,
            axes=("genes", "cells"),
            layouts=("csc",),
            dtypes=("float64", "float32", "int32", "int64"),
            labels="ids",
            label_columns=(None, ("filtered_barcodes",)),
            takes_values=True,
            piecewise=True,
            streams=True,
            duplicates=False,
            any_order=True,
        ),
        CodecSpec(
            "binsparse",
            "Binsparse in HDF5",
            (".bsp.h5", ".h5", ".hdf5", ".bsp"),
            signature=_HDF5,
            layouts=("csr", "csc", "coo", "dense"),
            dtypes=EVERY_DTYPE,
            index_types=EVERY_WIDTH,
            symmetries=SYMMETRIES,
            marks_symmetry_unasked=False,
            dense_in_full=True,  # readers expect `structure` of sparse formats only
            several="objects",
            keeps_names=True,
            piecewise=True,
            streams=True,
            duplicates=False,
        ),
        CodecSpec(
            "npz",
            "SciPy's sparse formats, and any other layout as named NumPy arrays",
            (".npz",),
            signature=rb"PK\x03\x04",
            layouts=EVERY_LAYOUT,
            dtypes=EVERY_DTYPE,
            only_on_request=(PATTERN,),  # SciPy's sums of bool stop at True
            read_options=(INPUT_BASE,),
            index_types=EVERY_WIDTH,
            bases=(0, 1),
            piecewise=True,
            streams=True,
            any_order=True,
        ),
        CodecSpec("zip", "an archive of matrix files", (".zip",), signature=rb"PK(\x03\x04|\x05\x06)", is_archive=True),
        CodecSpec(
            "raw",
            "a folder with a bare file for each array, and a description in JSON",
            (".raw",),
            signature=rb'\s*\{.*"spio-raw"',
            clue=_mentions(b"spio-raw"),
            signature_is_text=True,
            write_options=(
                Switch("Add x, y = Ax and a C header to a raw folder, for a kernel's unit test.", name="fixture"),
                Whole(
                    "Make the fixture's x a table X this wide, for SpMM.",
                    name="fixture_columns",
                    least=1,
                    most=1 << 20,
                    metavar="K",
                ),
                OneOf(
                    "Whether that X and its Y are stored by rows or by columns.",
                    ("row", "column"),
                    name="x_order",
                    shown_default="row",
                ),
            ),
            layouts=EVERY_LAYOUT,
            dtypes=EVERY_DTYPE,
            index_types=EVERY_WIDTH,
            bases=(0, 1),
            piecewise=True,
            streams=True,
            keeps_names=True,
            adds_objects=True,  # the vectors of a fixture
            description_file="spio.json",
        ),
        CodecSpec(
            "10x",
            "Cell Ranger's folder of a matrix, its features and its barcodes",
            (),
            module="tenx",
            name_ending="matrix.mtx",
            axes=("genes", "cells"),
            layouts=("coo",),
            dtypes=("float64", "int64"),
            bases=(1,),
            labels="ids",
            label_columns=(
                ("gene_ids", "name", "type", "chromosome", "start", "end", "gene_symbols", "feature_types"),
                (),
            ),
            piecewise=True,
            streams=True,
            by_columns=True,
            any_order=True,
            read_options=(INPUT_BASE, INPUT_COLUMNS, INPUT_DTYPE),
        ),
        CodecSpec(
            "amgx",
            "AMGX's Matrix Market, with its diagonal, right-hand side and solution",
            (),
            clue=_mentions(b"%%amgx", b"%%nvamg"),
            any_order=True,
        ),
        CodecSpec(
            "abaqus",
            "the stiffness and mass matrices of Abaqus",
            (),
            clue=_starts_with_a_number,
            any_order=True,
        ),
        CodecSpec(
            "mtx",
            "Matrix Market",
            (".mtx", ".mm"),
            layouts=("coo", "dense"),
            dtypes=EVERY_DTYPE,
            bases=(1,),
            symmetries=SYMMETRIES,
            piecewise=True,
            streams=True,
            any_order=True,
            read_options=(INPUT_BASE, INPUT_COLUMNS, INPUT_DTYPE),
            module="matrix_market",
        ),
        CodecSpec(
            "npy",
            "one dense NumPy array",
            (".npy",),
            signature=rb"\x93NUMPY",
            layouts=("dense",),
            dtypes=VALUE_TYPES,
        ),
        CodecSpec(
            "parquet",
            "an edge table in Parquet",
            (".parquet",),
            signature=rb"PAR1",
            layouts=("coo",),
            dtypes=EVERY_DTYPE,
            bases=(0, 1),
            labels="nodes",
            piecewise=True,
            streams=True,
            any_order=True,
            read_options=(INPUT_BASE, INPUT_COLUMNS, INPUT_DIALECT, INPUT_LABEL_COLUMNS, INPUT_SHAPE),
        ),
        CodecSpec(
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
            keeps_names=True,
            dense_in_full=True,
            variants=dict.fromkeys(_HARWELL_EXTENSIONS, "harwell-boeing"),
            module="rutherford_boeing",
        ),
        CodecSpec("mps", "linear and quadratic programs in MPS and QPS", (), clue=_starts_like_mps, any_order=True),
        CodecSpec(
            "bsmtx",
            "rocSPARSE's pattern BSR",
            (".bsmtx",),
            layouts=("bsr",),
            dtypes=(PATTERN,),
            read_options=(INPUT_BASE,),
        ),
        CodecSpec(
            "csr-text",
            "sizes, pointers, columns and values, as PARDISO, HiOp, hypre and Ligra write them",
            (),
            module="csr_text",
            any_order=True,
            read_options=(INPUT_SHAPE,),
        ),
        CodecSpec(
            "arrays",
            "any sparse arrays in HDF5, NetCDF-4, npz, npy or MAT, which --input-arrays names",
            (),
            clue=lambda name, head: False,
            any_order=True,
            read_options=(INPUT_ARRAYS, INPUT_BASE, INPUT_SHAPE),
        ),
        CodecSpec(
            "smtx",
            "the pattern CSR of DLMC",
            (".smtx",),
            layouts=("csr",),
            dtypes=(PATTERN,),
            dialects=("rocsparse",),
            read_options=(INPUT_BASE,),
        ),
        CodecSpec(
            "text",
            "the dump of rocsparseio-convert",
            (".txt",),
            reads=False,
            module="rocsparseio_dump",
            layouts=("csr",),
            dtypes=("float64", "complex128", "int64"),
            piecewise=True,
            streams=True,
        ),
        CodecSpec("octave", "Octave's text `save`", (), any_order=True),
        CodecSpec(
            "petsc-text",
            "what PETSc's -mat_view prints",
            (),
            module="petsc_text",
            any_order=True,
            read_options=(INPUT_SHAPE,),
            unrecorded=("input_shape",),
        ),
        CodecSpec("dimacs", "the graphs of the DIMACS challenges", (), any_order=True),
        CodecSpec("pajek", "Pajek's networks and projects", (), any_order=True),
        CodecSpec(
            "libsvm",
            "libsvm and svmlight, with their targets and query ids",
            (".svm", ".libsvm", ".svmlight"),
            layouts=("csr",),
            dtypes=("float64",),
            restores_types=("dense",),
            bases=(1, 0),
            several="objects",
            adds_objects=True,
            piecewise=True,
            duplicates=False,
            claims_by_name=False,
            read_options=(INPUT_BASE, INPUT_DIALECT, INPUT_SHAPE),
            unrecorded=("input_base", "input_shape"),
        ),
        CodecSpec(
            "metis",
            "the graphs of METIS",
            (".graph", ".metis", ".mgraph"),
            layouts=("csr",),
            dtypes=("int64", "float64", PATTERN),
            bases=(1,),
            several="objects",
            piecewise=True,
            duplicates=False,
            any_order=True,
            claims_by_name=False,
            read_options=(INPUT_BASE,),
        ),
        CodecSpec(
            "table",
            "a dense table in CSV or TSV, with or without labels",
            (),
            borrowed_extension=".csv",
            layouts=("dense",),
            dtypes=("float64", "int64"),
            labels="ids",
            own_marks=(TABLE_CORNER.encode(),),
            last_resort=True,
            read_options=(
                INPUT_DECIMAL,
                INPUT_DTYPE,
                INPUT_HEADER,
                INPUT_LABEL_COLUMNS,
                INPUT_MISSING,
                INPUT_SKIP,
                INPUT_TOTALS,
            ),
            variants={".csv": "csv", ".tsv": "tsv", ".txt": "tsv"},
        ),
        CodecSpec(
            "edges",
            "edge lists and triplets: SNAP, KONECT, CSparse, CSV, TSV",
            (".edges", ".csv", ".tsv", ".edgelist", ".el"),
            layouts=("coo",),
            dtypes=_TEXT_DTYPES,
            bases=(0, 1),
            piecewise=True,
            streams=True,
            streams_only_floats=True,
            any_order=True,
            last_resort=True,
            own_marks=(
                b"# spio: ",
                b"source_name,target_name",
                b"source_name\ttarget_name",
                b"row_name,col_name",
                b"row_name\tcol_name",
            ),
            labels="nodes",
            read_options=(
                INPUT_BASE,
                INPUT_COLUMNS,
                INPUT_DECIMAL,
                INPUT_DTYPE,
                INPUT_DIALECT,
                INPUT_SHAPE,
                INPUT_SKIP,
            ),
            variants={".csv": "csv", ".tsv": "tsv"},
        ),
    )
}

# A Python caller's matrix is in no file, and these stand for its codec.
LAYOUT = CodecSpec("memory", "a layout in memory", extensions=())
ARRAYS = LAYOUT._replace(summary="arrays of SciPy or NumPy", any_order=True)

_ALIASES = {"matrix-market": "mtx", "matrix_market": "mtx", "matrixmarket": "mtx", "hb": "rb"}


def named(name: str) -> CodecSpec:
    """The codec with this name, or with this extension."""
    word = name.lower()
    codec = CODECS.get(_ALIASES.get(word, word)) or for_path(f"name.{word.lstrip('.')}")
    if codec is None:
        raise unknown_name("codec", name, CODECS)
    return codec


def for_path(path: str) -> CodecSpec | None:
    name = compression.of_name(path.rstrip("/"))[0].lower()
    return next((codec for codec in CODECS.values() if name.endswith(codec.extensions)), None)
