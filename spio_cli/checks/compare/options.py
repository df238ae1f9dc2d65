"""The options of `diff`. No NumPy here."""

from spio_cli.analysis.options import InfoOptions
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Amount, File, NameOrIndex, Names, Switch, Whole
from spio_cli.core.rules import Rule

_MOST_LISTED = 1_000_000
_RULES = tuple(map(str, (Rule.LABELS_DIFFER, Rule.OBJECT_MISSING, Rule.MATRIX_ONLY)))


class DiffOptions(Options):
    rtol = Amount[float | None](
        "Allow a difference of R times B's value, plus --atol.", metavar="R", section="Comparing"
    )
    atol = Amount[float | None]("Allow a difference of T, plus --rtol.", metavar="T", section="Comparing")
    ignore_values = VerifyOptions.ignore_values
    against_object = NameOrIndex("The object to take from B.", section="Comparing")
    strict = Switch("Count the two as different if only their matrices could be compared.", section="Comparing")
    ignore = Names(
        f"Let them differ in this: {', '.join(_RULES)}. May be repeated.",
        _RULES,
        noun="rule",
        metavar="RULE",
        section="Comparing",
    )

    limit = Whole[int](
        "How many of the largest differences to list.", least=0, most=_MOST_LISTED, default=5, section="What to show"
    )
    shade = InfoOptions.shade
    output = File("Write A − B to this file.", flags=("--output", "-o"), metavar="OUT", section="What to show")
