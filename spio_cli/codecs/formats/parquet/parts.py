"""A Parquet table a batch at a time, from one file or from the parts in a folder."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from spio_cli.codecs.formats.parquet import schema
from spio_cli.codecs.formats.parquet.arrow import pyarrow
from spio_cli.codecs.siblings.parquet_parts import partition_of
from spio_cli.codecs.text.node_names import OVERREAD
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, naming
from spio_cli.core.rules import Rule
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import Source, open_source
from spio_cli.layouts.shared.scanning import Locate

WHAT = "the Parquet data"
_LONG_NAME_BYTES = 128
_BATCH_ENTRIES = 1 << 17
# A partition's cell has no type. With a leading zero it is an id.
_NUMBERS = {"int64": r"0|-?[1-9]\d{0,17}", "float64": r"-?(?:0|[1-9]\d{0,14})(?:\.\d+(?:[eE][-+]?\d+)?)?"}


class Table:
    """The keys of the partitions are its last columns, unless pandas has noted their places."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._partitions = [partition_of(name) for name in source.parts] or [{}]
        self.row_count = 0
        with library_errors(WHAT):
            own = _opened(source).schema_arrow
            for part, cells in self._parts():
                with naming(part.name), library_errors(WHAT):
                    file = _opened(part)
                    if not file.schema_arrow.equals(own) or cells.keys() != self._partitions[0].keys():
                        raise InputError("this part has other columns than the first", rule=Rule.INVALID_HEADER)
                    self.row_count += file.metadata.num_rows
            self.keys = {key: self._type_of(key) for key in self._partitions[0] if key not in own.names}
            self.schema = pyarrow().schema([*own, *self.keys.items()], own.metadata)
            if self.keys and (order := schema.noted_order(self.schema)):
                self.schema = pyarrow().schema(map(self.schema.field, order), own.metadata)
        if self.row_count < 0:
            raise InputError(f"the table claims {self.row_count:,} rows", rule=Rule.INVALID_HEADER)

    def batches(self, names: list[str]) -> Iterator[list[Any]]:
        """These columns."""
        arrow = pyarrow()
        stored = [name for name in names if name not in self.keys]
        for part, cells in self._parts():
            with naming(part.name), library_errors(WHAT):
                file = _opened(part, _coded_columns(part, [name for name in names[:2] if name in stored]))
                fixed = {key: arrow.scalar(cells[key], "string").cast(kind) for key, kind in self.keys.items()}
                for batch in file.iter_batches(_BATCH_ENTRIES, columns=stored, use_threads=False):
                    batch.validate(full=True)
                    if count := batch.num_rows:
                        yield [arrow.repeat(fixed[name], count) if name in fixed else batch[name] for name in names]

    def _parts(self) -> Iterator[tuple[Source, dict[str, str | None]]]:
        yield self._source, self._partitions[0]
        for path, cells in islice(zip(self._source.parts.values(), self._partitions, strict=False), 1, None):
            with naming(path), open_source(path, self._source.context) as part:
                yield part, cells

    def _type_of(self, key: str) -> str:
        cells = {partition[key] or "0" for partition in self._partitions}
        fitting = (kind for kind, form in _NUMBERS.items() if all(re.fullmatch(form, cell) for cell in cells))
        return next(fitting, "string")


def refuse_nulls(column: Any, locate: Locate) -> None:
    if column.null_count:
        place = locate(column.is_null().index(True).as_py())
        raise InputError("a cell is null", rule=Rule.INVALID_ENTRY, place=place, hint="drop or fill such rows")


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
                np.diff(as_text(column.dictionary)[1]).max(initial=0) > _LONG_NAME_BYTES for column in batch.columns
            ):
                return texts
    return []


def as_text(*columns: Any) -> tuple[Array, Array]:
    """Their cells end to end, and where each starts and the last one ends."""
    arrow = pyarrow()
    texts = arrow.concat_arrays([column.cast(arrow.large_string()) for column in columns])
    _, offsets, data = texts.buffers()
    text = np.frombuffer(bytes(data or b"") + bytes(OVERREAD), np.uint8)
    return text, np.frombuffer(offsets, np.int64, count=len(texts) + 1)
