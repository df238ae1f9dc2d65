"""METIS graphs: a line of counts, and then a line of neighbours for each vertex."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.metis.header import recognise
from spio_cli.codecs.formats.metis.reader import objects
from spio_cli.codecs.formats.metis.writer import can_follow, write

CODEC = Codec(recognise=recognise, objects=objects, write=write, can_follow=can_follow)
