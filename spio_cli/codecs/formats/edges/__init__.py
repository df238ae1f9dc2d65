"""Edge lists and triplets: a line for each entry, in whatever dialect."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.edges.reader import objects, recognise
from spio_cli.codecs.formats.edges.writer import write

CODEC = Codec(recognise=recognise, objects=objects, write=write)
