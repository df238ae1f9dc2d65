"""The `.txt` dump of rocsparseio-convert."""

from spio_cli.codecs.formats.rocsparseio_dump.writer import write

__all__ = ["write"]
