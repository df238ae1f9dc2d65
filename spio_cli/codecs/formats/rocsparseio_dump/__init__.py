"""The `.txt` dump of rocsparseio-convert."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.rocsparseio_dump.writer import write

CODEC = Codec(write=write)
