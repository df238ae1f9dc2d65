"""Find the groups of an HDF5 file that Binsparse describes."""

from functools import partial
from typing import Any

from spio_cli.codecs.binary import hdf5
from spio_cli.codecs.binary.binsparse_description import Group
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    with hdf5.opened(source) as file:
        described = [(node, hdf5.text_attribute(node, "binsparse")) for node in hdf5.walk(file) if hdf5.is_group(node)]
        groups = [Group(text, node.name, partial(_array, source, node)) for node, text in described if text is not None]
        if not groups:
            raise InputError("this HDF5 file has no group with a binsparse attribute", hint="spio reads no other HDF5")
        return [group.stored_object() for group in sorted(groups, key=lambda group: group.position)]


def _array(source: Source, group: Any, name: str) -> Any:
    dataset = hdf5.child(group, name)
    return None if dataset is None else hdf5.flat_array(source, dataset, name)
