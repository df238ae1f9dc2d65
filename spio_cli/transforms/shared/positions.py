"""From what the user named, as slices, in a file or in memory, to positions along one side of a matrix."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.label_tables import read_label_table
from spio_cli.codecs.text.lines.words import wholes_in
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place, RequestError, UsageError, naming
from spio_cli.core.options.positions import InFile, Listing, Slices
from spio_cli.files.sources import Source, open_source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import Positions, as_array
from spio_cli.matrix.texts import Texts

_PLAIN_INDEX = re.compile(r"\s*[0-9]{1,19}\s*")
_BYTES_A_POSITION = 24  # the positions, their order, and the positions sorted
# A list may be as long as its side, within these bounds. They only limit what a compressed file may unpack to.
_FREE_LINES = 1 << 24
_MOST_LINES = 1 << 48


class Side(NamedTuple):
    noun: str  # "row" or "column"
    size: int
    labels: Labels | None


def sides_of(matrix: Matrix) -> tuple[Side, Side]:
    height, width = matrix.shape
    return Side("row", height, matrix.notes.row_labels), Side("column", width, matrix.notes.col_labels)


def listed_labels(source: Source, what: str, size: int = 0) -> Labels:
    labels = read_label_table(source, min(max(size, _FREE_LINES), _MOST_LINES), what)
    if not labels:
        raise InputError(f"{what} is empty", hint="whatever wrote it probably failed")
    return labels


def positions_of(selection: Slices | Listing | None, side: Side, context: Context) -> Positions:
    if selection is None:
        return range(side.size)
    if not isinstance(selection, Slices):
        return _listed(selection, side, context)
    ranges = [_range_of(part, side) for part in selection.parts]
    if len(ranges) == 1:
        return ranges[0]
    context.budget.require(_BYTES_A_POSITION * sum(map(len, ranges)), f"this list of {side.noun}s")
    return np.concatenate([as_array(part) for part in ranges])


def permutation_in(listing: Listing, side: Side, context: Context) -> Array:
    positions = _listed(listing, side, context)
    counts = np.bincount(positions, minlength=side.size)
    if len(wrong := np.flatnonzero(counts != 1)):
        row = wrong[0]
        fault = f"is listed {counts[row]} times" if counts[row] else "is missing"
        message = f"this is no permutation: row {row} {fault}"
        hint = f"list each of the {side.size:,} rows once, counting from 0; --rows and --cols take any list"
        if isinstance(listing, InFile):
            raise InputError(message, file=listing.path, hint=hint)
        raise UsageError(message, hint=hint)
    return positions


def _listed(listing: Listing, side: Side, context: Context) -> Array:
    if isinstance(listing, InFile):
        return _in_file(listing.path, side, context)
    items = np.asarray(listing.items)
    if items.ndim != 1:
        raise UsageError(f"a list of {side.noun}s has one dimension, and this one has {items.ndim}")
    if not len(items):
        return np.empty(0, np.int64)
    if items.dtype.kind == "b":
        if len(items) != side.size:
            raise UsageError(f"the mask has {len(items):,} places for {side.size:,} {side.noun}s")
        return np.flatnonzero(items)
    if items.dtype.kind in "iu":
        return _wrapped(items, side)
    if not all(isinstance(item, str) for item in listing.items):
        raise UsageError(f"a list of {side.noun}s holds whole numbers, labels or a mask, not {items.dtype}")
    if side.labels is None:
        message = f"{str(items[0])[:40]!r} is a label, and the {side.noun}s have none"
        raise RequestError(message, hint="give indices as whole numbers")
    return _labelled(list(listing.items), side.labels, side.noun, are_lines=False)


def _wrapped(indices: Array, side: Side) -> Array:
    """Negative indices count from the end."""
    least = int(indices.min())
    most = int(indices.max())
    if least < -side.size or most >= side.size:
        raise RequestError(_no_such(most if most >= side.size else least, side), hint="indices count from 0")
    positions = indices.astype(np.int64)
    return np.where(positions < 0, positions + side.size, positions) if least < 0 else positions


def _in_file(path: str, side: Side, context: Context) -> Array:
    """Numbers are labels if any label of the side is a number, and otherwise indices."""
    with naming(path), open_source(path, context) as source:
        lines = _items_in(listed_labels(source, f"the list of {side.noun}s", side.size), side)
        indices = [
            None if index is None or index < 0 else index for batch in lines.batches() for index in wholes_in(batch)
        ]
        if side.labels is None or (None not in indices and not any(map(_PLAIN_INDEX.fullmatch, side.labels))):
            return np.fromiter(_by_index(lines, indices, side), np.int64)
        return _labelled(lines, side.labels, side.noun, are_lines=True)


def _items_in(table: Labels, side: Side) -> Texts:
    """The first column. A single line is itself the list, if a further cell also names a row or a column."""
    if len(table) > 1 or table.name or table.has_own_names:
        return table.ids
    cells = [column[0] for column in table.columns.values() if column[0]]
    others = set(cells) - {table[0]}
    is_list = any(map(_PLAIN_INDEX.fullmatch, others)) and _PLAIN_INDEX.fullmatch(table[0])
    return Texts([table[0], *cells]) if is_list or not others.isdisjoint(side.labels or ()) else table.ids


def _range_of(part: int | slice, side: Side) -> range:
    whole = range(side.size)
    if isinstance(part, slice):
        return whole[part]
    if not -side.size <= part < side.size:
        raise RequestError(_no_such(part, side), hint="indices count from 0")
    return range(whole[part], whole[part] + 1)


def _by_index(lines: Sequence[str], indices: list[int | None], side: Side) -> Iterator[int]:
    for number, (line, index) in enumerate(zip(lines, indices, strict=True), 1):
        if index is None:
            message = f"{line[:40]!r} is no index, and the {side.noun}s have no labels"
            raise InputError(message, place=Place(line=number), hint="give one index a line, from 0, and no header")
        if index >= side.size:
            raise InputError(_no_such(index, side), place=Place(line=number), hint="indices count from 0")
        yield index


def _labelled(wanted: Sequence[str], labels: Labels, noun: str, *, are_lines: bool) -> Array:
    """A label that several rows share selects them all."""
    places = defaultdict[str, list[int]](list)
    padded = defaultdict[str, list[int]](list)
    for position, label in enumerate(labels):
        places[label].append(position)
        if are_lines and label != label.strip():  # a line may have lost its blanks in reading
            padded[label.strip()].append(position)
    positions = []
    for number, label in enumerate(wanted, 1):
        found = places.get(label) or places.get(label.strip()) or padded.get(label.strip())
        if not found:
            message = f"no {noun} has the label {label[:40]!r}"
            if not are_lines:
                raise RequestError(message)
            hint = "give one label a line and no header; --save-labels PREFIX lists those that there are"
            raise InputError(message, place=Place(line=number), hint=hint)
        positions += found
    return np.array(positions, np.int64)


def _no_such(index: int, side: Side) -> str:
    return f"there is no {side.noun} {index}: the matrix has {side.size:,}"
