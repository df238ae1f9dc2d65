"""What a file's comments, or the name of its dialect, say about it."""

import re
from contextlib import suppress
from typing import NamedTuple

from spio_cli.codecs.edges.table import Row, Table
from spio_cli.codecs.lines import lenient
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.options import unknown_name

OWN_COMMENT = " spio: rows={} cols={} entries={} base={} dtype={}"

_OWN = re.compile(OWN_COMMENT.format(*[r"(\d{1,18})"] * 3, "([01])", "(float64|complex128|int64|pattern)").strip())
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
            "this looks like the size line of a Matrix Market file that lost its banner",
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
    """Whether the first line bounds all that follows, and either counts it or is shaped unlike it."""
    first, *rest = table.sample
    if table.titles or not (sizes := _sizes(first)) or sizes[2] < len(rest):
        return False
    with suppress(TypeError, IndexError):
        if all(lenient.whole(row.cells[axis]) <= sizes[axis] for row in rest for axis in (0, 1)):  # type: ignore[operator]
            is_unlike = any(
                len(row.cells) != len(first.cells) or not row.cells[2].lstrip("-").isdigit() for row in rest
            )
            return is_unlike or sizes[2] == len(rest) or not table.is_whole or _is_far_from(first, rest)
    return False


def _is_far_from(first: Row, rest: list[Row]) -> bool:
    """A file that is also cut short: many lines follow, in ascending order, and the first is beyond them all."""
    orders = ([(float(row.cells[a]), float(row.cells[1 - a])) for row in rest] for a in (0, 1))
    return len(rest) > 4 and "," not in first.text and any(keys == sorted(keys) for keys in orders)


def _from_size_line(table: Table) -> Known:
    sizes = _sizes(table.sample[0]) if table.sample else None
    if not sizes:
        place = Place(line=table.sample[0].line.number) if table.sample else None
        raise InputError("the first line must give rows, columns and entries", rule="invalid_header", place=place)
    rows, cols, entries, stype = sizes
    symmetry, triangle = "symmetric" if stype else "general", "upper" if stype > 0 else "lower"
    return DIALECTS["cholmod"]._replace(shape=(rows, cols), entries=entries, symmetry=symmetry, triangle=triangle)
