"""What the user says of a linear system. No NumPy here."""

from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import FileOrObject


class SystemOptions(Options):
    rhs = FileOrObject(
        "The right-hand side b: an object of the input, or a file.", metavar="FILE|OBJECT", section="Reading"
    )
