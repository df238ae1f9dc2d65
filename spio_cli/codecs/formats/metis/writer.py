"""Write a graph that METIS accepts, or name the options that would make the matrix one."""

import numpy as np

from spio_cli.codecs.contract import Candidate, Output, Writing
from spio_cli.codecs.formats.metis.header import SIZES, WEIGHTS
from spio_cli.codecs.text.lines.encoding import comment_lines
from spio_cli.codecs.text.numbers.characters import BLANK, NEWLINE
from spio_cli.codecs.text.printing import printer, row_printer
from spio_cli.codecs.text.printing.row_printer import RowStyle
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.core.limits import INT32_MAX
from spio_cli.files.sinks import Sink
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matching import Match, matched, mirror_mismatches
from spio_cli.matrix.matrix import Matrix

_STYLE = RowStyle(base=1)


def can_follow(main: Candidate, other: Candidate, others: list[Candidate]) -> bool:
    """Each once, and in the order in which a reader lists them."""
    order = [None, SIZES, WEIGHTS]
    last = others[-1].name if others else None
    return other.name in order[order.index(last) + 1 :]


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    graph = outputs[0].matrix
    _require_graph(graph)
    arrays = {output.name: _vertex_numbers(output, graph) for output in outputs[1:]}
    flags = f"{SIZES in arrays:d}{WEIGHTS in arrays:d}{graph.dtype.kind != 'b':d}"
    counts = [str(graph.shape[0]), str(graph.nnz // 2)]
    if int(flags):
        counts.append(flags)
    if WEIGHTS in arrays:
        counts.append(str(arrays[WEIGHTS].shape[1]))
    comments = [b"%" + line for comment in outputs[0].comments for line in comment_lines(comment)]
    sink.write(b"\n".join([*comments, " ".join(counts).encode(), b""]))
    numbers = np.hstack(list(arrays.values())) if arrays else None

    def format_band(band: Band) -> Array:
        if band.values.dtype.kind == "f":
            band = band._replace(values=band.values.astype(np.int64))
        heads = None if numbers is None else _as_lines(numbers[band.first_row : band.end_row])
        return row_printer.format_rows(band, _STYLE, heads)

    row_printer.write_rows(sink, graph, format_band)


def _as_lines(numbers: Array) -> bytes:
    text = printer.format_lines((), numbers.ravel())
    ends = np.flatnonzero(text == NEWLINE).reshape(numbers.shape)
    text[ends[:, :-1]] = BLANK
    return text.tobytes()


def _vertex_numbers(output: Output, graph: Matrix) -> Array:
    numbers = row_printer.dense_rows(output.matrix)
    if len(numbers) != graph.shape[0] or not _are_whole(numbers, least=0):
        message = f"{output.name} must hold a whole number, not below 0, for each of {graph.shape[0]:,} vertices"
        raise RequestError(message, hint="--object 0 takes the graph alone")
    return numbers.astype(np.int64)


def _are_whole(values: Array, least: int) -> bool:
    return bool(((values >= least) & (values <= INT32_MAX) & (values == np.floor(values))).all())


def _is_symmetric(matrix: Matrix) -> bool:
    def mirrors(match: Match) -> bool:
        return not (mirror_mismatches(match, "symmetric") | (match.partners < 0)).any()

    return matrix.symmetry == "symmetric" or all(matched(matrix, derive.transpose_of(matrix), mirrors))


def _require_graph(matrix: Matrix) -> None:
    rows, cols = matrix.shape
    if rows != cols:
        message = f"a METIS graph is square, and this matrix is {rows:,} × {cols:,}"
        raise RequestError(message, hint="pick another file format")
    loops = 0
    has_odd_weights = False
    for band in matrix.small_bands():
        on_diagonal = band.on_diagonal()
        loops += int(np.count_nonzero(on_diagonal))
        has_odd_weights |= matrix.dtype.kind != "b" and not _are_whole(band.values[~on_diagonal], least=1)
    if loops == matrix.nnz:
        raise RequestError("METIS refuses a graph without edges", hint="pick another file format")
    remedies = {}
    if not _is_symmetric(matrix):
        remedies["is not symmetric"] = "--symmetrize sum" if has_odd_weights else "--symmetrize max"
    if loops:
        remedies["has entries on its diagonal"] = "--diagonal drop"
    if has_odd_weights:
        remedies["has values that are not positive whole numbers below 2³¹"] = "--pattern"
    if remedies:
        message = f"this is no METIS graph: the matrix {', and '.join(remedies)}"
        raise RequestError(message, hint=f"pass {' '.join(remedies.values())}")
