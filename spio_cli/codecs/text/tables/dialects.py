"""What a file's comments, or the name of its dialect, say about it."""

import re
from typing import NamedTuple

from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.tables.sample import SampleLine, Table
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place, unknown_name
from spio_cli.core.rules import Rule

OWN_COMMENT = " spio: rows={rows} cols={cols} entries={entries} base={base} dtype={dtype}"
OWN_NAMED_COMMENT = " spio: nodes=named entries={entries} dtype={dtype}"

# A CSV or TSV file starts with its header, for pandas. So the names of the columns say what a comment otherwise does.
INDEX_NAMES = {0: ["row", "col"], 1: ["row_base1", "col_base1"]}
NODE_NAMES = ["source", "target"]
ODD_NODE_NAMES = ["source_name", "target_name"]  # some of them could pass for numbers, or for anything else
LONG_INTEGERS = "_int64"  # after the name of values that a double could round
_VALUE_NAMES = rf"(?:[,\t](?:value|weight)(?:{LONG_INTEGERS})?|[,\t]real[,\t]imag)?"
_OWN_HEADER = re.compile(rf"(?:row(_base1)?[,\t]col(?(1)_base1)|source(_name)?[,\t]target(?(2)_name)){_VALUE_NAMES}")
_DTYPE = "(float64|complex128|int64|pattern)"
_SIZE = r"(\d{1,18})"
_OWN = re.compile(OWN_COMMENT.strip().format(rows=_SIZE, cols=_SIZE, entries=_SIZE, base="([01])", dtype=_DTYPE))
_OWN_NAMED = re.compile(OWN_NAMED_COMMENT.strip().format(entries=_SIZE, dtype=_DTYPE))
_MFEM = re.compile(rf"(?m)^\s*size {_SIZE} {_SIZE}\n\s*Non Zeros {_SIZE}$")
_KONECT_SIZES = re.compile(rf"\s*{_SIZE}\s+{_SIZE}\s+{_SIZE}\s*")
_BANNER = re.compile(r"(matrix|vector)\W+(coordinate|array)\W+(real|integer|complex|pattern)", re.IGNORECASE)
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
    triangle: str = "lower"
    has_size_line: bool = False
    is_undirected: bool = False
    has_closing_zero: bool = False  # a last line that fixes the shape for MATLAB, and is no entry
    is_symmetry_open: bool = False  # it is symmetric if all entries lie in one triangle


DIALECTS = {
    "plain": Known(),
    "named": Known(),
    "undirected": Known(symmetry="symmetric"),
    "snap": Known(base=0, shape="square", is_complex=False),
    "konect": Known(base=1, shape="square", is_complex=False),
    "csparse": Known(base=0, shape="fit", is_complex=True),
    "cholmod": Known(has_size_line=True, is_binding=True, is_complex=True),
}


def is_own(comment: str) -> bool:
    return bool(_OWN.match(comment.strip()) or _OWN_NAMED.match(comment.strip()))


def announces_names(first_line: str) -> bool:
    """Whether spio wrote this above a list of named edges whose lines alone might not show what they are."""
    is_header = _OWN_HEADER.fullmatch(first_line) and first_line.startswith(ODD_NODE_NAMES[0])
    return bool(is_header or _OWN_NAMED.fullmatch(first_line.removeprefix("#").strip()))


def own_header(table: Table) -> list[str]:
    """The names of the columns, if the file starts with those that spio gives them."""
    if len(table.titles) != 1 or table.titles[0].line.number != 1 or not _OWN_HEADER.fullmatch(table.titles[0].text):
        return []
    return table.titles[0].cells


def has_names(table: Table, dialect: str | None) -> bool | None:
    """Whether the nodes are names, if the dialect, the header or a comment says."""
    comments = table.comments
    if own_header(table)[:2] == ODD_NODE_NAMES:
        return True
    if dialect == "named" or any(_OWN_NAMED.match(comment.strip()) for comment in comments):
        return True
    is_numbered = dialect not in (None, "plain", "undirected") or _from_comments(comments).shape is not None
    return False if is_numbered else None


def known(table: Table, dialect: str | None, *, starts_with_entry: bool) -> Known:
    """With `starts_with_entry`, something has settled that the first line is no line of sizes."""
    if dialect is not None and dialect not in DIALECTS:
        raise unknown_name("dialect of edge lists", dialect, DIALECTS)
    if dialect == "cholmod":
        return _from_size_line(table)
    found = (
        _from_header(names) if (names := own_header(table)) and not table.comments else _from_comments(table.comments)
    )
    if dialect is None and not starts_with_entry and not found.is_binding and table.sample and _has_size_line(table):
        row = table.sample[0]
        raise InputError(
            "this looks like the size line of a Matrix Market file whose banner is lost or damaged",
            rule=Rule.INVALID_HEADER,
            place=Place(line=row.line.number),
            excerpt=(row.text, 0),
            hint=f"restore the banner; or pass --input-skip {row.line.number} if the line only counts what follows, "
            "--input-dialect cholmod if the file is CHOLMOD's, --input-dialect plain if the line is an entry, "
            "or --from table if the file is a dense table",
        )
    # The dialect settles only what the comments leave open.
    asked = DIALECTS[dialect or "plain"]
    left_open = [key for key, usual in Known()._asdict().items() if getattr(found, key) == usual]
    return found._replace(**{key: getattr(asked, key) for key in left_open})


def _from_header(names: list[str]) -> Known:
    return Known(
        base=1 if names[:2] == INDEX_NAMES[1] else None,
        shape="fit" if names[:2] in INDEX_NAMES.values() else None,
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
            return Known(entries=int(entries), is_binding=True, dtype=dtype, is_complex=dtype == "complex128")
    if mfem := _MFEM.search("\n".join(comments)):
        shape = (int(mfem[1]), int(mfem[2]))
        return Known(base=1, shape=shape, entries=int(mfem[3]), is_binding=True, has_closing_zero=True)
    if comments and (konect := _KONECT.fullmatch(comments[0])):
        found = DIALECTS["konect"]._replace(is_undirected=konect[1] == "sym")
        if len(comments) > 1 and (sizes := _KONECT_SIZES.fullmatch(comments[1])):
            return found._replace(entries=int(sizes[1]), shape=(int(sizes[2]), int(sizes[3])))
        return found._replace(shape="fit") if konect[1] == "bip" else found
    is_undirected = any(comment.strip().lower().startswith("undirected graph") for comment in comments)
    for comment in comments:
        if snap := _SNAP.match(comment):
            return DIALECTS["snap"]._replace(entries=int(snap[1]), is_undirected=is_undirected)
    return Known(is_undirected=is_undirected)


class _Sizes(NamedTuple):
    rows: int
    cols: int
    entries: int
    stype: int = 0  # CHOLMOD's: 1 for the upper triangle of a symmetric matrix, -1 for the lower


def _sizes(row: SampleLine) -> _Sizes | None:
    """What the line says, if it could be a size line."""
    if len(row.cells) not in (3, 4) or not all(re.fullmatch(r"-?[0-9]{1,18}", cell) for cell in row.cells):
        return None
    sizes = _Sizes(*map(int, row.cells))
    are_counts = all(0 <= size <= limits.DIMENSION for size in (sizes.rows, sizes.cols, sizes.entries))
    return sizes if are_counts and abs(sizes.stype) <= 1 else None


def _position_inside(row: SampleLine, sizes: _Sizes) -> tuple[int, int] | None:
    """The line's two indices, if they fit the sizes in either base."""
    if len(row.cells) < 2:
        return None
    i = lenient.whole(row.cells[0])
    j = lenient.whole(row.cells[1])
    if i is None or j is None:
        return None
    return (i, j) if 0 <= i <= sizes.rows and 0 <= j <= sizes.cols else None


def _has_size_line(table: Table) -> bool:
    """After the remains of a banner; or if the first line bounds what follows, and counts it or is unlike it."""
    first, *rest = table.sample
    above = [*table.comments[:1], *(row.text for row in table.titles)]
    if any(map(_BANNER.search, above)):
        return True
    has_header = bool(table.titles) and len(table.titles[-1].cells) == len(first.cells)
    sizes = _sizes(first)
    if has_header or not sizes or sizes.entries < len(rest):
        return False
    inside = [position for row in rest if (position := _position_inside(row, sizes))]
    if len(inside) < len(rest):
        return False
    is_unlike = any(len(row.cells) != len(first.cells) or not row.cells[2].lstrip("-").isdigit() for row in rest)
    # A file that is cut short as well shows by its order, which only the first line breaks.
    by_rows = sorted(inside)
    by_columns = sorted(inside, key=lambda position: position[::-1])
    is_sorted = len(inside) > 4 and inside in (by_rows, by_columns)
    return is_unlike or is_sorted or sizes.entries == len(rest) or not table.is_whole


def _from_size_line(table: Table) -> Known:
    sizes = _sizes(table.sample[0]) if table.sample else None
    if not sizes:
        place = Place(line=table.sample[0].line.number) if table.sample else None
        raise InputError("the first line must give rows, columns and entries", rule=Rule.INVALID_HEADER, place=place)
    return DIALECTS["cholmod"]._replace(
        shape=(sizes.rows, sizes.cols),
        entries=sizes.entries,
        symmetry="symmetric" if sizes.stype else "general",
        triangle="upper" if sizes.stype > 0 else "lower",
        is_symmetry_open=len(table.sample[0].cells) == 3 and sizes.rows == sizes.cols,
    )
