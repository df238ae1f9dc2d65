"""NumPy's npz: SciPy's five sparse formats, and spio's own form for every other layout."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.npz.reader import arrays, objects, recognise
from spio_cli.codecs.formats.npz.writer import write

CODEC = Codec(recognise=recognise, objects=objects, arrays=arrays, write=write)
