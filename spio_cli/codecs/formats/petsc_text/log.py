"""Find each object of a log, and tell from its first lines which form it has."""

import re
from dataclasses import replace

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.petsc_text import bare_rows, listed_rows, matlab
from spio_cli.codecs.formats.petsc_text.printing import SIZE_LINE, START, TITLE
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, sample_of
from spio_cli.core import limits
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.matrix.band import Shape

_NAME = re.compile(TITLE + rb"\s*(.*?)\s*\d+ MPI process")
_SIGN = re.compile(rb"^(%s|%s.*\n%% Nonzeros = )" % (TITLE, SIZE_LINE), re.MULTILINE)
_MOST_SEARCHED = 1 << 20


def recognise(source: Source) -> bool:
    sample = sample_of(source)
    if b" Object:" not in sample and SIZE_LINE not in sample and re.search(rb"\n[ \t]*[A-Za-z]", sample):
        sample = plain_text(source).read(0, _MOST_SEARCHED)  # a log may go on for long before its first matrix
    return (b" Object:" in sample or SIZE_LINE in sample) and bool(_SIGN.search(sample))


def objects(source: Source, findings: Findings, *, input_shape: Shape | str | None) -> list[StoredObject | Extra]:
    if isinstance(input_shape, str):
        raise UsageError("PETSc prints every row, so only the width can be open", hint="give the shape as RxC")
    text = plain_text(source, findings)
    described = listed_rows.described_in(LineCursor(text))
    cursor = LineCursor(text)
    found: list[StoredObject | Extra] = []
    cursor.until(START)
    while not cursor.at_end() and len(found) <= limits.OBJECTS:
        if stored := _next_object(cursor, input_shape, described):
            found.append(stored)
        cursor.until(START)
    if all(isinstance(each, Extra) for each in found):
        hint = "run the program with -mat_view binary:a.petsc"
        raise InputError("this PETSc log describes objects, but lists none in a form that spio reads", hint=hint)
    return found


def _next_object(
    cursor: LineCursor, told_shape: Shape | None, described: set[listed_rows.Described]
) -> StoredObject | Extra | None:
    """None for one that is described and not listed, as -ksp_view does."""
    title = b"" if cursor.peek().startswith(SIZE_LINE) else cursor.take("an object")
    is_vector = bool(re.match(rb"\W*Vec", title))
    kind = cursor.take("its type") if re.match(rb"[% \t]*type", cursor.peek()) else b""
    stored: StoredObject | Extra | None
    if not title or title.lstrip().startswith(b"%"):
        stored = matlab.read_object(cursor, is_vector=is_vector)
    elif is_vector or bare_rows.starts_matrix(cursor.peek()):
        stored = bare_rows.read_object(cursor, is_vector=is_vector, is_exact=b"dense" in kind)
    else:
        stored = listed_rows.read_object(cursor, told_shape, described, is_symmetric=b"sbaij" in kind)
    named = _NAME.match(title)
    if stored and named and named[2]:
        return replace(stored, name=named[2].decode(errors="replace"))
    return stored
