"""Linear, integer and quadratic programs in MPS and QPS, free or fixed."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.mps.reader import objects, recognise

CODEC = Codec(recognise=recognise, objects=objects)
