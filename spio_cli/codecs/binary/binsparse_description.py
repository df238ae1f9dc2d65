"""Every predefined format of Binsparse 0.1, from a description in JSON and arrays in any container."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary.computed_arrays import computed_array, constant, section
from spio_cli.codecs.binary.layout_description import shape_of, whole_number
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core import limits
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.base import scan_layout
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.layouts.shared.validation import check_order, checked_indices, require_size
from spio_cli.matrix.band import index_dtype

STRUCTURES = {"symmetric": "symmetric", "hermitian": "hermitian", "skew": "skew_symmetric"}

_DENSE_ORDERS = {"DMATR": "row", "DMAT": "row", "DMATC": "column", "DVEC": "row"}
_FORMATS = ("CSR", "CSC", "DCSR", "DCSC", "COO", "COOR", "COOC", "CVEC", *_DENSE_ORDERS)
_USER_KEYS = ("binsparse", "name", "comment", "position")
_TYPE = re.compile(r"(iso\[)?(complex\[)?(u?int(?:8|16|32|64)|float32|float64|bint8)(?(2)\])(?(1)\])")


def _fault(message: str, hint: str | None = None) -> InputError:
    return InputError(message, rule=Rule.INVALID_HEADER, hint=hint)


class Description:
    """`open_array` gives the array of a name as stored, or None if there is none."""

    def __init__(self, text: str, path: str, open_array: Callable[[str], Any]) -> None:
        self._path = path
        self._open_array = open_array
        try:
            self._user_keys = json.loads(text)
            self._keys = dict(self._user_keys["binsparse"])
            self._types = dict(self._keys["data_types"])
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise _fault("the binsparse attribute must be JSON with the keys binsparse and data_types") from error
        if not re.fullmatch(r"0\.1(\.\d+)?", str(self._keys.get("version"))):
            raise _fault(f"version {self._keys.get('version')!r:.20} of Binsparse is unknown", "spio reads 0.1")
        self._format = str(self._keys.get("format"))
        if self._format not in _FORMATS:
            raise _fault(f"the format {self._format!r:.20} is not supported", f"spio reads {', '.join(_FORMATS)}")
        self._shape, self._is_vector = shape_of(self._keys.get("shape"))
        if self._is_vector != self._format.endswith("VEC"):
            raise _fault(f"the shape {self._keys['shape']} does not suit the format {self._format}")
        self._count = whole_number(self._keys.get("number_of_stored_values"), "number_of_stored_values")
        position = self._user_keys.get("position")
        self.position = position if isinstance(position, int) else 0

    def array_names(self) -> list[str]:
        return list(self._types)

    def foreign_keys(self) -> list[Extra]:
        keys = [key for key in self._user_keys if key not in _USER_KEYS]
        return [Extra(f"{self._path[1:]}@binsparse.{key}", "key") for key in keys]

    def stored_object(self) -> StoredObject:
        if self._keys.get("fill") is True and (fill := self._array("fill_value")[:1]).any():
            raise _fault(f"the unstored positions hold {fill[0]} and not 0, so this is no ordinary sparse matrix")
        stored = self._stored()
        symmetry, triangle = self._structure(stored.header.dtype)
        path = self._path
        name = self._user_keys.get("name")
        comment = self._user_keys.get("comment")
        return replace(
            stored.with_header(is_vector=self._is_vector, symmetry=symmetry, triangle=triangle),
            name=name if isinstance(name, str) else (path.strip("/") or None),
            aliases=(path, path.strip("/")),
            is_main=path == "/",
            comments=comment.split("\n") if isinstance(comment, str) else [],
        )

    def _structure(self, dtype: DType) -> tuple[str, str]:
        """The symmetry, and the triangle that is stored."""
        structure = self._keys.get("structure", "general")
        if structure == "general":
            return "general", "lower"
        word, _, triangle = str(structure).rpartition("_")
        symmetry = next((own for own, theirs in STRUCTURES.items() if theirs == word), None)
        if not symmetry or triangle not in ("lower", "upper") or (dtype.kind == "b" and symmetry == "skew"):
            raise _fault(f"the structure {structure!r:.40} is unknown, or does not suit the values")
        if symmetry == "hermitian" and dtype.kind != "c":
            symmetry = "symmetric"
        return symmetry, triangle

    def _stored(self) -> StoredObject:
        form = self._format
        shape = self._shape
        values = self._array("values")
        require_size("values", values, self._count)
        if form in _DENSE_ORDERS:
            if "iso" in self._types["values"] and self._count > limits.FREE_EXTENT // 16:
                raise InputError(f"one value stands for {self._count:,} dense positions", rule=Rule.LIMIT)
            return stored_layout(Dense(shape=shape, order=_DENSE_ORDERS[form], values=values))
        if form == "CVEC":
            rows = self._array("indices_0")
            return stored_layout(Coo(shape=shape, rows=rows, cols=constant(0, rows.dtype, len(rows)), values=values))
        indices = self._array("indices_1")
        require_size("indices_1", indices, self._count)
        if form in ("CSR", "CSC"):
            layout_class = Csr if form == "CSR" else Csc
            pointers = self._array("pointers_to_1")
            return stored_layout(layout_class(shape=shape, pointers=pointers, indices=indices, values=values))
        by_columns = form.endswith("C")
        majors = self._array("indices_0")
        turned = shape[::-1] if by_columns else shape
        if form.startswith("COO"):
            stored_object = stored_layout(Coo(shape=turned, rows=majors, cols=indices, values=values))
        else:
            csr = Csr(shape=turned, pointers=self._array("pointers_to_1"), indices=indices, values=values)
            header = stored_layout(csr).header._replace(layout="csc" if by_columns else "csr")
            stored_object = StoredObject(header, lambda reading: _scan_listed(csr, majors, reading))
        return stored_object.transposed() if by_columns else stored_object

    def _array(self, name: str) -> Any:
        declared = _TYPE.fullmatch(str(self._types.get(name)))
        if not declared:
            raise _fault(f"the type of {name}, {self._types.get(name)!r:.40}, is unknown")
        is_iso, is_complex, word = declared.groups()
        dtype = np.dtype("bool" if word == "bint8" else word)
        stored = self._open_array(name)
        if stored is None and not self._count and name != "fill_value":  # the C library leaves out empty datasets
            return constant(0, dtype, 0)
        if stored is None:
            raise _fault(f"the dataset {name} is missing, or is no array")
        is_sound = stored.dtype.kind in "biu" if word == "bint8" else np.can_cast(stored.dtype, dtype)
        if not is_sound or (is_complex and (dtype.kind != "f" or len(stored) % 2)):
            raise _fault(f"{name} is declared {declared[0]}, but holds {len(stored):,} of {stored.dtype}")
        array = section(stored, 0, len(stored), dtype)
        if is_complex:
            array = _paired(array)
        if not is_iso or name != "values":
            return array
        if self._count:
            require_size(name, array, 1)
        return constant(array[:1], array.dtype, self._count)


def _paired(parts: Any) -> Any:
    """Real and imaginary parts in turn, as complex values."""
    dtype = np.dtype(f"c{2 * parts.dtype.itemsize}")
    return computed_array(dtype, len(parts) // 2, lambda start, stop: parts[2 * start : 2 * stop].view(dtype))


def _scan_listed(csr: Csr, listed: Any, reading: Reading) -> Iterator[Entries]:
    """A CSR whose pointers cover only the listed rows."""
    if listed.dtype.kind not in "iu":
        raise _fault(f"indices_0 holds {listed.dtype}, not integers")
    locate = in_array("indices_0")
    index = index_dtype(*csr.shape)
    row_ids = checked_indices(listed[:], 0, csr.shape[0], csr.shape, reading.findings, locate)
    check_order(np.array([0, len(row_ids)]), row_ids, reading.findings, locate)
    for part in scan_layout(replace(csr, shape=(len(row_ids), csr.shape[1])), reading):
        entries = part.data.triplets()
        yield Entries(entries._replace(rows=row_ids[entries.rows], cols=entries.cols.astype(index)), part.locate)
