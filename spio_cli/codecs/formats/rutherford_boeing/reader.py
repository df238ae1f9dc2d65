"""The matrix and its right-hand sides. Pointers and indices are held, and the values stream past them."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from spio_cli.codecs.beside import FORM, Extra, Role
from spio_cli.codecs.formats.rutherford_boeing.body import read_blocks
from spio_cli.codecs.formats.rutherford_boeing.header import COMPANIONS, Cards, read_preamble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import FileSource, Source
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.base import scan_layout
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches
from spio_cli.layouts.shared.validation import checked_indices, checked_offsets
from spio_cli.matrix.band import Triplets, index_dtype, prefix_sums

_PATTERN_STEP = 1 << 18


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    source = plain_text(source, findings)
    preamble = read_preamble(source, findings)
    blocks = preamble.blocks
    rows, count = preamble.rhs_shape
    if isinstance(source, FileSource):
        source.require(preamble.last_line.end, sum(block.size for block in blocks.values()), "the numbers")
    header = Header(
        layout="coo" if preamble.is_elemental else "csc",
        shape=(preamble.rows, preamble.rows if preamble.is_elemental else preamble.cols),
        dtype=_dtype(preamble, "values"),
        stored=None if preamble.is_elemental else blocks["indices"].size,
        base=1,
        symmetry=preamble.symmetry,
        is_assembled=not preamble.is_elemental,
    )
    names = ("pointers", "indices", "values")
    comments = [preamble.title] if preamble.title else []
    scan = partial(_scan_sparse, source, preamble, header, names)
    stored_objects = [StoredObject(header, scan, comments=comments, is_main=True)]
    for name in COMPANIONS:
        if not count or name not in blocks:
            continue
        source.size()  # each object takes a pass of its own, so a pipe has to be kept
        dtype = _dtype(preamble, name)
        if name == "rhs" and "rhs_pointers" in blocks:
            header = Header("csc", (rows, count), dtype, blocks["rhs_indices"].size, base=1)
            names = ("rhs_pointers", "rhs_indices", "rhs")
            stored_objects.append(
                StoredObject(header, partial(_scan_sparse, source, preamble, header, names), name=name)
            )
        else:
            order = {"order": "column"}
            header = Header("dense", (rows, count), dtype, rows * count, parameters=order, is_vector=count == 1)
            stored_objects.append(StoredObject(header, partial(_scan_dense, source, preamble, name), name=name))
    main, *vectors = stored_objects
    forms = [Extra("unassembled elements", FORM)] if preamble.is_elemental else []
    return [main, *(vector.in_role(Role(str(vector.name)), main.header.shape) for vector in vectors), *forms]


def _dtype(preamble: Cards, name: str) -> DType:
    if name not in preamble.blocks:
        return np.dtype(bool)
    if preamble.kind == "c":
        return np.dtype(np.complex128)
    return np.dtype(np.int64 if preamble.blocks[name].form.is_integer else np.float64)


def _scan_dense(source: Source, preamble: Cards, name: str, reading: Reading) -> Iterator[Entries]:
    dtype = _dtype(preamble, name)
    parts = _values(read_blocks(source, preamble, [name], reading.findings), dtype)
    values = np.concatenate([np.empty(0, dtype), *parts])
    return scan_layout(Dense(shape=preamble.rhs_shape, order="column", values=values), reading)


def _values(parts: Iterable[tuple[str, Array]], dtype: DType) -> Iterator[Array]:
    """The two numbers of a complex value can lie in different parts."""
    left = np.empty(0)
    for _, numbers in parts:
        if dtype.kind == "c":
            numbers = np.concatenate([left, numbers]) if len(left) else numbers
            numbers, left = np.split(numbers, [len(numbers) // 2 * 2])
        if len(numbers):
            yield numbers.view(dtype)


def _scan_sparse(
    source: Source, preamble: Cards, header: Header, names: tuple[str, str, str], reading: Reading
) -> Iterator[Entries]:
    assert header.shape
    findings = reading.findings
    shape = header.shape
    pointers_name, indices_name, values_name = names
    parts = read_blocks(source, preamble, names, findings)
    pointer_parts = []
    index_parts = [np.empty(0, index_dtype(*shape))]
    done = 0
    for name, numbers in parts:
        if name == pointers_name:
            pointer_parts.append(numbers)
        elif name == indices_name:
            index_parts.append(checked_indices(numbers, 1, shape[0], shape, findings, in_array(name, done)))
            done += len(numbers)
            source.context.budget.require(2 * done * index_parts[0].itemsize, "holding the row indices of this format")
        else:
            parts = chain([(name, numbers)], parts)
            break
    indices = np.concatenate(index_parts)
    del index_parts
    pointers = _checked_pointers(pointers_name, np.concatenate(pointer_parts), len(indices), findings)
    if findings.damaged:
        return
    columns = _Columns(pointers, indices) if header.is_assembled else _FiniteElements(pointers, indices, preamble)
    if header.dtype.kind == "b":
        values: Iterator[Array] = (
            np.ones(stop - start, bool) for start, stop in stretches(columns.count, _PATTERN_STEP)
        )
    else:
        values = _values(parts, header.dtype)
    done = 0
    for part in values:
        yield Entries(columns.entries(done, part), in_array(values_name, done))
        done += len(part)


def _checked_pointers(name: str, stored: Array, count: int, findings: Findings) -> Array:
    for position, expected, verb in ((0, 1, "start"), (len(stored) - 1, count + 1, "end")):
        if stored[position] != expected:
            message = f"the pointers {verb} at {stored[position]:,}, but must {verb} at {expected:,}"
            findings.fail(Rule.INVALID_OFFSET_PTR, message, [in_array(name)(position)])
    return checked_offsets(name, stored, 0, 1, 0, count, findings)


def _runs(pointers: Array, start: int, stop: int, dtype: DType) -> Array:
    """For each position from `start` to `stop`, the number of the run that holds it."""
    first = int(np.searchsorted(pointers, start, "right")) - 1
    last = int(np.searchsorted(pointers, stop))
    lengths = np.diff(np.clip(pointers[first : last + 1], start, stop))
    return np.repeat(np.arange(first, last, dtype=dtype), lengths)


class _Columns:
    def __init__(self, pointers: Array, indices: Array) -> None:
        self._pointers = pointers
        self._indices = indices
        self.count = len(indices)

    def entries(self, start: int, values: Array) -> Triplets:
        stop = start + len(values)
        cols = _runs(self._pointers, start, stop, self._indices.dtype)
        return Triplets(rows=self._indices[start:stop], cols=cols, values=values)


class _FiniteElements:
    """Each variable of an element has a column of its dense block: all of it, or the part from the diagonal down."""

    def __init__(self, pointers: Array, variables: Array, preamble: Cards) -> None:
        self._variables = variables
        self._symmetry = preamble.symmetry
        sizes = np.diff(pointers)
        # For each column, which variable its first value belongs to.
        if self._symmetry == "general":
            self._tops = np.repeat(pointers[:-1], sizes)
        elif self._symmetry == "skew":
            self._tops = np.arange(len(variables)) + 1
        else:
            self._tops = np.arange(len(variables))
        self._pointers = prefix_sums(np.repeat(pointers[1:], sizes) - self._tops)
        self.count = int(self._pointers[-1])
        if preamble.kind == "p":
            if self.count > limits.FREE_EXTENT // 16 + limits.ENTRY_BYTES * len(variables):
                raise InputError(f"the elements stand for {self.count:,} entries", rule=Rule.LIMIT)
            return
        parts = 2 if preamble.kind == "c" else 1
        declared = preamble.blocks["values"].size // parts
        if self.count != declared:
            message = f"the elements have {self.count:,} values, but line 3 declares {declared:,}"
            raise InputError(message, rule=Rule.COUNT_MISMATCH, place=Place(line=3))

    def entries(self, start: int, values: Array) -> Triplets:
        stop = start + len(values)
        owners = _runs(self._pointers, start, stop, np.dtype(np.int64))
        rows = self._variables[self._tops[owners] + np.arange(start, stop) - self._pointers[owners]]
        cols = self._variables[owners]
        if self._symmetry == "general":
            return Triplets(rows, cols, values)
        # An element lists its variables in any order, so its lower triangle need not lie in the matrix's.
        if self._symmetry != "symmetric":
            mirrored = -values if self._symmetry == "skew" else values.conj()
            values = np.where(rows < cols, mirrored, values)
        return Triplets(np.maximum(rows, cols), np.minimum(rows, cols), values)
