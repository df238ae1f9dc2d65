"""Whether a table's numbers have a decimal point or a decimal comma."""

import re

from spio_cli.codecs.text.lines import lenient
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule

_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def decimal_mark(cells: list[tuple[int, str]]) -> str:
    """From the first values, each with the number of its line."""
    with_comma = [(line, cell) for line, cell in cells if "," in cell and lenient.real(cell.replace(",", "."))]
    with_point = sum("." in cell for _, cell in cells)
    if not with_comma or with_point > len(with_comma):
        return "."
    if all(_COULD_BE_THOUSANDS.fullmatch(cell) for _, cell in with_comma):
        line, cell = with_comma[0]
        raise InputError(
            f"the comma in {cell} could mark decimals or thousands",
            rule=Rule.INVALID_ENTRY,
            place=Place(line=line),
            hint="save the numbers with a decimal point, and without grouping",
        )
    return ","
