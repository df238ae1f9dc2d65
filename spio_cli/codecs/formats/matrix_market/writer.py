"""Write Matrix Market: coordinate sorted by row, or array for the dense layout."""

from collections.abc import Iterator, Sequence

import numpy as np

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.matrix_market.header import GRAPHBLAS_TYPES, LONGEST_LINE, SYMMETRY_WORDS
from spio_cli.codecs.text.lines.encoding import comment_lines
from spio_cli.codecs.text.printing import printer
from spio_cli.files.sinks import Sink

_FIELDS = {"b": "pattern", "i": "integer", "f": "real", "c": "complex"}
_COMMENT_BYTES = LONGEST_LINE - len("%\n")
_LONGEST_CHARACTER = 4  # in bytes of UTF-8


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan = output.plan
    rows, cols = plan.shape
    is_array = plan.layout == "dense"
    banner = ["%%MatrixMarket matrix", "array" if is_array else "coordinate", _FIELDS[plan.dtype.kind]]
    lines = [" ".join([*banner, SYMMETRY_WORDS[output.symmetry]]).encode()]
    # Without the type, the shortest digits of a float32 would read back as a different float64.
    if plan.dtype.name in ("float32", "complex64", "int8", "int32"):
        lines.append(f"%%GraphBLAS type {GRAPHBLAS_TYPES[plan.dtype.name]}".encode())
    lines += _comment_lines(output.comments)
    lines.append(f"{rows} {cols}".encode() if is_array else f"{rows} {cols} {plan.nnz}".encode())
    sink.write(b"\n".join(lines) + b"\n")
    if not is_array:
        printer.write_entries(sink, output.matrix, base=1, separator=" ", findings=writing.findings)
    elif rows and cols:
        values = plan.collect()["values"]
        if plan.parameters["order"] == "column":
            by_columns = values.reshape(cols, rows)
        else:
            by_columns = values.reshape(rows, cols).T
        if output.symmetry != "general":
            left_out = np.tri(rows, k=0 if output.symmetry == "skew" else -1, dtype=bool)
            by_columns = by_columns[~left_out]
        printer.write_values(sink, by_columns.ravel(), writing.findings)


def _comment_lines(comments: Sequence[str]) -> Iterator[bytes]:
    for comment in comments:
        for line in comment_lines(comment):
            # A comment from another format must not turn into a declaration of the value type.
            if line.lower().startswith(b"%graphblas type"):
                line = b" " + line
            while len(line) > _COMMENT_BYTES:
                cut = _COMMENT_BYTES
                while _continues_character(line[cut]) and cut > _COMMENT_BYTES - _LONGEST_CHARACTER:
                    cut -= 1
                yield b"%" + line[:cut]
                line = line[cut:]
            yield b"%" + line


def _continues_character(byte: int) -> bool:
    return byte >> 6 == 0b10
