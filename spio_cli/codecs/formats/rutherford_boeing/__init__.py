"""Rutherford-Boeing and Harwell-Boeing: compressed columns in Fortran's fixed-width fields."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.rutherford_boeing.header import recognise
from spio_cli.codecs.formats.rutherford_boeing.reader import objects
from spio_cli.codecs.formats.rutherford_boeing.writer import can_follow, write

CODEC = Codec(recognise=recognise, objects=objects, write=write, can_follow=can_follow)
