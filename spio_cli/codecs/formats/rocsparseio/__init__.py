"""rocsparseio: a magic string, then named records back to back."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.rocsparseio.reader import objects
from spio_cli.codecs.formats.rocsparseio.writer import write

CODEC = Codec(objects=objects, write=write)
