"""The options of `info`. No NumPy here."""

from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Amount, OneOf, Switch, Text

FACTOR_TIME = Amount[float](
    "Leave out a factorisation that is predicted to take longer.", name="factor_time", default=30, metavar="SECONDS"
)


class InfoOptions(Options):
    header = Switch("Only what the header says, however large the file.", section="What to show")
    entries = Text[str | None](
        "Only a slice, such as 0:8,0:8; counted from 0, as in Python.", metavar="ROWS,COLS", section="What to show"
    )
    shade = OneOf[str | None](
        "What the spy plot shows.", ("density", "magnitude", "sign"), shown_default="density", section="What to show"
    )
    solver = Switch("Why it may not solve: its pieces, rank, scale and condition.", section="What to show")
    factor_time = FACTOR_TIME.under("What to show")
