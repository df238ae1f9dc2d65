"""MAT version 7.3: HDF5, with a group for each sparse variable and each struct."""

from typing import Any

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary import hdf5
from spio_cli.codecs.binary.computed_arrays import constant, section
from spio_cli.codecs.formats.mat.variables import Found, dense, sparse
from spio_cli.codecs.objects import StoredObject, unreadable
from spio_cli.core.errors import InputError
from spio_cli.files.sources import Source

_NUMERIC = ("double", "single", "logical", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))


def variables(source: Source) -> list[Found]:
    stored_objects: list[Found] = []
    with hdf5.opened(source) as file:
        for node in hdf5.walk(file):
            kind = hdf5.text_attribute(node, "MATLAB_class")
            name = node.name.strip("/").replace("/", ".")
            if kind not in _NUMERIC or "MATLAB_empty" in node.attrs:
                continue
            try:
                if hdf5.is_group(node):
                    stored_objects.append(_sparse(source, node, name, kind == "logical"))
                elif len(node.shape) == 2:  # HDF5 sees a dense matrix transposed
                    stored_objects.append(dense(name, node.shape[::-1], hdf5.flat_array(source, node, name)))
            except InputError as error:
                stored_objects.append(unreadable(error, name))
        matrices = {stored.name for stored in stored_objects}
        others = [name for name in file if name not in matrices and not name.startswith("#")]
        extras = [Extra(name, _kind(hdf5.child(file, name))) for name in others]
    return [Extra("version 7.3", FORM), *stored_objects, *extras]


def _kind(node: Any) -> str:
    kind = "link" if node is None else hdf5.text_attribute(node, "MATLAB_class") or "variable"
    return "array" if kind in _NUMERIC else {"char": "string", "cell": "cell array"}.get(kind, kind)


def _sparse(source: Source, group: Any, name: str, is_logical: bool) -> StoredObject:
    def array(field: str, dtype_if_absent: type | None = None) -> Any:
        dataset = hdf5.child(group, field)
        if dataset is None and dtype_if_absent:  # as it is when there are no entries
            return constant(0, dtype_if_absent, 0)
        return hdf5.flat_array(source, dataset, f"{name}/{field}")

    pointers = array("jc")
    values = array("data", np.float64)
    if is_logical:
        values = section(values, 0, len(values), bool)
    rows = int(np.ravel(group.attrs["MATLAB_sparse"])[0])
    cols = max(len(pointers) - 1, 0)
    return sparse(name, (rows, cols), pointers=pointers, indices=array("ir", np.uint64), values=values)
