"""What a program prints for the eye, where that is no longer the matrix."""

import re

from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.tables.sample import Sample
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule

_POSITION = r"\(\d+, ?\d+\)\s+"
_DISPLAYS = {
    r"1\.0+e[+-][0-9]+ \*": "MATLAB has taken a common factor out of this display, and rounded the rest",
    _POSITION + r"\S+ [+-] +\S+i": "MATLAB has rounded the complex values of this display",
    _POSITION + r"-> .*": "Octave has rounded the values of this display",
    r"(?:[:⋮⋱]|\.\.)[:⋮⋱.\s]*": "this display leaves out a part of the matrix",
}
_ANY_DISPLAY = re.compile("|".join(f"({pattern})" for pattern in _DISPLAYS))


def refuse_lossy_display(sample: Sample) -> None:
    for row in sample.rows:
        text = as_text(row.line.raw)
        if found := _ANY_DISPLAY.fullmatch(text.strip()):
            raise InputError(
                list(_DISPLAYS.values())[(found.lastindex or 1) - 1],
                rule=Rule.INVALID_ENTRY,
                place=Place(line=row.line.number),
                excerpt=(text, 0),
                hint="save the matrix to a file, as save, mmwrite or to_csv does",
            )
