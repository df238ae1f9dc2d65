"""Matrix Market, as people really save it."""

from spio_cli.codecs.matrix_market.header import recognise
from spio_cli.codecs.matrix_market.reader import objects
from spio_cli.codecs.matrix_market.writer import write

__all__ = ["objects", "recognise", "write"]
