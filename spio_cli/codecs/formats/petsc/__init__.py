"""PETSc's binary viewer: big-endian matrices and vectors back to back, with no word on their scalar type."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.petsc.reader import objects
from spio_cli.codecs.formats.petsc.writer import write

CODEC = Codec(objects=objects, write=write)
