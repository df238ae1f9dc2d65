"""Binsparse in HDF5: a group with a description in JSON, and a dataset for each array."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.binsparse.reader import arrays, objects
from spio_cli.codecs.formats.binsparse.writer import write

CODEC = Codec(objects=objects, arrays=arrays, write=write)
