"""What `spio_cli.operator`, which has no command, is asked for. No NumPy here."""

from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import OneOf, Switch, Text


class OperatorOptions(Options):
    device = OneOf[str]("Where the products run.", ("cpu", "cuda"), noun="device", default="cpu")
    algorithm = Text[str | None]("Only the kernels with this algorithm, such as packed.")
    tune = Switch("Time the kernels and take the fastest, in place of predicting it.")
