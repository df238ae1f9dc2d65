"""Matrix Market, as people really save it."""

from spio_cli.codecs.formats.matrix_market.header import recognise
from spio_cli.codecs.formats.matrix_market.reader import objects
from spio_cli.codecs.formats.matrix_market.writer import write

__all__ = ["objects", "recognise", "write"]
