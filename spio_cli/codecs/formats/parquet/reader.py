"""Read an edge table a batch at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.parquet import schema
from spio_cli.codecs.formats.parquet.arrow import pyarrow
from spio_cli.codecs.formats.parquet.dense import dense_objects
from spio_cli.codecs.formats.parquet.parts import WHAT, Table, as_text, refuse_nulls
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject
from spio_cli.codecs.text.node_names import Mentions, Nodes
from spio_cli.codecs.text.tables import dialects, header_words
from spio_cli.codecs.text.tables.extents import Extents
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Locate, Reading, in_array
from spio_cli.layouts.shared.validation import checked_indices, require_shape
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.matrix import NO_LABELS, LabelPair
from spio_cli.matrix.values import promoted, supported_dtype

_MAGIC = b"PAR1"
_DIALECTS = ("named", "undirected")
_EXACT_IN_DOUBLE = 2**53


def objects(
    source: Source,
    findings: Findings,
    *,
    input_base: int | None,
    input_columns: str | None,
    input_dialect: str | None,
    input_label_columns: int | None,
    input_shape: Shape | str | None,
) -> list[StoredObject | Extra]:
    told_dialects = dialects.dialects_in(input_dialect, _DIALECTS)
    if source.read(source.size() - len(_MAGIC), len(_MAGIC)) != _MAGIC:
        raise InputError(
            "the Parquet file has no end mark", rule=Rule.TRUNCATED, hint="it is cut short; fetch it again"
        )
    table = Table(source)
    with library_errors(WHAT):
        if input_label_columns is not None:
            return dense_objects(table, input_label_columns, source.context)
        declared = schema.declared_in(table.schema)
        fields = schema.edge_fields(table.schema, input_columns, table.keys)
        dtype = schema.value_dtype(fields[2:])
        extras = list(schema.extras(table.schema, [field.name for field in fields]))
    has_names = "named" in told_dialects or any(map(schema.holds_text, fields[:2]))
    if has_names and (input_base or isinstance(input_shape, tuple)):
        message = "the nodes are names, which have no base and give the shape themselves"
        raise UsageError(message, hint="leave out --input-base and --input-shape RxC")
    if has_names:
        declared = schema.Declared(shape=None, base=0)
    told = schema.Declared(declared.shape, declared.base if input_base is None else input_base)
    if input_shape:
        told = told._replace(shape=None if isinstance(input_shape, str) else input_shape)
    require_shape(told.shape or (0, 0))
    header = Header(
        layout="coo",
        shape=told.shape,
        dtype=supported_dtype(dtype),
        stored=table.row_count,
        base=told.base or 0,
        symmetry="symmetric" if "undirected" in told_dialects else "general",
        triangle=EITHER_TRIANGLE,
    )
    names = [field.name for field in fields]
    rule = told.shape or input_shape
    if not rule and header_words.nodes_in(names[:2]) == (0, 1):
        rule = header_words.shape_rule(names[0])
    if not told.shape and (header.symmetry != "general" or (not rule and (has_names or len(names) == 2))):
        rule = "square"
    reader = _ParquetReader(table, header, names=names, has_names=has_names, extents=partial(Extents, rule, told.base))
    return [StoredObject(header, reader.scan, labels=reader.labels), *extras]


class _ParquetReader:
    def __init__(
        self,
        table: Table,
        header: Header,
        *,
        names: list[str],
        has_names: bool,
        extents: Callable[[], Extents],
    ) -> None:
        self._table = table
        self._header = header
        self._names = names
        self._has_names = has_names
        self._extents = extents
        self._nodes: Nodes | None = None  # as the last scan numbered them

    def labels(self, shape: Shape) -> LabelPair:
        return self._nodes.labels() if self._nodes else NO_LABELS

    def scan(self, reading: Reading) -> Iterator[Entries]:
        header = self._header
        findings = reading.findings
        extents = self._extents()
        if self._has_names:
            self._nodes = Nodes(reading.context.budget, are_two_kinds=extents.rule == "fit")
        count = 0
        for columns in self._table.batches(self._names):
            with library_errors(WHAT):
                rows, cols, values = self._edges(columns, count, findings)
            shape = extents.add(rows, cols)
            index = index_dtype(*shape)
            data = Triplets(rows.astype(index), cols.astype(index), values)
            yield Entries(data, in_array(self._names[-1], count), Extent(shape, stored=count + data.nnz))
            count += data.nnz
            reading.context.progress("reading", count, header.stored)
        if count != header.stored:
            findings.fail(Rule.COUNT_MISMATCH, f"the footer declares {header.stored:,} rows, and there are {count:,}")
        if not findings.damaged:
            extents.require_settled()

    def _edges(self, columns: list[Any], before: int, findings: Findings) -> Triplets:
        places = [in_array(name, before) for name in self._names]
        for column, locate in zip(columns, places, strict=True):
            refuse_nulls(column, locate)
        if self._nodes:
            rows, cols = _numbered(self._nodes, columns[:2]).T
        else:
            rows = self._indices(columns[0], 0, places[0], findings)
            cols = self._indices(columns[1], 1, places[1], findings)
        parts = [column.to_numpy(zero_copy_only=False, writable=True) for column in columns[2:]]
        if len(parts) < 2:
            return Triplets(rows, cols, parts[0] if parts else np.ones(len(rows), bool))
        values = np.empty(len(rows), self._header.dtype)
        values.real, values.imag = (promoted(part, values.real.dtype, findings) for part in parts)
        return Triplets(rows, cols, values)

    def _indices(self, column: Any, axis: int, locate: Locate, findings: Findings) -> Array:
        indices = column.to_numpy(zero_copy_only=False)
        if indices.dtype.kind == "f":
            with np.errstate(invalid="ignore"):
                is_whole = (np.abs(indices.astype(np.float64)) <= _EXACT_IN_DOUBLE) & (indices == np.floor(indices))
            if not is_whole.all():
                entry = int(np.argmin(is_whole))
                message = f"the index {indices[entry]} is not a whole number"
                raise InputError(message, rule=Rule.INVALID_ENTRY, place=locate(entry))
        if indices.dtype != np.uint64:
            indices = indices.astype(np.int64)
        shape = self._header.shape or (limits.DIMENSION, limits.DIMENSION)
        try:
            return checked_indices(indices, self._header.base, shape[axis], shape, findings, locate)
        except InputError as error:
            error.hint = "--input-dialect named takes any ids, and numbers them"
            raise


def _numbered(nodes: Nodes, columns: list[Any]) -> Array:
    if not any(pyarrow().types.is_dictionary(column.type) for column in columns):
        text, offsets = as_text(*columns)
        return nodes.numbers(Mentions.of(text, starts=offsets[:-1].reshape(2, -1).T, ends=offsets[1:].reshape(2, -1).T))
    # The codes of the targets follow those of the sources.
    sources, targets = (column.dictionary_encode() for column in columns)
    first_target = len(sources.dictionary)

    def mentions(codes: Array) -> Mentions:
        is_source = codes < first_target
        parts = [sources.dictionary.take(codes[is_source]), targets.dictionary.take(codes[~is_source] - first_target)]
        text, offsets = as_text(*parts)
        places = np.where(is_source, np.cumsum(is_source), len(parts[0]) + np.cumsum(~is_source)) - 1
        return Mentions.of(text, starts=offsets[places], ends=offsets[places + 1])

    source_codes, target_codes = (column.indices.to_numpy().astype(np.int64) for column in (sources, targets))
    return nodes.numbers_of_codes(source_codes, target_codes + first_target, mentions)
