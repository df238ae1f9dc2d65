"""libsvm and svmlight: a line for each row, with a target and then `index:value` items."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.libsvm.head import recognise
from spio_cli.codecs.formats.libsvm.reader import objects, shown_base
from spio_cli.codecs.formats.libsvm.writer import can_follow, write

CODEC = Codec(recognise=recognise, objects=objects, shown_base=shown_base, write=write, can_follow=can_follow)
