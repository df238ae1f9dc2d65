"""An edge list as a table in Parquet, through pyarrow. The schema's metadata has what the columns cannot say."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.parquet.reader import objects
from spio_cli.codecs.formats.parquet.writer import write

CODEC = Codec(objects=objects, write=write)
