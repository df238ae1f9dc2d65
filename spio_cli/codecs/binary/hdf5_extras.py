"""All in an HDF5 file that its reader does not interpret: listing it, and copying it into a new file."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import h5py

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary import hdf5
from spio_cli.core import limits
from spio_cli.core.errors import RequestError
from spio_cli.files.sources import Source

Accounted: TypeAlias = Mapping[str, Collection[str] | None]
"""For each node that the reader interprets, by its path: the attributes that it does, or None for all below it."""


class Foreign(NamedTuple):
    """The original of an extra."""

    source: Source
    path: str
    attribute: str | None = None


def unaccounted(source: Source, root: Any, accounted: Accounted) -> list[Extra]:
    """A group that holds nothing of the reader's is one extra. Paths start with a slash, and names do not."""
    owners = {path[:end] or "/" for path in accounted for end, letter in enumerate(path) if letter == "/"}
    entered = dict.fromkeys(owners, ()) | dict(accounted)
    return list(islice(_below(source, root, "/", entered), limits.OBJECTS + 1))


def _below(source: Source, node: Any, path: str, entered: Accounted) -> Iterator[Extra]:
    own_attributes = entered[path]
    if own_attributes is None:
        return
    for name in node.attrs:
        if name not in own_attributes:
            # An array of the matrix may have another name or meaning in the new file.
            is_copyable = hdf5.is_group(node) and not _refers(node.attrs.get_id(name))
            yield Extra(
                f"{path[1:]}@{name}", "attribute", original=Foreign(source, path, name) if is_copyable else None
            )
    for name in node if hdf5.is_group(node) else ():
        member = hdf5.child(node, name)
        member_path = posixpath.join(path, name)
        if member is None:
            yield Extra(member_path[1:], "link", original=Foreign(source, member_path))
        elif member_path in entered:
            yield from _below(source, member, member_path, entered)
        else:
            original = Foreign(source, member_path) if can_be_copied(member) else None
            yield Extra(member_path[1:], "group" if hdf5.is_group(member) else "dataset", original=original)


def can_be_copied(node: Any) -> bool:
    return all(map(_stands_alone, hdf5.walk(node)))


def _refers(holder: Any) -> bool:
    return bool(holder.get_type().detect_class(h5py.h5t.REFERENCE))


def _stands_alone(node: Any) -> bool:
    """A reference would point nowhere in another file, and spio never touches data that is kept outside."""
    if isinstance(node, h5py.Dataset) and (node.is_virtual or node.external or _refers(node.id)):
        return False
    return not any(_refers(node.attrs.get_id(name)) for name in node.attrs)


def copy_into(root: Any, extras: Sequence[Extra]) -> None:
    """Each goes to the path that it had. All come from one file."""
    if not extras:
        return
    with hdf5.opened(extras[0].original.source) as old_root:
        for extra in extras:
            _, path, attribute = extra.original
            group_path, name = (path, attribute) if attribute else posixpath.split(path)
            old = old_root[group_path]
            new = root.require_group(group_path)
            if name in (new.attrs if attribute else new):
                message = f"the output needs the name of the {extra.kind} {extra.name} for the matrix"
                raise RequestError(message, hint="--object writes a matrix alone")
            if attribute:
                new.attrs.create(name, old.attrs[name], dtype=old.attrs.get_id(name).dtype)
            elif extra.kind == "link":
                new[name] = old.get(name, getlink=True)
            else:
                old.copy(name, new)
