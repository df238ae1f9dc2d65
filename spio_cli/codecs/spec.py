"""The declaration of a codec: all that can be said of it without importing NumPy or the codec itself."""

from collections.abc import Callable, Mapping
from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli.core.names import VALUE_TYPES
from spio_cli.core.options.declaring import Option
from spio_cli.core.options.kinds import OneOf, Sides, Switch, Text, ValueType, Whole, Words

if TYPE_CHECKING:
    from spio_cli.codecs.contract import Codec

# The reading options that several codecs have.
INPUT_BASE = OneOf[int | None]("What the indices count from, in a file that does not say.", (0, 1), name="input_base")
INPUT_DTYPE = ValueType(
    "The value type, where the file does not record it.", (*VALUE_TYPES, "float128"), name="input_dtype"
)
ORDERS = {"genes-by-cells": ("genes", "cells"), "cells-by-genes": ("cells", "genes")}
"""The dialects of a Matrix Market file of counts, with what its rows and columns are."""
INPUT_DIALECT = Words(
    "Whose conventions the file follows, where its content cannot tell. An edge list may have several, with commas.",
    (
        *("plain", "named", "undirected", "snap", "konect", "csparse", "calculix", "cholmod"),  # of edge lists
        *("multilabel", "weighted"),  # of libsvm
        *("rocsparse", "rocalution"),  # of rocsparseio
        *ORDERS,
    ),
    noun="dialect",
    name="input_dialect",
    metavar="NAME",
)
INPUT_SHAPE = Sides[Any]("The shape, where the file does not record it.", name="input_shape", names=("square", "fit"))
INPUT_HEADER = Switch("The first row of a table names its columns, even in numbers.", name="input_header")
INPUT_SKIP = Whole[int | None]("Lines to pass over at the top of a table.", name="input_skip", least=0)
INPUT_ARRAYS = Text[str | None](
    "The arrays of a matrix in an HDF5, NetCDF-4, npz, npy or MAT file: csr:POINTERS,INDICES,VALUES, csc:… or "
    "coo:ROWS,COLS,VALUES. VALUES may be left out, and coo:NAME takes a 2 × E array.",
    name="input_arrays",
    metavar="KIND:NAMES",
)
INPUT_DECIMAL = OneOf[str | None](
    "A table's decimal mark. The other one may then group thousands.", ("point", "comma"), name="input_decimal"
)
INPUT_LABEL_COLUMNS = Whole[int | None](
    "How many of a dense table's first columns hold labels.", name="input_label_columns", least=0
)
INPUT_MISSING = OneOf[str | None]("What a dense table's blank cells stand for.", ("zero", "nan"), name="input_missing")
INPUT_TOTALS = OneOf[str | None](
    "What becomes of a dense table's rows and columns called Total, Sum or All.", ("drop", "keep"), name="input_totals"
)
INPUT_COLUMNS = Text[str | None](
    "What an edge list's columns hold, in order: row, col, value, real, imag, or _ to skip one.",
    name="input_columns",
    metavar="ROLES",
)


class CodecSpec(NamedTuple):
    name: str
    summary: str
    extensions: tuple[str, ...]
    module: str | None = None  # in `formats`, if that is not its name
    borrowed_extension: str = ""  # for naming the files of a codec that has no extension of its own
    axes: tuple[str, str] | None = None  # what the rows and the columns are, where the format says

    # Reading
    signature: bytes | None = None  # a regular expression for the first bytes; without one, `recognise` decides
    signature_is_text: bool = False  # other signatures are not tried on text, which may start with the same word
    # A glance at the name and the first bytes, which spares other files the closer look. --from passes over it.
    clue: Callable[[str, bytes], bool] | None = None
    own_marks: tuple[bytes, ...] = ()  # spio starts a file so where its labels could pass for another format's lines
    reads: bool = True
    claims_by_name: bool = True  # without a signature, its extension is enough to keep a file from the last resort
    read_options: tuple[Option[Any], ...] = ()
    unrecorded: tuple[str, ...] = ()  # those of them that stand for what its files do not say
    any_order: bool = False  # its rules allow unsorted and repeated entries
    last_resort: bool = False  # any table of numbers looks like it
    is_archive: bool = False  # no format, but a source of members that have their own; it has no module
    description_file: str | None = None  # for a codec whose files are folders: the file in them that is read first
    name_ending: str = ""  # for one that is known by the files beside it: how the main file's name ends

    # Writing
    write_options: tuple[Option[Any], ...] = ()
    layouts: tuple[str, ...] = ()  # the default first; none if it only reads
    dtypes: tuple[str, ...] = ()
    only_on_request: tuple[str, ...] = ()  # types that its usual reader gets wrong
    index_types: tuple[str, ...] = ("i32", "i64")
    bases: tuple[int, ...] = (0,)  # the default first
    symmetries: tuple[str, ...] = ("general",)
    marks_symmetry_unasked: bool = True  # if not, its usual reader takes one triangle for the whole
    dense_in_full: bool = False  # a dense plan gets both triangles, whatever the symmetry
    variants: Mapping[str, str] = MappingProxyType({})  # forms of the format, by the extension that asks for each
    dialects: tuple[str, ...] = ()  # for --dialect
    several: str = ""  # what may follow the main matrix: "objects", "vectors" (dense, by columns), or nothing
    rhs_by_position: bool = False  # its readers take the first vector for the right-hand side
    one_dtype: bool = False  # what follows must have the main matrix's value type
    keeps_names: bool = False
    labels: str = ""  # what it holds of them: the "ids", or ids that name the "nodes" of a graph
    # For the rows and for the columns, the columns of the labels that it holds besides the ids. None stands for any.
    label_columns: tuple[tuple[str, ...] | None, ...] = ((), ())
    restores_types: tuple[str, ...] = ()  # the layouts in which its writer heeds `Output.stored_dtype`
    family: str = ""  # codecs of one family hold the same, and copy each other's extras and objects
    takes_values: bool = False  # it has a place for the plain extras of other formats
    adds_objects: bool = False  # its files have further objects even if none were given
    by_rank: bool = False  # a matrix is a file for each MPI rank, and so is each vector
    appends: bool = False
    piecewise: bool = False  # written piece by piece, so it can hold more than fits in memory
    streams: bool = False  # its writer goes through the entries once, in order
    streams_only_floats: bool = False  # in its variants, whole numbers and patterns decide the header
    by_columns: bool = False  # that order is by columns, whatever the layout
    duplicates: bool = True  # may hold a position twice
    prefers_float: bool = False  # integers and patterns from other codecs become float64 where that is exact
    fallback: str | None = None  # takes the layouts that this one lacks, when only the extension asked for this one

    @property
    def code(self) -> "Codec":
        return import_module(f"spio_cli.codecs.formats.{self.module or self.name}").CODEC

    @property
    def usual_extension(self) -> str:
        return self.extensions[0] if self.extensions else self.borrowed_extension

    def takes(self, option: str) -> bool:
        return any(own.name == option for own in (*self.read_options, *self.write_options))
