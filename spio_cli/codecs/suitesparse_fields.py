"""The fields of a problem of the SuiteSparse collection, which are members in its archives and in its MAT files."""

from spio_cli.codecs.beside import Role
from spio_cli.codecs.objects import StoredObject

_ROLES = {"b": Role.RHS, "x": Role.SOLUTION, "coord": Role.ANNOTATION}


def as_field(stored: StoredObject, field: str, main: StoredObject) -> StoredObject:
    """The collection calls a right-hand side b, so any other array is something else, such as coordinates."""
    role = _ROLES.get(field, Role.ANNOTATION if stored.header.layout == "dense" else None)
    return stored.in_role(role, main.header.shape) if role else stored
