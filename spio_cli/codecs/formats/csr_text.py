"""CSR as a stream of numbers, as PARDISO, HiOp, hypre and Ligra write it: sizes, pointers, columns and values.

It has no mark, but its structure proves it: the pointers ascend, and end at the number of columns that follow.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Role
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import SAMPLE_BYTES, LineCursor, Passage, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.word_kinds import OTHER, WHOLE
from spio_cli.codecs.text.lines.words import CUT_SHORT, EVERY_WORD, Lines, Syntax
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Shape

_SYNTAX = Syntax(comments=b"%#", has_long_lines=True)
_LIGRA = rb"\s*(?:Weighted)?AdjacencyGraph\s"
_MOST_SIZES = 6
_VECTORS = (Role.RHS, Role.SOLUTION)


class _Start(NamedTuple):
    sizes: list[int]
    base: int
    nnz: int | None  # None if the pointers go on beyond the numbers seen


def recognise(source: Source) -> bool:
    sample = sample_of(source)
    if re.match(_LIGRA, sample):
        return True
    if sample.startswith(b"+"):  # the mark of spio's own tables
        return False
    is_whole = len(sample) < SAMPLE_BYTES - len("BOM")
    lines = Lines.of(sample if is_whole else sample.rstrip(b"0123456789+-.eE"), _SYNTAX)
    _, lengths = lines.filled()
    if len(lengths) < 2 or (lines.kinds == OTHER).any() or ((lengths == lengths[0]).all() and lengths[0] > 1):
        return False
    integers = _leading(lines.numbers, lines.kinds == WHOLE)
    start = _start_of(integers, np.cumsum(lengths), is_whole=is_whole or len(integers) < lines.word_count)
    if start is None:
        return False
    if len(start.sizes) == 3 and lengths[0] == 3 and start.base == 0:  # without values, that is smtx
        rest = LineCursor(plain_text(source))
        rest.data_lines(3)
        return bool(rest.data_lines(1).source.read(0, 64).strip()) and not source.name.endswith(".smtx")
    return len(start.sizes) > 1 or _proves_one_size(start, integers, lines.word_count, is_whole=is_whole)


def _leading(numbers: Array, is_kept: Array) -> Array:
    """Those before the first that is not kept."""
    return numbers[: int(np.argmin(np.append(is_kept, False)))]


def _proves_one_size(start: _Start, integers: Array, count: int, *, is_whole: bool) -> bool:
    """A vector could start so too. All the rest must fit, down to values that are written as real numbers."""
    if start.nnz is None:
        return bool(integers[-1] > len(integers) and integers[-1] > integers[-2])
    before_values = start.sizes[0] + 2 + start.nnz
    if is_whole:
        return len(integers) == before_values and count == before_values + start.nnz
    return len(integers) == min(count, before_values) and start.nnz > start.sizes[0] // 2


def _start_of(integers: Array, line_ends: Array | None, *, is_whole: bool) -> _Start | None:
    """The fewest sizes after which pointers follow. With `line_ends`, both must end where a line does."""

    def ends_line(count: int) -> bool:
        return line_ends is None or count in line_ends

    for count in range(1, _MOST_SIZES + 1):
        sizes = integers[:count].tolist()
        if len(integers) < count + 3 or min(sizes) < 0 or sizes[0] < 2 or not ends_line(count):
            continue
        pointers = integers[count : count + sizes[0] + 1]
        if pointers[0] not in (0, 1) or (pointers[1:] < pointers[:-1]).any() or pointers[-1] == pointers[0]:
            continue
        nnz = int(pointers[-1] - pointers[0])
        if len(pointers) <= sizes[0]:
            if not is_whole and (count == 1 or max(sizes[1:]) >= nnz):
                return _Start(sizes, int(pointers[0]), None)
        elif (count == 1 or nnz in sizes[1:]) and ends_line(count + len(pointers)):
            return _Start(sizes, int(pointers[0]), nnz)
    return None


def objects(source: Source, findings: Findings, *, input_shape: Shape | str | None) -> list[StoredObject]:
    is_ligra = bool(re.match(_LIGRA, sample_of(source)))
    cursor = LineCursor(plain_text(source, findings))
    cursor.until(rb"[ \t]*[0-9]")
    integers, later = _numbers(cursor.rest(), findings)
    if is_ligra and len(integers) >= 2 and 0 <= integers[0] <= len(integers) - 2:  # it leaves out the last pointer
        integers = np.insert(integers, 2 + integers[0], integers[1])
    start = (
        _Start(integers[:2].tolist(), 0, int(integers[1]))
        if is_ligra and len(integers) > 2
        else _start_of(integers, None, is_whole=True)
    )
    if start is None or start.nnz is None:
        raise InputError("the sizes are not followed by all their row pointers", rule=Rule.TRUNCATED, hint=CUT_SHORT)
    rows, nnz = start.sizes[0], start.nnz
    first = len(start.sizes) + rows + 1
    pointers, indices = integers[len(start.sizes) : first], integers[first : first + nnz]
    rest = np.concatenate([integers[first + nnz :], *later], dtype=np.float64)
    if len(indices) != nnz or len(rest) not in (0, *(nnz + count * rows for count in range(len(_VECTORS) + 1))):
        found = len(indices) + len(rest)
        message = f"the pointers promise {nnz:,} columns and as many values, and {found:,} numbers follow"
        hint = CUT_SHORT if found < 2 * nnz else "the values must be real, and at most two vectors may follow them"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, hint=hint)
    shape = _shape(start, int(indices.max(initial=0)) + 1 - start.base, input_shape)
    values = rest[:nnz] if len(rest) else np.ones(nnz, bool)
    stored = stored_layout(Csr(shape=shape, base=start.base, pointers=pointers, indices=indices, values=values))
    may_be_half = not is_ligra and rows == shape[1] and _is_one_sided(pointers, indices)
    vectors = [
        stored_layout(Dense(shape=(rows, 1), values=vector), name=role.value, is_vector=True).in_role(role, shape)
        for role, vector in zip(_VECTORS, rest[nnz:].reshape(-1, max(rows, 1)), strict=False)
    ]
    return [replace(stored, is_main=True, is_held=True, may_be_half=may_be_half), *vectors]


def _is_one_sided(pointers: Array, cols: Array) -> bool:
    """Whether there are entries on just one side of the diagonal."""
    rows = np.flatnonzero(np.diff(pointers))
    starts = pointers[rows] - pointers[0]
    if not len(rows):
        return False
    has_lower = (np.minimum.reduceat(cols, starts) < rows + pointers[0]).any()
    has_upper = (np.maximum.reduceat(cols, starts) > rows + pointers[0]).any()
    return bool(has_lower != has_upper)


def _numbers(passage: Passage, findings: Findings) -> tuple[Array, list[Array]]:
    """The whole numbers at the start, and the parts of all that follows."""
    integers = [np.empty(0, np.int64)]
    later: list[Array] = []
    size = 0
    for wholes, reals in parse_words(passage, _SYNTAX, _split, findings):
        if later:
            later.append(wholes)
        else:
            integers.append(wholes)
        if len(reals):
            later.append(reals)
        size += wholes.nbytes + reals.nbytes
        passage.source.context.budget.require(3 * size, "reading these arrays")
    return np.concatenate(integers), later


def _split(lines: Lines) -> tuple[Array, Array]:
    """The whole numbers at the start of a chunk, and the rest."""
    numbers = lines.reals(EVERY_WORD)
    with np.errstate(invalid="ignore"):
        integers = numbers.astype(np.int64)
    count = len(_leading(integers, (integers == numbers) & (np.signbit(numbers) == (integers < 0))))  # -0 is a value
    return integers[:count], numbers[count:]


def _shape(start: _Start, reach: int, told: Shape | str | None) -> Shape:
    """Three sizes are the rows, the columns and the entries. Two, or HiOp's five, are those of a square matrix."""
    rows, *others = start.sizes
    if len(others) == 2 and others[1] == start.nnz:
        told = told or (rows, others[0])
    if not told and not others and reach < rows:
        choices = [Alternative({"input_shape": "square"}), Alternative({"input_shape": "fit"}, "just wide enough")]
        raise UndecidedError("the width is not saved, and the columns do not show it", choices)
    is_fitted = told == "fit" or not (told or others)
    cols = reach if is_fitted else rows
    shape = told if isinstance(told, tuple) else (rows, cols)
    require_shape(shape)
    return shape


CODEC = Codec(recognise=recognise, objects=objects)
