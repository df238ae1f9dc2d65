"""The four or five lines of the header, and the blocks of numbers that they announce."""

import re
from itertools import islice
from typing import NamedTuple

from spio_cli.codecs.formats.rutherford_boeing.fortran import Format, as_columns, parse_format
from spio_cli.codecs.text.lines.encoding import TextLine, head_lines, plain_text
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source

SYMMETRY_LETTERS = {"general": "u", "symmetric": "s", "hermitian": "h", "skew": "z"}
# What may follow the matrix, with the letter that announces it on line 5.
COMPANIONS = {"rhs": "F", "guess": "G", "solution": "X"}

TITLE_COLUMNS = 72

_MOST_DIGITS = 18  # any number of so many fits an int64
_COUNTS_IN_LINE = 5
_START = re.compile(rb"[^\n]*\n[^\n]*\n *[rcipq][suhzr][ae] [^\n]*\n *\(", re.IGNORECASE)
_TYPE = re.compile(r"\s*([rcipq])([suhzr])([ae])\s", re.IGNORECASE)
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")


class NumberBlock(NamedTuple):
    name: str
    form: Format
    size: int  # in numbers

    @property
    def lines(self) -> int:
        return self.form.lines(self.size)


class _Formats(NamedTuple):
    pointers: Format
    indices: Format
    values: Format
    rhs: Format


class Cards(NamedTuple):
    title: str
    kind: str  # of the values: r, c, i or p
    symmetry: str
    is_elemental: bool
    rows: int
    cols: int  # or elements
    blocks: dict[str, NumberBlock]  # in the order of the file
    rhs_shape: tuple[int, int]
    is_whole: bool  # the blocks account for everything in the file
    last_line: TextLine


def recognise(source: Source) -> bool:
    return bool(_START.match(plain_text(source).read(0, 1024)))


def _fault(line: TextLine, message: str, hint: str | None = None) -> InputError:
    excerpt = (as_columns(line.raw[:200]), 0)
    return InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=line.number), excerpt=excerpt, hint=hint)


def _is_count(word: bytes) -> bool:
    return word.isdigit() and len(word) <= _MOST_DIGITS


def _counts(line: TextLine, start: int, least: int, what: str) -> list[int]:
    """Five whole numbers, of which those beyond `least` may be left out."""
    words = line.raw[start:].split()[:_COUNTS_IN_LINE]
    if len(words) < least or not all(map(_is_count, words[: least + 1])):
        raise _fault(line, f"line {line.number} must give {what}, as whole numbers")
    counts = [int(word) if _is_count(word) else 0 for word in words]
    return counts + [0] * (_COUNTS_IN_LINE - len(counts))


def read_preamble(source: Source, findings: Findings) -> Cards:
    lines = list(islice(head_lines(source), 5))
    if len(lines) < 4:
        raise InputError("the file ends inside its header", rule=Rule.TRUNCATED, hint="it is cut short; fetch it again")
    title_line, count_line, type_line, format_line = lines[:4]
    letters = _TYPE.match(as_columns(type_line.raw))
    if not letters:
        raise _fault(type_line, "line 3 must start with a matrix type such as rua", "files of vectors are not read")
    kind, structure, storage = (letter.lower() for letter in letters.groups())
    kind = kind.replace("q", "p")
    is_elemental = storage == "e"
    _, *matrix_lines, rhs_lines = _counts(count_line, start=0, least=4, what="the numbers of lines")
    rows, cols, stored, elemental_values, _ = _counts(
        type_line, start=letters.end(), least=3, what="rows, columns and entries"
    )
    if (is_elemental and structure == "r") or (kind == "p" and structure == "z"):
        raise _fault(type_line, f"the type {letters[0].strip()} is not supported")
    symmetry = next((name for name, letter in SYMMETRY_LETTERS.items() if letter == structure), "general")
    if symmetry == "hermitian" and kind != "c":
        symmetry = "symmetric"

    formats = _formats(format_line, kind)
    parts = 2 if kind == "c" else 1
    blocks = [
        NumberBlock("pointers", formats.pointers, size=cols + 1),
        NumberBlock("indices", formats.indices, size=stored),
    ]
    if kind != "p":
        values = elemental_values if is_elemental else stored
        blocks.append(NumberBlock("values", formats.values, size=parts * values))
    if findings.thorough and matrix_lines[: len(blocks)] != [block.lines for block in blocks]:
        findings.warn(Rule.COUNT_MISMATCH, "the line counts disagree with the sizes and formats", [Place(line=2)])

    last_line = format_line
    rhs_shape = (0, 0)
    is_whole = True
    if len(lines) == 5 and lines[4].raw[:1].upper() in (b"F", b"M"):
        last_line = lines[4]
        rhs_shape, rhs_blocks = _right_hand_sides(last_line, formats, rows, parts)
        # Spare lines may mean that each vector starts a new one. With a lone vector they are only a miscount.
        spare = rhs_lines - sum(block.lines for block in rhs_blocks)
        is_whole = not is_elemental and (spare == 0 or (spare > 0 and rhs_shape[1] == 1))
        if is_whole:
            blocks += rhs_blocks
    if not is_whole:
        message = "the right-hand sides are left out: they are elemental, or do not take the lines that line 2 declares"
        findings.warn(Rule.OBJECT_LEFT, message, [Place(line=5)])
    return Cards(
        title=title_line.raw[:TITLE_COLUMNS].decode(errors="replace").strip(),
        kind=kind,
        symmetry=symmetry,
        is_elemental=is_elemental,
        rows=rows,
        cols=cols,
        blocks={block.name: block for block in blocks},
        rhs_shape=rhs_shape,
        is_whole=is_whole,
        last_line=last_line,
    )


def _formats(line: TextLine, kind: str) -> _Formats:
    """Where a format is not given, the one before stands in."""
    texts = _BRACKETS.findall(as_columns(line.raw[:200]))
    formats = [parse_format(text) for text in texts[:4]]
    needed = 2 if kind == "p" else 3
    has_enough = len(formats) >= needed and all(formats[:needed])
    if not has_enough or not all(form and form.is_integer for form in formats[:2]):
        raise _fault(line, f"line 4 must give {needed} Fortran formats", "they look like (16I5) and (1P,4E20.12)")
    known = [form for form in formats if form]
    while len(known) < 4:
        known.append(known[-1])
    pointers, indices, values, rhs = known
    if kind != "i":
        values = values._replace(is_integer=False)
        rhs = rhs._replace(is_integer=False)
    return _Formats(pointers=pointers, indices=indices, values=values, rhs=rhs)


def _right_hand_sides(
    line: TextLine, formats: _Formats, rows: int, parts: int
) -> tuple[tuple[int, int], list[NumberBlock]]:
    letters = as_columns(line.raw[:3]).upper()
    count, stored, *_ = _counts(line, start=3, least=1, what="the number of right-hand sides")
    blocks = []
    if letters[0] == "M":  # sparse, like the matrix
        blocks.append(NumberBlock("rhs_pointers", formats.pointers, size=count + 1))
        blocks.append(NumberBlock("rhs_indices", formats.indices, size=stored))
        blocks.append(NumberBlock("rhs", formats.rhs, size=parts * stored))
    for name, letter in COMPANIONS.items():
        if letter in letters:
            blocks.append(NumberBlock(name, formats.rhs, size=parts * rows * count))
    return (rows, count), blocks
