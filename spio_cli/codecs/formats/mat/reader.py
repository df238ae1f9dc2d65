"""List the matrices of a MAT file of any version, and make sense of SuiteSparse's `Problem` struct."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary.named_arrays import Arrays, dense_among
from spio_cli.codecs.formats.mat import version4, version5
from spio_cli.codecs.formats.mat.variables import Found, without_settings
from spio_cli.codecs.objects import StoredObject, unreadable
from spio_cli.codecs.suitesparse_fields import as_field
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading

_VERSION_73 = (b"\0\2IM", b"\2\0MI")  # in either byte order


def objects(source: Source, findings: Findings) -> list[Found]:
    found = without_settings(_up_to_fault(_variables(source)))
    stored_objects = [each for each in found if isinstance(each, StoredObject)]
    if not stored_objects:
        raise InputError("the file has no variable that is a sparse or a numeric matrix")
    by_name = {stored.name: stored for stored in stored_objects}
    main = by_name.get("Problem.A")
    if main is None:
        return found
    zeros = by_name.get("Problem.Zeros")
    others = [
        as_field(stored, _field_of_problem(stored), main) for stored in stored_objects if stored not in (main, zeros)
    ]
    return [
        replace(_with_zeros(main, zeros) if zeros else main, is_main=True),
        *others,
        *(each for each in found if isinstance(each, Extra)),
    ]


def arrays(source: Source) -> Arrays:
    """With the lone numbers of structs, which may be a shape."""
    return dense_among(islice(_up_to_fault(_variables(source, with_settings=True)), limits.OBJECTS), source)


def _field_of_problem(stored: StoredObject) -> str:
    owner, _, field = (stored.name or "").rpartition(".")
    return field if owner in ("Problem", "Problem.aux") else ""


def _up_to_fault(variables: Iterator[Found]) -> Iterator[Found]:
    """Where the next variable cannot even be found, those before it are still good."""
    try:
        yield from variables
    except InputError as error:
        yield unreadable(error)


def _variables(source: Source, *, with_settings: bool = False) -> Iterator[Found]:
    if b"\0" in source.read(0, 4):  # later versions start with text for this very purpose
        return version4.variables(source)
    header = source.read_exactly(0, version5.HEADER_BYTES, "the header")
    if header[version5.VERSION_AT :] in _VERSION_73:
        from spio_cli.codecs.formats.mat import version73  # it loads h5py

        return iter(version73.variables(source))
    return version5.variables(source, with_settings=with_settings)


def _with_zeros(matrix: StoredObject, zeros: StoredObject) -> StoredObject:
    """MATLAB drops stored zeros, so SuiteSparse marks their places in a second matrix."""
    header = matrix.header
    if fault := matrix.fault or zeros.fault:
        return unreadable(fault, matrix.name)
    if zeros.header.shape != header.shape:
        raise InputError("Problem.Zeros does not have the shape of Problem.A", rule=Rule.INVALID_HEADER)

    def scan(reading: Reading) -> Iterator[Entries]:
        yield from matrix.scan(reading)
        for data, locate, *_ in zeros.scan(reading):
            yield Entries(data._replace(values=np.zeros(data.nnz, header.dtype)), locate)

    stored = (header.stored or 0) + (zeros.header.stored or 0)
    return replace(matrix.with_header(stored=stored), scan=scan)
