"""tar and ZIP archives, whose members are read as streams by the other codecs."""

from spio_cli.codecs.archives.members import objects

__all__ = ["objects"]
