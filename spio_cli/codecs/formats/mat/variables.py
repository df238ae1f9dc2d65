"""A MATLAB variable as a stored object, whichever version of the file holds it."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary.computed_arrays import section
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.validation import require_size

Found: TypeAlias = StoredObject | Extra


class Original(NamedTuple):
    """A variable of a version 5 file, with its tag, as the bytes that another such file can take."""

    name: str
    source: Source
    start: int
    size: int
    members: tuple[str | None, ...] = ()  # the matrices inside a struct or a cell array


def without_settings(variables: Iterable[Found]) -> list[Found]:
    """No more than it takes to pass the limit on objects."""
    kept = (found for found in variables if isinstance(found, Extra) or _is_matrix(found))
    return list(islice(kept, limits.OBJECTS + 1))


def _is_matrix(stored_object: StoredObject) -> bool:
    """A lone number in a struct, such as `Problem.id`, is a setting."""
    header = stored_object.header
    is_field = "." in (stored_object.name or "")
    is_lone_number = header.layout == "dense" and (header.stored or 0) <= 1
    return not (is_field and is_lone_number)


def dense(name: str, shape: tuple[int, int], values: Any) -> StoredObject:
    require_size(name, values, shape[0] * shape[1])
    return stored_layout(Dense(shape=shape, order="column", values=values), name=name, is_vector=shape[1] == 1)


def sparse(name: str, shape: tuple[int, int], pointers: Any, indices: Any, values: Any) -> StoredObject:
    """The last pointer counts the entries. The other two arrays may have room for more."""
    require_size(f"{name}.jc", pointers, shape[1] + 1)
    nnz = int(pointers[shape[1] :][0]) if pointers.dtype.kind in "iu" else -1
    room = min(len(indices), len(values))
    if not 0 <= nnz <= room:
        message = f"{name} has room for {room:,} entries, but its pointers end at {nnz:,}"
        raise InputError(message, rule=Rule.INVALID_OFFSET_PTR, place=Place(array="pointers", position=shape[1]))
    csc = Csc(shape=shape, pointers=pointers, indices=section(indices, 0, nnz), values=section(values, 0, nnz))
    return stored_layout(csc, name=name)
