"""Dense tables of numbers as pandas, R and spreadsheets save them, with or without labels."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.table.reader import objects, recognise
from spio_cli.codecs.formats.table.writer import write

CODEC = Codec(recognise=recognise, objects=objects, write=write)
