"""Write the columns that NetworkX's `from_pandas_edgelist` looks for."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.parquet.arrow import METADATA_KEY, pyarrow
from spio_cli.codecs.text.tables.dialects import NODE_NAMES, TWO_KINDS
from spio_cli.core.arrays import Array
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import shifted
from spio_cli.matrix.band import Triplets
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.texts import Texts

_GROUP_ENTRIES = 1 << 18


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    arrow = pyarrow()
    (output,) = outputs
    plan = output.plan
    index = plan.arrays["rows"].dtype
    ids = [None if labels is None else _as_array(labels.ids) for labels in output.matrix.notes.labels]
    are_two_kinds = ids[0] is not None and not ids[0].equals(ids[1])
    *titles, value_title = (*TWO_KINDS, "value") if are_two_kinds else (*NODE_NAMES, "weight")
    metadata = {METADATA_KEY: json.dumps({"shape": list(map(int, plan.shape)), "base": plan.base})}

    def table_of(edges: Triplets) -> Any:
        columns = {
            title: shifted(indices, plan.base, index) if names is None else names.take(indices)
            for title, names, indices in zip(titles, ids, edges[:2], strict=True)
        }
        columns |= _value_columns(edges.values, value_title)
        return arrow.table(columns, metadata=metadata if ids[0] is None else None)

    schema = table_of(Triplets(np.empty(0, index), np.empty(0, index), np.empty(0, plan.dtype))).schema
    with sink.seekable() as file, arrow.parquet.ParquetWriter(file, schema) as writer:
        for done, edges in enumerate(_groups(output.matrix)):
            writer.write_table(table_of(edges))
            sink.context.progress("writing", done * _GROUP_ENTRIES, plan.nnz)


def _as_array(texts: Texts) -> Any:
    arrow = pyarrow()
    return arrow.chunked_array(texts.batches(), arrow.large_string()).combine_chunks()


def _value_columns(values: Array, title: str) -> dict[str, Array]:
    if values.dtype.kind == "c":
        return {"real": values.real.copy(), "imag": values.imag.copy()}
    return {} if values.dtype.kind == "b" else {title: values}


def _groups(matrix: Matrix) -> Iterator[Triplets]:
    """Row groups of one size, so that the bytes do not depend on how the matrix was cut into bands."""
    waiting: list[Triplets] = []
    for band in matrix.small_bands():
        waiting.append(band.triplets())
        if sum(part.nnz for part in waiting) < _GROUP_ENTRIES:
            continue
        edges = Triplets.joined(waiting)
        while edges.nnz >= _GROUP_ENTRIES:
            yield edges.select(slice(_GROUP_ENTRIES))
            edges = edges.select(slice(_GROUP_ENTRIES, None))
        waiting = [edges]
    if any(part.nnz for part in waiting):
        yield Triplets.joined(waiting)
