"""hypre's IJ matrices and vectors, as text or binary, in a file for each MPI rank."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.hypre.parts import recognise
from spio_cli.codecs.formats.hypre.reader import objects
from spio_cli.codecs.formats.hypre.writer import can_follow, write

CODEC = Codec(recognise=recognise, objects=objects, write=write, can_follow=can_follow)
