"""What the user says of a linear system. No NumPy here."""

from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Operand


class SystemOptions(Options):
    rhs = Operand("The right-hand side b: an object of the input, or a file.", metavar="FILE|OBJECT", section="Reading")
