"""From what the user wrote, a list of slices or a file, to positions along one axis."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.label_text import read_labels
from spio_cli.codecs.text.lines import lenient
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place, RequestError, naming
from spio_cli.core.options.kinds import parse_selection
from spio_cli.files.sources import open_source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.selecting import as_array
from spio_cli.matrix.steps import Positions

_PLAIN_INDEX = re.compile(r"\s*[0-9]{1,19}\s*")
_BYTES_A_POSITION = 24  # the positions, their order, and the positions sorted
# A list may be as long as its axis, within these bounds. They only limit what a compressed file may unpack to.
_FREE_LINES = 1 << 24
_MOST_LINES = 1 << 48


class Axis(NamedTuple):
    noun: str  # "row" or "column"
    size: int
    labels: Labels | None


def positions_of(selection: str | None, axis: Axis, context: Context) -> Positions:
    if selection is None:
        return range(axis.size)
    if selection.startswith("@"):
        return read_positions(selection[1:], axis, context)
    ranges = [_range_of(part, axis) for part in parse_selection(selection) or []]
    if len(ranges) == 1:
        return ranges[0]
    context.budget.require(_BYTES_A_POSITION * sum(map(len, ranges)), f"this list of {axis.noun}s")
    return np.concatenate([as_array(part) for part in ranges])


def read_positions(path: str, axis: Axis, context: Context) -> Array:
    """The lines are labels if the axis has them all, and otherwise indices."""
    with naming(path), open_source(path, context) as source:
        most_lines = min(max(axis.size, _FREE_LINES), _MOST_LINES)
        lines = read_labels(source, most_lines, f"the list of {axis.noun}s").ids
        indices = list(map(_index_on, lines))
        are_numbers = None not in indices
        if axis.labels is None or (are_numbers and not set(axis.labels).issuperset(lines)):
            return np.fromiter(_by_index(lines, indices, axis), np.int64)
        positions = np.fromiter(_by_label(lines, axis.labels, axis.noun), np.int64)
        if are_numbers and positions.tolist() != indices:
            message = f"the numbers in {path} are all labels of {axis.noun}s, so they are not taken as indices"
            context.findings.alert("labels_assumed", message)
        return positions


def _range_of(part: int | slice, axis: Axis) -> range:
    whole = range(axis.size)
    if isinstance(part, slice):
        return whole[part]
    if not -axis.size <= part < axis.size:
        raise RequestError(_no_such(part, axis), hint="indices count from 0")
    return range(whole[part], whole[part] + 1)


def _index_on(line: str) -> int | None:
    """Also as `np.savetxt` writes one by default: 3.000000000000000000e+00."""
    if _PLAIN_INDEX.fullmatch(line):
        return int(line)
    index = lenient.whole(line.strip())
    return None if index is None or index < 0 else index


def _by_index(lines: Sequence[str], indices: list[int | None], axis: Axis) -> Iterator[int]:
    for number, (line, index) in enumerate(zip(lines, indices, strict=True), 1):
        if index is None:
            message = f"{line[:40]!r} is no index, and the {axis.noun}s have no labels"
            raise InputError(message, place=Place(line=number), hint="give one index a line, from 0, and no header")
        if index >= axis.size:
            raise InputError(_no_such(index, axis), place=Place(line=number), hint="indices count from 0")
        yield index


def _by_label(lines: Sequence[str], labels: Labels, noun: str) -> Iterator[int]:
    """A label that several rows share selects them all."""
    places = defaultdict[str, list[int]](list)
    for position, label in enumerate(labels):
        places[label].append(position)
    for number, line in enumerate(lines, 1):
        found = places.get(line) or places.get(line.strip())
        if not found:
            hint = "give one label a line and no header; --save-labels PREFIX lists those that there are"
            raise InputError(f"no {noun} has the label {line[:40]!r}", place=Place(line=number), hint=hint)
        yield from found


def _no_such(index: int, axis: Axis) -> str:
    return f"there is no {axis.noun} {index}: the matrix has {axis.size:,}"
