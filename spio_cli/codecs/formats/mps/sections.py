"""An MPS file cut at its headings."""

from typing import NamedTuple

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.codecs.text.lines.words import CUT_SHORT
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule

_READ = ("ROWS", "LAZYCONS", "USERCUTS", "COLUMNS", "RHS", "RANGES", "BOUNDS", "QUADOBJ", "QMATRIX", "ENDATA")
_OTHERS = "NAME OBJSENSE OBJSENS OBJNAME QSECTION QCMATRIX CSECTION SOS SETS INDICATORS GENCONS PWLOBJ"
# A free file's data may start in the margin too, and a set is often called RHS.
_HEADING = rb"(?=[A-Z])(?:(?:%s)[ \t\r]*(?:\n|\Z)|(?:%s)\b(?![^\s]))" % (
    "|".join(_READ).encode(),
    _OTHERS.replace(" ", "|").encode(),
)


class Sections(NamedTuple):
    read: dict[str, Passage]
    name: str | None  # of the program
    objective: str | None  # the name of its row, if the file gives one
    quadratic: dict[str, Passage]  # each QSECTION, by the name of its row
    left: list[Extra]


def read_sections(cursor: LineCursor) -> Sections:
    sections: dict[str, Passage] = {}
    quadratic: dict[str, Passage] = {}
    name = objective = None
    extras = []
    cursor.until(_HEADING)
    for _ in range(limits.SECTIONS):
        keyword, *rest = as_text(cursor.take("ENDATA")).split(maxsplit=1)
        if keyword == "ENDATA":
            break
        if keyword in sections:
            raise cursor.error(f"a second {keyword} section")
        passage = cursor.until(_HEADING)
        if keyword in _READ:
            sections[keyword] = passage
        elif keyword == "NAME":
            name = "".join(rest).strip() or None
        elif keyword == "QSECTION":
            if quadratic.setdefault("".join(rest).strip(), passage) is not passage:
                raise cursor.error("a second QSECTION for one row ends here")
        elif keyword == "OBJNAME":
            lines = [*rest, *as_text(passage.source.read(0, limits.HEADER_BYTES)).splitlines()]
            objective = next((line.strip() for line in lines if line.strip() and not line.startswith("*")), None)
        else:
            sense = as_text(passage.source.read(0, 100)).split()[:1] if keyword.startswith("OBJSENS") else []
            extras.append(Extra(" ".join([keyword, *rest, *sense]).strip(), "section"))
    else:
        raise InputError(f"the file has more than {limits.SECTIONS:,} sections", rule=Rule.LIMIT)
    if not {"ROWS", "COLUMNS"} <= sections.keys():
        raise InputError("an MPS file needs the sections ROWS and COLUMNS", rule=Rule.INVALID_HEADER, hint=CUT_SHORT)
    return Sections(sections, name, objective, quadratic, extras)
