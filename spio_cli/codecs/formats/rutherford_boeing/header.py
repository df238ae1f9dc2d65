"""The four or five lines of the header, and the blocks of numbers that they announce."""

import re
from itertools import islice
from typing import NamedTuple

from spio_cli.codecs.formats.rutherford_boeing.fortran import Format, parse_format
from spio_cli.codecs.text.encoding import TextLine, head_lines, plain_text
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source

SYMMETRY_LETTERS = {"general": "u", "symmetric": "s", "hermitian": "h", "skew": "z"}
# What may follow the matrix, with the letter that announces it on line 5.
COMPANIONS = {"rhs": "F", "guess": "G", "solution": "X"}

_START = re.compile(rb"[^\n]*\n[^\n]*\n *[rcipq][suhzr][ae] [^\n]*\n *\(", re.IGNORECASE)
_TYPE = re.compile(r"\s*([rcipq])([suhzr])([ae])\s", re.IGNORECASE)
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")


class Block(NamedTuple):
    name: str
    form: Format
    count: int  # type: ignore[assignment]

    @property
    def lines(self) -> int:
        return self.form.lines(self.count)


class Preamble(NamedTuple):
    title: str
    kind: str  # of the values: r, c, i or p
    symmetry: str
    is_elemental: bool
    rows: int
    cols: int  # or elements
    blocks: dict[str, Block]  # in the order of the file
    rhs_shape: tuple[int, int]
    is_whole: bool  # the blocks account for everything in the file
    last_line: TextLine


def recognise(source: Source) -> bool:
    return bool(_START.match(plain_text(source).read(0, 1024)))


def _fault(line: TextLine, message: str, hint: str | None = None) -> InputError:
    excerpt = (line.raw[:200].decode("latin-1"), 0)
    return InputError(message, rule="invalid_header", place=Place(line=line.number), excerpt=excerpt, hint=hint)


def _counts(line: TextLine, start: int, least: int, what: str) -> list[int]:
    """Five whole numbers, of which those beyond `least` may be left out."""
    words = line.raw[start:].split()[:5]
    if len(words) < least or not all(word.isdigit() and len(word) < 19 for word in words[: least + 1]):
        raise _fault(line, f"line {line.number} must give {what}, as whole numbers")
    return [int(word) if word.isdigit() and len(word) < 19 else 0 for word in words] + [0] * (5 - len(words))


def read_preamble(source: Source, findings: Findings) -> Preamble:
    lines = list(islice(head_lines(source), 5))
    if len(lines) < 4:
        raise InputError("the file ends inside its header", rule="truncated", hint="it is cut short; fetch it again")
    letters = _TYPE.match(lines[2].raw.decode("latin-1"))
    if not letters:
        raise _fault(lines[2], "line 3 must start with a matrix type such as rua", "files of vectors are not read")
    kind, structure, storage = (letter.lower() for letter in letters.groups())
    kind = kind.replace("q", "p")
    line_counts = _counts(lines[1], 0, 4, "the numbers of lines")
    rows, cols, stored, elemental_values, _ = _counts(lines[2], letters.end(), 3, "rows, columns and entries")
    symmetry = next((name for name, letter in SYMMETRY_LETTERS.items() if letter == structure), "general")
    if (storage, structure) == ("e", "r") or (kind, structure) == ("p", "z"):
        raise _fault(lines[2], f"the type {letters[0].strip()} is not supported")

    formats, parts = _formats(lines[3], kind), 2 if kind == "c" else 1
    blocks = [Block("pointers", formats[0], cols + 1), Block("indices", formats[1], stored)]
    if kind != "p":
        blocks.append(Block("values", formats[2], parts * (elemental_values if storage == "e" else stored)))
    if findings.thorough and line_counts[1 : len(blocks) + 1] != [block.lines for block in blocks]:
        findings.warn("count_mismatch", "the line counts disagree with the sizes and formats", [Place(line=2)])
    has_fifth = len(lines) == 5 and lines[4].raw[:1].upper() in (b"F", b"M")
    rhs_shape, more = _right_hand_sides(lines[4], formats, rows, parts) if has_fifth else ((0, 0), [])
    # Spare lines may mean that each vector starts a new one. With a lone vector they are only a miscount.
    spare = line_counts[4] - sum(block.lines for block in more)
    is_whole = not has_fifth or (storage == "a" and (spare == 0 or (spare > 0 and rhs_shape[1] == 1)))
    if not is_whole:
        message = "the right-hand sides are left out: they are elemental, or do not take the lines that line 2 declares"
        findings.warn("object_left", message, [Place(line=5)])
    return Preamble(
        title=lines[0].raw[:72].decode(errors="replace").strip(),
        kind=kind,
        symmetry="symmetric" if symmetry == "hermitian" and kind != "c" else symmetry,
        is_elemental=storage == "e",
        rows=rows,
        cols=cols,
        blocks={block.name: block for block in blocks + (more if is_whole else [])},
        rhs_shape=rhs_shape,
        is_whole=is_whole,
        last_line=lines[4 if has_fifth else 3],
    )


def _formats(line: TextLine, kind: str) -> list[Format]:
    """For pointers, indices, values and right-hand sides. Where one is not given, the one before stands in."""
    texts, needed = _BRACKETS.findall(line.raw[:200].decode("latin-1")), 2 if kind == "p" else 3
    formats = [parse_format(text) for text in texts[:4]]
    if len(formats) < needed or not all(formats[:needed]) or not all(f and f.is_integer for f in formats[:2]):
        raise _fault(line, f"line 4 must give {needed} Fortran formats", "they look like (16I5) and (1P,4E20.12)")
    known = [form for form in formats if form]
    known += known[-1:] * (4 - len(known))
    return known[:2] + [form._replace(is_integer=form.is_integer and kind == "i") for form in known[2:]]


def _right_hand_sides(
    line: TextLine, formats: list[Format], rows: int, parts: int
) -> tuple[tuple[int, int], list[Block]]:
    letters = line.raw[:3].decode("latin-1").upper()
    count, stored, *_ = _counts(line, 3, 1, "the number of right-hand sides")
    names = [name for name, letter in COMPANIONS.items() if letter in letters]
    blocks = [Block(name, formats[3], parts * rows * count) for name in names]
    if letters[0] == "M":
        structure = [Block("rhs_pointers", formats[0], count + 1), Block("rhs_indices", formats[1], stored)]
        blocks = [*structure, Block("rhs", formats[3], parts * stored), *blocks]
    return (rows, count), blocks
