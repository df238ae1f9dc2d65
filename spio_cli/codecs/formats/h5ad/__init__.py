"""AnnData's HDF5: the matrix X of cells × genes, its layers and its raw form, and a table for each axis."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.h5ad.reader import objects, recognise
from spio_cli.codecs.formats.h5ad.writer import can_follow, write

CODEC = Codec(recognise=recognise, objects=objects, write=write, can_follow=can_follow)
