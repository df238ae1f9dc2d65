"""What a file's comments, or the name of its dialect, say about it."""

import re
from typing import NamedTuple

from spio_cli.codecs.formats.edges.table import Row, Table
from spio_cli.codecs.text import lenient
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.options import unknown_name

OWN_COMMENT = " spio: rows={} cols={} entries={} base={} dtype={}"

_OWN = re.compile(OWN_COMMENT.format(*[r"(\d{1,18})"] * 3, "([01])", "(float64|complex128|int64|pattern)").strip())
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


DIALECTS = {
    "plain": Known(),
    "undirected": Known(symmetry="symmetric"),
    "snap": Known(base=0, shape="square", is_complex=False),
    "konect": Known(base=1, shape="square", is_complex=False),
    "csparse": Known(base=0, shape="fit", is_complex=True),
    "cholmod": Known(has_size_line=True, is_binding=True, is_complex=True),
}


def is_own(comment: str) -> bool:
    return bool(_OWN.match(comment.strip()))


def known(table: Table, dialect: str | None) -> Known:
    if dialect is not None and dialect not in DIALECTS:
        raise unknown_name("dialect of edge lists", dialect, DIALECTS)
    if dialect == "cholmod":
        return _from_size_line(table)
    found = _from_comments(table.comments)
    if dialect is None and not found.is_binding and table.sample and _has_size_line(table):
        row = table.sample[0]
        raise InputError(
            "this looks like the size line of a Matrix Market file whose banner is lost or damaged",
            rule="invalid_header",
            place=Place(line=row.line.number),
            excerpt=(row.text, 0),
            hint="restore the banner; or pass --input-dialect cholmod if the line gives the sizes of a general "
            "matrix, or plain if it is an entry",
        )
    asked = DIALECTS[dialect or "plain"]._asdict()
    return found._replace(
        **{key: asked[key] for key, usual in Known()._asdict().items() if getattr(found, key) == usual}
    )


def _from_comments(comments: list[str]) -> Known:
    if own := next(filter(None, (_OWN.match(comment.strip()) for comment in comments)), None):
        rows, cols, entries, base = map(int, own.groups()[:4])
        return Known(base, (rows, cols), entries, True, own[5].replace("pattern", "bool"), own[5] == "complex128")
    if comments and (konect := _KONECT.fullmatch(comments[0])):
        found = DIALECTS["konect"]._replace(is_undirected=konect[1] == "sym")
        if sizes := re.fullmatch(r"\s*(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})\s*", "".join(comments[1:2])):
            return found._replace(entries=int(sizes[1]), shape=(int(sizes[2]), int(sizes[3])))
        return found._replace(shape="fit") if konect[1] == "bip" else found
    is_undirected = any(comment.strip().lower().startswith("undirected graph") for comment in comments)
    if snap := next(filter(None, map(_SNAP.match, comments)), None):
        return DIALECTS["snap"]._replace(entries=int(snap[1]), is_undirected=is_undirected)
    return Known(is_undirected=is_undirected)


def _sizes(row: Row) -> list[int] | None:
    """Rows, columns, entries and CHOLMOD's stype, if the line could hold them."""
    if len(row.cells) in (3, 4) and all(re.fullmatch(r"-?[0-9]{1,18}", cell) for cell in row.cells):
        sizes = [*map(int, row.cells), 0][:4]
        if min(sizes[:3]) >= 0 and max(sizes) <= limits.DIMENSION and abs(sizes[3]) <= 1:
            return sizes
    return None


def _has_size_line(table: Table) -> bool:
    """After the remains of a banner; or if the first line bounds what follows, and counts it or is unlike it."""
    first, *rest = table.sample
    above = [*table.comments[:1], *(row.text for row in table.titles)]
    if any(map(_BANNER.search, above)):
        return True
    has_header = any(len(row.cells) == len(first.cells) for row in table.titles[-1:])
    if has_header or not (sizes := _sizes(first)) or sizes[2] < len(rest):
        return False
    positions = [[lenient.whole(cell) for cell in [*row.cells, "", ""][:2]] for row in rest]
    inside = [
        (i, j) for i, j in positions if i is not None and j is not None and 0 <= i <= sizes[0] and 0 <= j <= sizes[1]
    ]
    if len(inside) < len(rest):
        return False
    is_unlike = any(len(row.cells) != len(first.cells) or not row.cells[2].lstrip("-").isdigit() for row in rest)
    # A file that is cut short as well shows by its order, which only the first line breaks.
    is_sorted = len(inside) > 4 and inside in (sorted(inside), sorted(inside, key=lambda position: position[::-1]))
    return is_unlike or is_sorted or sizes[2] == len(rest) or not table.is_whole


def _from_size_line(table: Table) -> Known:
    sizes = _sizes(table.sample[0]) if table.sample else None
    if not sizes:
        place = Place(line=table.sample[0].line.number) if table.sample else None
        raise InputError("the first line must give rows, columns and entries", rule="invalid_header", place=place)
    rows, cols, entries, stype = sizes
    symmetry, triangle = "symmetric" if stype else "general", "upper" if stype > 0 else "lower"
    return DIALECTS["cholmod"]._replace(shape=(rows, cols), entries=entries, symmetry=symmetry, triangle=triangle)
