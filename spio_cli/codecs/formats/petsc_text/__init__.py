"""What PETSc's ASCII viewer prints, in its default form or as a MATLAB script, wherever it stands in a log."""

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.formats.petsc_text.log import objects, recognise

CODEC = Codec(recognise=recognise, objects=objects)
