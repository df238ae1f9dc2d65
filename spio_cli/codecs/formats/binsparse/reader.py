"""Find the groups of an HDF5 file that Binsparse describes."""

import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary import hdf5, hdf5_extras, named_arrays
from spio_cli.codecs.binary.binsparse_description import Description
from spio_cli.codecs.binary.named_arrays import Arrays, NamedArray
from spio_cli.codecs.formats.binsparse.writer import COMMENT_CHARACTERS, group_name
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    with hdf5.opened(source) as file:
        groups = {
            node.name: Description(text, node.name, partial(_array, source, node))
            for node in filter(hdf5.is_group, hdf5.walk(file))
            if (text := hdf5.text_attribute(node, "binsparse")) is not None
        }
        if not groups:
            raise named_arrays.refusal("this HDF5 file does not say which arrays make a matrix", arrays(source))
        paths = sorted(groups, key=lambda path: groups[path].position)
        stored_objects = [groups[path].stored_object() for path in paths]
        accounted: dict[str, tuple[str, ...]] = dict.fromkeys(paths, ("binsparse",))
        for path, group in groups.items():
            accounted |= {posixpath.join(path, name): () for name in group.array_names()}
        extras = hdf5_extras.unaccounted(source, file, accounted)
    extras += [key for group in groups.values() for key in group.foreign_keys()]
    # The paths of spio's own groups may end in numbers that tell equal names apart.
    places = enumerate(zip(paths, stored_objects, strict=True))
    if paths[0] != "/" or not all(path[1:].startswith(group_name(own.name, at)) for at, (path, own) in places if at):
        extras.append(Extra("matrices in other groups than spio would choose", FORM))
    if any(len("\n".join(stored.comments)) > COMMENT_CHARACTERS for stored in stored_objects):
        extras.append(Extra("a longer comment than spio writes", FORM))
    return [*stored_objects, *extras]


def arrays(source: Source) -> Arrays:
    def opened(path: str) -> Any:
        with hdf5.opened(source) as file:
            return hdf5.flat_array(source, file[path], path)

    with hdf5.opened(source) as file:
        found: dict[str, NamedArray] = {}
        for node in hdf5.walk(file):
            if hdf5.is_group(node):
                found.update(_small_attributes(node))
            elif getattr(node, "shape", None) is None or node.dtype.kind not in "biufc":
                continue
            elif (hdf5.text_attribute(node, "NAME") or "").startswith("This is a netCDF dimension but not"):
                found[node.name[1:]] = _held(np.array(node.size))  # it has a length and no numbers
            else:
                found[node.name[1:]] = NamedArray(node.shape, node.dtype, partial(opened, node.name))
        return found


def _small_attributes(group: Any) -> Iterator[tuple[str, NamedArray]]:
    """Those that could give a shape."""
    for name in group.attrs:
        attribute = group.attrs.get_id(name)
        if attribute.shape in ((), (1,), (2,)) and attribute.dtype.kind in "iuf" and name not in group:
            yield posixpath.join(group.name, name)[1:], _held(np.asarray(group.attrs[name]))


def _held(array: Any) -> NamedArray:
    return NamedArray(array.shape, array.dtype, array.ravel)


def _array(source: Source, group: Any, name: str) -> Any:
    dataset = hdf5.child(group, name)
    return None if dataset is None else hdf5.flat_array(source, dataset, name)
