"""What a file's comments, or the name of its dialect, say about it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.tables.header_words import PRINTED_SIZE
from spio_cli.codecs.text.tables.sample import Sample
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place, unknown_name
from spio_cli.core.rules import Rule
from spio_cli.files import compression

OWN_COMMENT = " spio: rows={rows} cols={cols} entries={entries} base={base} dtype={dtype}"
OWN_NAMED_COMMENT = " spio: nodes=named entries={entries} dtype={dtype}"

# A CSV or TSV file starts with its header, for pandas. So the names of the columns say what a comment otherwise does.
INDEX_NAMES = {0: ["row", "col"], 1: ["row_base1", "col_base1"]}
NODE_NAMES = ["source", "target"]
ODD_NODE_NAMES = ["source_name", "target_name"]  # some of them could pass for numbers, or for anything else
TWO_KINDS = ["row_name", "col_name"]  # such as users and items
LONG_INTEGERS = "_int64"  # after the name of values that a double could round
_VALUE_NAMES = rf"(?:[,\t](?:value|weight)(?:{LONG_INTEGERS})?|[,\t]real[,\t]imag)?"
_OWN_HEADER = re.compile(
    rf"(?:row(_base1)?[,\t]col(?(1)_base1)|source(_name)?[,\t]target(?(2)_name)|row_name[,\t]col_name){_VALUE_NAMES}"
)
_DTYPE = "(float64|complex128|int64|pattern)"
_SIZE = r"(\d{1,18})"
_OWN = re.compile(OWN_COMMENT.strip().format(rows=_SIZE, cols=_SIZE, entries=_SIZE, base="([01])", dtype=_DTYPE))
_OWN_NAMED = re.compile(OWN_NAMED_COMMENT.strip().format(entries=_SIZE, dtype=_DTYPE))
_MFEM = re.compile(rf"(?m)^\s*size {_SIZE} {_SIZE}\n\s*Non Zeros {_SIZE}$")
_KONECT_SIZES = re.compile(rf"\s*{_SIZE}\s+{_SIZE}\s+{_SIZE}\s*")
_SCIPY = r"with (\d{1,18}) stored elements and shape \((\d{1,18}), (\d{1,18})\)"
_CALCULIX = (".sti", ".mas")
_KONECT = re.compile(r"\s*(sym|asym|bip)\b[\w\s-]*")
_SNAP = re.compile(r"\s*Nodes:\s*\d+\s+Edges:\s*(\d{1,18})\b")


class Known(NamedTuple):
    base: int | None = None
    shape: tuple[int, int] | str | None = None
    entries: int | None = None
    is_binding: bool = False  # other than `entries` lines means damage
    dtype: str | None = None
    is_complex: bool | None = None
    symmetry: str = "general"
    triangle: str | None = None
    has_size_line: bool = False
    has_names: bool = False
    labels_extension: str | None = None  # of a file beside this one
    has_closing_zero: bool = False  # a last line that fixes the shape for MATLAB, and is no entry
    is_symmetry_open: bool = False  # it is symmetric if all entries lie in one triangle


DIALECTS = {
    "plain": Known(),
    "named": Known(has_names=True),
    "undirected": Known(symmetry="symmetric"),
    "snap": Known(base=0, shape="square", is_complex=False),
    "konect": Known(base=1, shape="square", is_complex=False),
    "csparse": Known(base=0, shape="fit", is_complex=True),
    "calculix": Known(base=1, shape="square", symmetry="symmetric", triangle="upper", labels_extension=".dof"),
    "cholmod": Known(has_size_line=True, is_binding=True, is_complex=True),
}


def is_own(comment: str) -> bool:
    return bool(_OWN.match(comment.strip()) or _OWN_NAMED.match(comment.strip()))


def has_own_header(sample: Sample) -> bool:
    """Whether the file starts with the names that spio gives the columns."""
    header = sample.header
    return bool(header and header.line.number == 1 and _OWN_HEADER.fullmatch(as_text(header.line.raw)))


def declared(sample: Sample, name: str) -> Known:
    """What the file itself says: by its comments, its header, its titles or its extension."""
    if has_own_header(sample) and not sample.comments:
        return _from_header(sample.names)
    for title in (as_text(row.line.raw) for row in [*sample.titles, *filter(None, [sample.header])]):
        if printed := re.search(PRINTED_SIZE, title):
            symmetry = "symmetric" if re.search(r'"[dln]s[CRT]Matrix"', printed[3]) else "general"
            shape = (int(printed[1]), int(printed[2]))
            return Known(base=1, shape=shape, entries=int(printed[4]), is_binding=True, symmetry=symmetry)
        if printed := re.search(_SCIPY, title):
            return Known(base=0, shape=(int(printed[2]), int(printed[3])), entries=int(printed[1]), is_binding=True)
    if compression.of_name(name)[0].lower().endswith(_CALCULIX) and sample.width == 3 and not sample.header:
        return DIALECTS["calculix"]
    return _from_comments(sample.comments)


def dialects_in(told: str | None, choices: Iterable[str]) -> list[str]:
    """Several may be given, with commas between."""
    words = [word.strip() for word in told.split(",")] if told else []
    for word in set(words).difference(choices):
        raise unknown_name("dialect of edge lists", word, choices)
    return words


def known(sample: Sample, name: str, told: str | None) -> Known:
    """The dialects settle only what the file leaves open."""
    words = dialects_in(told, DIALECTS)
    found = _from_size_line(sample) if "cholmod" in words else declared(sample, name)
    for word in words:
        left_open = [key for key, usual in Known()._asdict().items() if getattr(found, key) == usual]
        found = found._replace(**{key: getattr(DIALECTS[word], key) for key in left_open})
    return found


def _from_header(names: list[str]) -> Known:
    return Known(
        base=1 if names[:2] == INDEX_NAMES[1] else None,
        has_names=names[:2] in (ODD_NODE_NAMES, TWO_KINDS),
        dtype="int64" if names[-1].endswith(LONG_INTEGERS) else None,
    )


def _from_comments(comments: list[str]) -> Known:
    for comment in comments:
        if own := _OWN.match(comment.strip()):
            rows, cols, entries, base, dtype = own.groups()
            return Known(
                base=int(base),
                shape=(int(rows), int(cols)),
                entries=int(entries),
                is_binding=True,
                dtype=dtype.replace("pattern", "bool"),
                is_complex=dtype == "complex128",
            )
        if own := _OWN_NAMED.match(comment.strip()):
            entries, dtype = own.groups()
            dtype = dtype.replace("pattern", "bool")
            return Known(
                entries=int(entries), is_binding=True, dtype=dtype, is_complex=dtype == "complex128", has_names=True
            )
    if mfem := _MFEM.search("\n".join(comments)):
        shape = (int(mfem[1]), int(mfem[2]))
        return Known(base=1, shape=shape, entries=int(mfem[3]), is_binding=True, has_closing_zero=True)
    if comments and (konect := _KONECT.fullmatch(comments[0])):
        found = DIALECTS["konect"]._replace(symmetry="symmetric" if konect[1] == "sym" else "general")
        if len(comments) > 1 and (sizes := _KONECT_SIZES.fullmatch(comments[1])):
            return found._replace(entries=int(sizes[1]), shape=(int(sizes[2]), int(sizes[3])))
        return found._replace(shape="fit") if konect[1] == "bip" else found
    is_undirected = any(comment.strip().lower().startswith("undirected graph") for comment in comments)
    symmetry = "symmetric" if is_undirected else "general"
    for comment in comments:
        if snap := _SNAP.match(comment):
            return DIALECTS["snap"]._replace(entries=int(snap[1]), symmetry=symmetry)
    return Known(symmetry=symmetry)


def _from_size_line(sample: Sample) -> Known:
    """Its fourth number is 1 for the upper triangle of a symmetric matrix, and -1 for the lower."""
    cells = sample.body[0].cells if sample.body else []
    rows, cols, entries, stype = [*(int(cell.text) if cell.is_integer else -2 for cell in cells), 0, 0, 0, 0][:4]
    if (
        len(cells) not in (3, 4)
        or abs(stype) > 1
        or not all(0 <= size <= limits.DIMENSION for size in (rows, cols, entries))
    ):
        place = Place(line=sample.body[0].line.number) if sample.body else None
        raise InputError("the first line must give rows, columns and entries", rule=Rule.INVALID_HEADER, place=place)
    return DIALECTS["cholmod"]._replace(
        shape=(rows, cols),
        entries=entries,
        symmetry="symmetric" if stype else "general",
        triangle="upper" if stype > 0 else "lower",
        is_symmetry_open=len(cells) == 3 and rows == cols,
    )
