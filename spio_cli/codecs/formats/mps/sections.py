"""An MPS file cut at its headings."""

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.codecs.text.lines.words import CUT_SHORT
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule

_READ = ("ROWS", "COLUMNS", "RHS", "RANGES", "BOUNDS", "QUADOBJ", "QMATRIX", "ENDATA")
_OTHERS = (
    "NAME OBJSENSE OBJSENS OBJNAME QSECTION QCMATRIX CSECTION SOS SETS INDICATORS LAZYCONS USERCUTS GENCONS PWLOBJ"
)
# A free file's data may start in the margin too, and a set is often called RHS.
_HEADING = rb"(?=[A-Z])(?:(?:%s)[ \t\r]*(?:\n|\Z)|(?:%s)\b(?![^\s]))" % (
    "|".join(_READ).encode(),
    _OTHERS.replace(" ", "|").encode(),
)


def read_sections(cursor: LineCursor) -> tuple[dict[str, Passage], str | None, list[Extra]]:
    """The sections that spio reads, the program's name, and the sections that it leaves."""
    sections: dict[str, Passage] = {}
    name = None
    extras = []
    cursor.until(_HEADING)
    for _ in range(limits.SECTIONS):
        keyword, *rest = as_text(cursor.take("ENDATA")).split(maxsplit=1)
        if keyword == "ENDATA":
            break
        if keyword in sections or keyword == "OBJNAME":
            raise cursor.error(f"a second {keyword} section" if keyword in sections else "spio does not read OBJNAME")
        passage = cursor.until(_HEADING)
        if keyword in _READ:
            sections[keyword] = passage
        elif keyword == "NAME":
            name = "".join(rest).strip() or None
        else:
            sense = as_text(passage.source.read(0, 100)).split()[:1] if keyword.startswith("OBJSENS") else []
            extras.append(Extra(" ".join([keyword, *rest, *sense]).strip(), "section"))
    else:
        raise InputError(f"the file has more than {limits.SECTIONS:,} sections", rule=Rule.LIMIT)
    if not {"ROWS", "COLUMNS"} <= sections.keys():
        raise InputError("an MPS file needs the sections ROWS and COLUMNS", rule=Rule.INVALID_HEADER, hint=CUT_SHORT)
    return sections, name, extras
