"""10x's MEX folder: Matrix Market of genes × cells, beside a table of features and one of barcodes."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.tenx.reader import objects, recognise
from spio_cli.codecs.formats.tenx.writer import FOLDER, write

CODEC = Codec(recognise=recognise, objects=objects, write_folder=write, folder=FOLDER)
