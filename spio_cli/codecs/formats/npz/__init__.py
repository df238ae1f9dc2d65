"""NumPy's npz: SciPy's five sparse formats, and spio's own form for every other layout."""

from spio_cli.codecs.formats.npz.reader import objects, recognise
from spio_cli.codecs.formats.npz.writer import write

__all__ = ["objects", "recognise", "write"]
