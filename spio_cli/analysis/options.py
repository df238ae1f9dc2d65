"""The options of `info`. No NumPy here."""

from spio_cli.core.option_kinds import Switch, Text
from spio_cli.core.options import Options


class InfoOptions(Options):
    header = Switch("Only what the header says, however large the file.", section="What to show")
    entries = Text[str | None](
        "Only a slice, such as 0:8,0:8; counted from 0, as in Python.", metavar="ROWS,COLS", section="What to show"
    )
