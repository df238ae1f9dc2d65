"""MATLAB's MAT files. Versions 4 and 5 are parsed here, since SciPy's reader can crash on a damaged file."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.mat.reader import arrays, objects
from spio_cli.codecs.formats.mat.writer import names_for, write

CODEC = Codec(objects=objects, arrays=arrays, write=write, names_for=names_for)
