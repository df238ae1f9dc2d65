"""Write the folder of Cell Ranger 3: three gzip files, with the entries column by column."""

from contextlib import suppress

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.features import as_features, labels_or_numbers
from spio_cli.codecs.siblings.tenx_tables import FEATURE_COLUMNS
from spio_cli.codecs.text.label_text import label_lines
from spio_cli.codecs.text.printing import printer
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.files.folders import FolderFormat, FolderSink
from spio_cli.files.input_folders import InputFolder
from spio_cli.files.packed_sink import packed_file
from spio_cli.files.sinks import Sink
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix

_MATRIX = "matrix.mtx.gz"
_FEATURES = "features.tsv.gz"
_BARCODES = "barcodes.tsv.gz"
# It tells spio's own folder from Cell Ranger's, which is never replaced.
_OWN_COMMENT = b'%metadata_json: {"software_version": "spio", "format_version": 2}'
_HEAD_BYTES = 256


def write(folder: FolderSink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    row_labels, barcodes = labels_or_numbers(output.matrix)
    features = as_features(row_labels)
    # A column is known by its place, so one that is missing before it is left blank.
    count = max(FEATURE_COLUMNS.index(name) for name in features.columns if name in FEATURE_COLUMNS) + 1
    columns = [features.columns.get(name) or [""] * len(features) for name in FEATURE_COLUMNS[:count]]
    with packed_file(folder, _FEATURES) as sink:
        sink.write(label_lines([features.ids, *columns]))
    with packed_file(folder, _BARCODES) as sink:
        sink.write(label_lines([barcodes.ids]))
    with packed_file(folder, _MATRIX) as sink:
        _write_matrix(sink, output.matrix, writing.findings)


def _write_matrix(sink: Sink, matrix: Matrix, findings: Findings) -> None:
    field = b"integer" if matrix.dtype.kind == "i" else b"real"
    sink.write(b"%%MatrixMarket matrix coordinate " + field + b" general\n" + _OWN_COMMENT + b"\n")
    sink.write(b"%d %d %d\n" % (*matrix.shape, matrix.nnz))

    def format_columns(band: Band) -> Array:
        printer.warn_of_nan_payloads(band.values, findings)
        cols, rows, values = band.triplets()
        return printer.format_lines((rows, cols), values, base=1)

    columns = derive.transpose_of(matrix).small_bands(printer.CHUNK_ENTRIES)
    printer.write_in_order(sink, format_columns, columns, matrix.nnz)


def own_files(folder: str) -> list[str]:
    """The three files, if spio wrote the matrix."""
    with suppress(OSError, InputError), InputFolder(folder).opened(_MATRIX, Context()) as source:
        if _OWN_COMMENT in source.read(0, _HEAD_BYTES):
            return [_MATRIX, _FEATURES, _BARCODES]
    return []


FOLDER = FolderFormat(_MATRIX, own_files)
