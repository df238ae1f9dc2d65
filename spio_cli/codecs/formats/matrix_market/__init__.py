"""Matrix Market, as people really save it."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.matrix_market.header import recognise
from spio_cli.codecs.formats.matrix_market.reader import objects
from spio_cli.codecs.formats.matrix_market.writer import write

CODEC = Codec(recognise=recognise, objects=objects, write=write)
