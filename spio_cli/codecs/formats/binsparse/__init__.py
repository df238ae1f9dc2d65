"""Binsparse in HDF5: a group with a description in JSON, and a dataset for each array."""

from spio_cli.codecs.formats.binsparse.reader import objects
from spio_cli.codecs.formats.binsparse.writer import write

__all__ = ["objects", "write"]
