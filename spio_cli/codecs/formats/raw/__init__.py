"""A folder with one little-endian file for each array and a description in JSON, for code that has only `fread`."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.raw.folder import DESCRIPTION, objects, own_files, write
from spio_cli.files.folders import FolderFormat

CODEC = Codec(objects=objects, write_folder=write, folder=FolderFormat(DESCRIPTION, own_files))
