"""The fields of a problem of the SuiteSparse collection, which are members in its archives and in its MAT files."""

from spio_cli.codecs.beside import Role
from spio_cli.codecs.objects import StoredObject

_ROLES = {"b": Role.RHS, "x": Role.SOLUTION, "coord": Role.ANNOTATION}


def as_field(stored: StoredObject, field: str, main: StoredObject) -> StoredObject:
    return stored.in_role(_ROLES[field], main.header.shape) if field in _ROLES else stored
