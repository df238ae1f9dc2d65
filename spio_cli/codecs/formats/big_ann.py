"""The `.csr` files of the big-ann benchmarks: three int64 sizes, int64 pointers, int32 columns and float32 values."""

import struct

import numpy as np

from spio_cli.codecs.binary.bare_csr import BareCsr
from spio_cli.codecs.contract import Codec
from spio_cli.files.sources import Source

_FILE = BareCsr(struct.Struct("<3q"), pointer=np.dtype("<i8"), value=np.dtype("<f4"))


def recognise(source: Source) -> bool:
    """There is no magic, so the length must bear the sizes out."""
    rows, _, _ = _FILE.sizes.unpack(source.read(0, _FILE.sizes.size))
    return rows > 0 and _FILE.has_its_length(source)


CODEC = Codec(recognise=recognise, objects=_FILE.objects)
