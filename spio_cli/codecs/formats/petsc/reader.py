"""PETSc's binary viewer: big-endian matrices and vectors back to back, with no word on their scalar type."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.binary.placing import in_order, write_arrays
from spio_cli.codecs.objects import Output, StoredObject, Writing, stored_layout
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, Place, RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options import ReadOptions
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan
from spio_cli.matrix.band import prefix_sums

MATRIX, VECTOR, INDEX_SET = 1211216, 1211214, 1211218
_CLASS_IDS = range(1211211, 1211226)
_DENSE = -1

_SIZES = {"float32": 4, "float64": 8, "complex128": 16, "complex64": 8, "float128": 16}
_LOOKALIKES = {"float64": "complex64", "complex128": "float128"}
# A complex build can write real vectors after its matrix.
_HALVES = {"complex128": "float64", "complex64": "float32"}
_STRIDE = 1 << 20


def objects(source: Source, options: ReadOptions, findings: Findings) -> list[StoredObject]:
    if options.input_dtype not in (None, *_SIZES):
        raise UsageError(f"PETSc has no scalars of type {options.input_dtype}", hint=f"it has {', '.join(_SIZES)}")
    items = list(_Reader(source, options.input_dtype, findings).items())
    if first := next((item for item in items if not item.header.is_vector), None):
        first.header.is_main = True
    return items


class _Reader:
    def __init__(self, source: Source, scalar: str | None, findings: Findings) -> None:
        self._cursor, self._findings = Cursor(source), findings
        self._integer = np.dtype(">i8" if source.read(0, 4) == bytes(4) else ">i4")
        self._scalar, self._is_told, self._has_values = scalar, scalar is not None, False

    def items(self) -> Iterator[StoredObject]:
        cursor = self._cursor
        for _ in range(limits.OBJECTS + 1):
            class_id = self._class_id_at(cursor.offset)
            if class_id is None:
                cursor.expect_end(self._findings)
                return
            if class_id not in (MATRIX, VECTOR, INDEX_SET):
                message = f"what follows byte {cursor.offset:,} is no matrix or vector (class {class_id})"
                self._findings.note("objects_left", message)
                return
            try:
                if class_id == MATRIX:
                    yield self._matrix(*self._sizes(3))
                elif class_id == VECTOR:
                    (size,) = self._sizes(1)
                    yield stored_layout(Dense(shape=(size, 1), values=self._values(size)), is_vector=True)
                else:
                    cursor.array(self._integer, self._sizes(1)[0], "an index set")
                    self._findings.note("objects_left", "an index set in the file is passed over")
            except InputError as error:
                self._findings.fail_with(error)
                return

    def _class_id_at(self, offset: int) -> int | None:
        word = self._cursor.source.read(offset, self._integer.itemsize)
        number = int.from_bytes(word, "big")
        return number if len(word) == self._integer.itemsize and number in _CLASS_IDS else None

    def _sizes(self, count: int) -> list[int]:
        sizes: list[int] = self._cursor.array(self._integer, count + 1, "an object's header")[1:].tolist()
        if min(sizes[:2]) < 0 or sizes[-1] < _DENSE:
            message = f"the sizes {', '.join(map(str, sizes))} are impossible"
            raise self._cursor.error(message, back=count * self._integer.itemsize)
        return sizes

    def _matrix(self, rows: int, cols: int, nnz: int) -> StoredObject:
        if nnz == _DENSE:
            return stored_layout(Dense(shape=(rows, cols), values=self._values(rows * cols)))
        pointers = _pointers(self._cursor.array(self._integer, rows, "the row lengths"))
        if nnz == limits.INT32_MAX:  # what a 32-bit build writes when the count does not fit
            nnz = int(pointers[rows:][0])
        indices = self._cursor.array(self._integer, nnz, "the column indices")
        csr = Csr(shape=(rows, cols), pointers=pointers, indices=indices, values=self._values(nnz))
        return stored_layout(csr, pointer_type=indices.dtype.name)

    def _values(self, count: int) -> Any:
        scalar = self._scalar_of(count) if count else self._scalar or "float64"
        if scalar != "float128":
            return self._cursor.array(np.dtype(scalar).newbyteorder(">"), count, f"the values (taken as {scalar})")
        self._findings.note("assumed", "quad-precision values are rounded to float64")
        words = self._cursor.array(">u8", 2 * count, "the values")
        return computed_array(np.float64, count, lambda start, stop: _from_quad(words[2 * start : 2 * stop]))

    def _scalar_of(self, count: int) -> str:
        """The first type whose values end where another object starts, or the file ends."""
        source, start = self._cursor.source, self._cursor.offset
        is_later, self._has_values = self._has_values, True

        def fits(size: int) -> bool:
            end = start + count * size
            return source.size_up_to(end + 1) == end or self._class_id_at(end) is not None

        if self._scalar:
            half = _HALVES.get(self._scalar if self._is_told else self._scalar.replace("float64", "complex64"))
            if not (half and is_later) or fits(_SIZES[self._scalar]) or not fits(_SIZES[half]):
                return self._scalar
            self._findings.note("assumed", f"objects with values of half the size are read as {half}")
            return half
        found = next((name for name, size in _SIZES.items() if fits(size)), None)
        if not found and fits(32):
            raise InputError(
                "complex quad-precision values are not supported", rule="invalid_header", place=Place(byte=start)
            )
        if found == "float32":
            self._findings.note(
                "assumed", "PETSc files do not record their scalar type; by its length, this one is float32"
            )
        if found in _LOOKALIKES:
            message = (
                f"PETSc files do not record their scalar type; values of {_SIZES[found]} bytes are read as {found}"
            )
            self._findings.note("assumed", message, hint=f"the other reading is --input-dtype {_LOOKALIKES[found]}")
        # If nothing fits, the file is damaged, and the type only words the error.
        self._scalar = found or (
            "complex128" if source.size_up_to(start + 16 * count) > start + 12 * count else "float64"
        )
        return self._scalar


def _pointers(lengths: Any) -> Any:
    """Row lengths as offsets. Their totals at every _STRIDE rows let a slice start anywhere."""

    @cache
    def totals() -> Array:
        starts = range(0, len(lengths), _STRIDE)
        return prefix_sums(
            np.array([lengths[start : start + _STRIDE].sum(dtype=np.int64) for start in starts], np.int64)
        )

    def read(start: int, stop: int) -> Array:
        stride, within = divmod(start, _STRIDE)
        return prefix_sums(lengths[start - within : stop - 1].astype(np.int64))[within:] + totals()[stride]

    return computed_array(np.int64, len(lengths) + 1, read)


def _from_quad(words: Array) -> Array:
    """IEEE binary128, as pairs of words, rounded to doubles."""
    high, low = words[0::2].astype(np.int64), words[1::2]
    exponent, fraction = high >> 48 & 0x7FFF, high & (1 << 48) - 1
    # The leading 63 bits, with the last one set if anything is lost, round as the whole would.
    leading = (fraction | 1 << 48) << 14 | (low >> 50).astype(np.int64) | (low << 14 != 0)
    with np.errstate(all="ignore"):
        values = np.ldexp(leading.astype(np.float64), (exponent - 16383 - 62).astype(np.int32))
    values[(exponent == 0x7FFF) & (leading != 1 << 62)] = np.nan
    return np.copysign(values, high)


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    if len({output.plan.dtype for output in outputs}) > 1:
        raise RequestError("a PETSc file has one scalar type", hint="pass --dtype, or pick one matrix with --object")
    is_large = any(max(output.plan.shape) > limits.INT32_MAX for output in outputs)
    if is_large and writing.index_type == "i32":
        raise RequestError("the shape does not fit PETSc's 32-bit sizes", hint="use --index-type i64")
    integer = np.dtype(">i8" if is_large or writing.index_type == "i64" else ">i4")
    for output in outputs:
        plan = output.plan
        if plan.layout == "dense":
            header = [VECTOR, plan.shape[0]] if output.is_vector else [MATRIX, *plan.shape, _DENSE]
            write_arrays(sink, in_order(plan, "row"), [np.array(header, integer).tobytes(), "values"], ">")
        else:
            header = [MATRIX, *plan.shape, min(plan.nnz, np.iinfo(integer).max)]
            contents: list[bytes | str] = [np.array(header, integer).tobytes(), "lengths", "indices", "values"]
            write_arrays(sink, _with_lengths(plan, integer), contents, ">")


def _with_lengths(plan: Plan, integer: DType) -> Plan:
    def pieces() -> Iterator[Piece]:
        reached = 0
        for piece in plan.pieces():  # a CSR's pointers come in order, after a piece with the first alone
            if piece.array != "pointers":
                yield piece
            elif piece.start and len(piece.data):
                yield Piece("lengths", piece.start - 1, np.diff(piece.data, prepend=reached))
                reached = int(piece.data[-1])

    arrays = {"lengths": ArraySpec(integer, plan.shape[0]), "indices": ArraySpec(integer, plan.nnz)}
    return plan._replace(arrays=plan.arrays | arrays, pieces=pieces)
