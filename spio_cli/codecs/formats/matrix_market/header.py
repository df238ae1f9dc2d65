"""The banner, the comments and the size line."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from spio_cli.codecs.text.lines.encoding import TextLine, as_text, head_lines, plain_text
from spio_cli.codecs.text.lines.words import as_shown, wholes_in
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.sources import Source

LONGEST_LINE = 1024

SYMMETRY_WORDS = {"general": "general", "symmetric": "symmetric", "skew": "skew-symmetric", "hermitian": "hermitian"}
GRAPHBLAS_TYPES = {
    "float32": "float",
    "complex64": "float complex",
    "int8": "int8_t",
    "int32": "int32_t",
    "int64": "int64_t",
    "float64": "double",
    "complex128": "double complex",
}

_BANNER = re.compile(r"\s*(%+)\s*matrix[ _-]?market\b", re.IGNORECASE)
_FIELDS = {name: name for name in ("real", "integer", "complex", "pattern")}
_OTHER_FIELDS = {"double": "real", "float": "real", "single": "real", "int": "integer", "unsigned-integer": "integer"}
_SYMMETRIES = {word: name for name, word in SYMMETRY_WORDS.items()}
_OTHER_SYMMETRIES = {"skew": "skew", "skew_symmetric": "skew", "skewsymmetric": "skew", "unsymmetric": "general"}
_WIDENED = {
    "bool": "int8",
    "uint8_t": "int32",
    "int16_t": "int32",
    "uint16_t": "int32",
    "uint32_t": "int64",
    "uint64_t": "int64",
}


_GRAPHBLAS_DTYPES = {word: name for name, word in GRAPHBLAS_TYPES.items()} | _WIDENED


class Banner(NamedTuple):
    is_vector: bool
    is_array: bool
    field: str
    symmetry: str


class Preamble(NamedTuple):
    banner: Banner
    dtype: str | None  # from a %%GraphBLAS comment
    comments: list[str]
    shape: tuple[int, int]
    lines: int  # of data, as declared
    size_line: TextLine
    first_data: TextLine | None


def recognise(source: Source) -> bool:
    """By the banner; or by the name, so that a file that lost its banner is refused and not taken for an edge list."""
    head = plain_text(source).read(0, 1024)
    first_line = head.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0]
    text = as_shown(first_line)
    if _BANNER.match(text):
        return True
    is_named_so = compression.of_name(source.name)[0].lower().endswith((".mtx", ".mm"))
    return is_named_so and bool(re.fullmatch(r"%.*|[0-9\s,.eE+-]+", text))


def read_preamble(source: Source, findings: Findings) -> Preamble:
    lines = (line for line in head_lines(source) if as_shown(line.raw))
    no_line = TextLine(number=1, start=0, end=0, raw=b"")
    banner = _banner(next(lines, no_line), findings)
    comments: list[str] = []
    dtype = None
    for line in lines:
        text = as_text(line.raw).lstrip()
        if not text.startswith("%"):
            shape, count = _sizes(line, banner, findings)
            return Preamble(
                banner=banner,
                dtype=dtype,
                comments=comments,
                shape=shape,
                lines=count,
                size_line=line,
                first_data=_first_data(lines),
            )
        if len(line.raw) > LONGEST_LINE and findings.thorough:
            findings.warn(Rule.LONG_LINE, f"a line has more than {LONGEST_LINE} characters", [Place(line=line.number)])
        if not comments and (named := _graphblas_dtype(text[1:])):
            dtype = named
        else:
            comments.append(text[1:])
    if any("Unformatted stream IO" in comment for comment in comments):
        hint = "give MUMPS a write_problem name that does not end in .bin, and it writes Matrix Market"
        raise InputError("this is the header of MUMPS's binary dump, which spio does not read", hint=hint)
    raise InputError("the file ends before its size line", rule=Rule.TRUNCATED, hint="it is cut short; fetch it again")


def _graphblas_dtype(comment: str) -> str | None:
    words = comment.lower().split()
    if words[:2] != ["%graphblas", "type"] or not comment.startswith("%"):
        return None
    return _GRAPHBLAS_DTYPES.get(" ".join(words[2:]))


def _first_data(lines: Iterator[TextLine]) -> TextLine | None:
    return next((line for line in lines if not line.raw.lstrip().startswith(b"%")), None)


def _banner(line: TextLine, findings: Findings) -> Banner:
    text = as_shown(line.raw)
    place = Place(line=line.number)

    def fault(message: str, column: int, hint: str) -> InputError:
        return InputError(message, rule=Rule.INVALID_HEADER, place=place, excerpt=(text, column), hint=hint)

    start = _BANNER.match(text)
    if not start:
        hint = "start the file with a line like: %%MatrixMarket matrix coordinate real general (or try --from edges)"
        raise fault("there is no %%MatrixMarket banner", 0, hint)
    if start[0].lower() != "%%matrixmarket" or line.number > 1:
        message = "the banner should be the first line, and start with %%MatrixMarket"
        findings.warn(Rule.NONSTANDARD_BANNER, message, [place])
    words = list(re.finditer(r"\S+", text[start.end() :].replace(",", " ")))

    def keyword(position: int, what: str, valid: Mapping[str, str], others: Mapping[str, str]) -> str:
        hint = f"the valid ones are {', '.join(valid)}"
        if position >= len(words):
            raise fault(f"the banner names no {what}", len(text), hint)
        word = words[position][0].lower()
        if word not in valid and word not in others:
            raise fault(f"unknown {what} {words[position][0][:40]!r}", start.end() + words[position].start(), hint)
        if word in others and findings.thorough:
            findings.warn(Rule.NONSTANDARD_BANNER, f"the {what} {word!r} is not in the specification", [place])
        return valid.get(word) or others[word]

    banner = Banner(
        is_vector=keyword(0, "object", {"matrix": "matrix", "vector": "vector"}, {}) == "vector",
        is_array=keyword(1, "format", {"coordinate": "coordinate", "array": "array"}, {}) == "array",
        field=keyword(2, "field", _FIELDS, _OTHER_FIELDS),
        symmetry=keyword(3, "symmetry", _SYMMETRIES, _OTHER_SYMMETRIES),
    )
    if len(words) > 4 and not words[4][0].startswith("%"):
        column = start.end() + words[4].start()
        raise fault("the banner has more words than it should", column, "it ends with the symmetry")
    if banner.field == "pattern" and (banner.is_array or banner.symmetry == "skew"):
        raise fault("a pattern can be neither an array nor skew-symmetric", 0, "correct the banner")
    if banner.symmetry == "hermitian" and banner.field != "complex":
        message = "only a complex matrix can be hermitian; this one is read as symmetric"
        findings.warn(Rule.NONSTANDARD_BANNER, message, [place])
        return banner._replace(symmetry="symmetric")
    return banner


def _sizes(line: TextLine, banner: Banner, findings: Findings) -> tuple[tuple[int, int], int]:
    """The shape, and how many lines of data must follow."""
    text = as_shown(line.raw)
    place = Place(line=line.number)
    names = ["rows"]
    if not banner.is_vector:
        names.append("columns")
    if not banner.is_array:
        names.append("entries")
    before_comment = re.split(r"\s%", text)[0]
    words = before_comment.replace(",", " ").split()
    sizes = [size for size in wholes_in(words) if size is not None and 0 <= size <= limits.DIMENSION]

    def fault(message: str) -> InputError:
        hint = "the size line comes right after the comments, which start with %"
        return InputError(message, rule=Rule.INVALID_HEADER, place=place, excerpt=(text, 0), hint=hint)

    if not len(words) == len(sizes) == len(names):
        raise fault(f"the size line must hold {', '.join(names)}: whole numbers below 2⁶²")
    if not all(word.lstrip("+").isdigit() for word in words):
        findings.warn(Rule.INDEX_AS_FLOAT, "a size is written as a floating-point number", [place])
    if "," in text.partition("%")[0]:
        findings.warn(Rule.COMMAS, "fields are separated by commas", [place])
    rows = sizes[0]
    cols = 1 if banner.is_vector else sizes[1]
    if banner.symmetry != "general" and rows != cols:
        raise fault(f"a {SYMMETRY_WORDS[banner.symmetry]} matrix must be square, not {rows} × {cols}")
    if not banner.is_array:
        return (rows, cols), sizes[-1]
    if banner.symmetry == "general":
        return (rows, cols), rows * cols
    below_diagonal = rows * (rows - 1) // 2
    diagonal = 0 if banner.symmetry == "skew" else rows
    return (rows, cols), below_diagonal + diagonal
