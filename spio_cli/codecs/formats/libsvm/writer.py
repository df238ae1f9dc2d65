"""Write libsvm with no comment, since LIBSVM's own programs accept none."""

import numpy as np

from spio_cli.codecs.contract import Candidate, Output, Writing
from spio_cli.codecs.corners import Corners, borders_of, require_corners
from spio_cli.codecs.formats.libsvm.head import QUERY_IDS, TARGETS
from spio_cli.codecs.text.printing import printer, row_printer
from spio_cli.codecs.text.printing.row_printer import RowStyle
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix

_LABEL_LIST = RowStyle(base=0, gap=",")
_WITHOUT_THEM = "--object 0 takes the matrix alone"


def can_follow(main: Candidate, other: Candidate, others: list[Candidate]) -> bool:
    """First the targets, which may be any vector with a value for each row; then the query ids."""
    if others:
        return len(others) == 1 and other.name == QUERY_IDS
    if other.name == TARGETS:
        return True
    shape = main.shape
    return other.name != QUERY_IDS and shape is not None and other.shape == (shape[0], 1)


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    main, *others = outputs
    matrix = main.matrix
    if len(others) > 2 or any(other.matrix.shape[0] != matrix.shape[0] for other in others):
        message = "beside its matrix, a libsvm file holds only a target and a query id for each row"
        raise RequestError(message, hint=_WITHOUT_THEM)
    require_corners(matrix, "libsvm")
    borders = borders_of(matrix)
    # Readers count from 1 unless they see an index 0.
    corners = Corners.added(matrix, writing, first=main.plan.base == 0 and not borders.left, last=not borders.right)
    heads = _targets(others[0].matrix) if others else None
    if heads is None:
        writing.remarks.append("every target 0")
    elif len(others) > 1:
        query_ids = _numbers(row_printer.dense_rows(others[1].matrix).astype(np.int64))
        heads = list(map(b" qid:".join, zip(heads, query_ids, strict=True)))
    style = RowStyle(base=main.plan.base, joint=":", gap_leads=True)

    def format_band(band: Band) -> Array:
        printer.warn_of_nan_payloads(band.values, writing.findings)
        lines = [b"0"] * band.height if heads is None else heads[band.first_row : band.end_row]
        return row_printer.format_rows(corners.within(band, matrix), style, b"\n".join([*lines, b""]))

    row_printer.write_rows(sink, matrix, format_band)


def _numbers(column: Array) -> list[bytes]:
    """Without the ".0" of a whole number, since most targets are classes."""
    return printer.format_lines((), column.ravel()).tobytes().replace(b".0\n", b"\n").splitlines()


def _targets(targets: Matrix) -> list[bytes]:
    """The start of each row's line. A matrix of ones stands for lists of labels."""
    if targets.shape[1] == 1:
        return _numbers(row_printer.dense_rows(targets))
    band = targets.whole()
    if not (band.values == 1).all():
        raise RequestError("the targets are neither one number a row, nor ones that mark labels", hint=_WITHOUT_THEM)
    pattern = band._replace(values=np.ones(band.nnz, bool))
    return row_printer.format_rows(pattern, _LABEL_LIST).tobytes().splitlines()
