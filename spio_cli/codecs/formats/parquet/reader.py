"""Read an edge table a batch at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.parquet import schema
from spio_cli.codecs.formats.parquet.arrow import pyarrow
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject
from spio_cli.codecs.text.node_names import OVERREAD, Mentions, Nodes
from spio_cli.codecs.text.tables import dialects, header_words
from spio_cli.codecs.text.tables.extents import Extents
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, UsageError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import Source, open_source
from spio_cli.layouts.shared.scanning import Entries, Extent, Locate, Reading, in_array
from spio_cli.layouts.shared.validation import checked_indices, require_shape
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.matrix import NO_LABELS, LabelPair
from spio_cli.matrix.values import promoted, supported_dtype

_WHAT = "the Parquet data"
_MAGIC = b"PAR1"
_DIALECTS = ("named", "undirected")
_LONG_NAME_BYTES = 128
_BATCH_ENTRIES = 1 << 17
_EXACT_IN_DOUBLE = 2**53


def objects(
    source: Source,
    findings: Findings,
    *,
    input_base: int | None,
    input_columns: str | None,
    input_dialect: str | None,
    input_shape: Shape | str | None,
) -> list[StoredObject | Extra]:
    told_dialects = dialects.dialects_in(input_dialect, _DIALECTS)
    if source.read(source.size() - len(_MAGIC), len(_MAGIC)) != _MAGIC:
        raise InputError(
            "the Parquet file has no end mark", rule=Rule.TRUNCATED, hint="it is cut short; fetch it again"
        )
    with library_errors(_WHAT):
        file = _opened(source)
        declared = schema.declared_in(file.schema_arrow)
        fields = schema.edge_fields(file.schema_arrow, input_columns)
        dtype = schema.value_dtype(fields[2:])
        extras = list(schema.extras(file.schema_arrow, [field.name for field in fields]))
        count = file.metadata.num_rows
    for path in source.further_parts:
        with naming(path), open_source(path, source.context) as part, library_errors(_WHAT):
            further = _opened(part)
            if not further.schema_arrow.equals(file.schema_arrow):
                raise InputError("this part has other columns than the first", rule=Rule.INVALID_HEADER)
            count += further.metadata.num_rows
    if count < 0:
        raise InputError(f"the table claims {count:,} rows", rule=Rule.INVALID_HEADER)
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
        stored=count,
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
    reader = _ParquetReader(source, header, names=names, has_names=has_names, extents=partial(Extents, rule, told.base))
    return [StoredObject(header, reader.scan, labels=reader.labels), *extras]


def _opened(source: Source, coded: list[str] | None = None) -> Any:
    # A source is not for threads, and reading ahead would use them.
    return pyarrow().parquet.ParquetFile(source.seekable(), pre_buffer=False, read_dictionary=coded)


def _coded_columns(source: Source, names: list[str]) -> list[str]:
    """Those with a long name in a dictionary. Read as codes, which is slower, such a name takes its room only once."""
    plain = _opened(source)
    groups = range(plain.metadata.num_row_groups)
    chunks = [
        plain.metadata.row_group(group).column(at) for group in groups for at in range(plain.metadata.num_columns)
    ]
    undecodable = {chunk.path_in_schema for chunk in chunks if any("DELTA" in name for name in chunk.encodings)}
    texts = [name for name in names if name not in undecodable and schema.holds_text(plain.schema_arrow.field(name))]
    coded = _opened(source, texts)
    for group in groups if texts else ():
        for batch in islice(coded.iter_batches(1, row_groups=[group], columns=texts, use_threads=False), 1):
            if any(
                np.diff(_as_text(column.dictionary)[1]).max(initial=0) > _LONG_NAME_BYTES for column in batch.columns
            ):
                return texts
    return []


class _ParquetReader:
    def __init__(
        self,
        source: Source,
        header: Header,
        *,
        names: list[str],
        has_names: bool,
        extents: Callable[[], Extents],
    ) -> None:
        self._source = source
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
        for columns in self._batches():
            with library_errors(_WHAT):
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

    def _batches(self) -> Iterator[list[Any]]:
        yield from self._batches_of(self._source)
        for path in self._source.further_parts:
            with naming(path), open_source(path, self._source.context) as part:
                yield from self._batches_of(part)

    def _batches_of(self, source: Source) -> Iterator[list[Any]]:
        with library_errors(_WHAT):
            file = _opened(source, _coded_columns(source, self._names[:2]))
            for batch in file.iter_batches(_BATCH_ENTRIES, columns=self._names, use_threads=False):
                batch.validate(full=True)
                if batch.num_rows:
                    yield [batch.column(name) for name in self._names]

    def _edges(self, columns: list[Any], before: int, findings: Findings) -> Triplets:
        places = [in_array(name, before) for name in self._names]
        for column, locate in zip(columns, places, strict=True):
            if column.null_count:
                place = locate(column.is_null().index(True).as_py())
                raise InputError("a cell is null", rule=Rule.INVALID_ENTRY, place=place, hint="drop or fill such rows")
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


def _as_text(*columns: Any) -> tuple[Array, Array]:
    """Their cells end to end, and where each starts and the last one ends."""
    arrow = pyarrow()
    texts = arrow.concat_arrays([column.cast(arrow.large_string()) for column in columns])
    _, offsets, data = texts.buffers()
    text = np.frombuffer(bytes(data or b"") + bytes(OVERREAD), np.uint8)
    return text, np.frombuffer(offsets, np.int64, count=len(texts) + 1)


def _numbered(nodes: Nodes, columns: list[Any]) -> Array:
    if not any(pyarrow().types.is_dictionary(column.type) for column in columns):
        text, offsets = _as_text(*columns)
        return nodes.numbers(Mentions.of(text, starts=offsets[:-1].reshape(2, -1).T, ends=offsets[1:].reshape(2, -1).T))
    # The codes of the targets follow those of the sources.
    sources, targets = (column.dictionary_encode() for column in columns)
    first_target = len(sources.dictionary)

    def mentions(codes: Array) -> Mentions:
        is_source = codes < first_target
        parts = [sources.dictionary.take(codes[is_source]), targets.dictionary.take(codes[~is_source] - first_target)]
        text, offsets = _as_text(*parts)
        places = np.where(is_source, np.cumsum(is_source), len(parts[0]) + np.cumsum(~is_source)) - 1
        return Mentions.of(text, starts=offsets[places], ends=offsets[places + 1])

    source_codes, target_codes = (column.indices.to_numpy().astype(np.int64) for column in (sources, targets))
    return nodes.numbers_of_codes(source_codes, target_codes + first_target, mentions)
