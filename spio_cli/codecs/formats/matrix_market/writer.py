"""Write Matrix Market: coordinate sorted by row, or array for the dense layout."""

from collections.abc import Iterator

import numpy as np

from spio_cli.codecs.formats.matrix_market.header import GRAPHBLAS_TYPES, LONGEST_LINE, SYMMETRY_WORDS
from spio_cli.codecs.objects import Output, Writing
from spio_cli.codecs.text import printer
from spio_cli.files.sinks import Sink

_FIELDS = {"b": "pattern", "i": "integer", "f": "real", "c": "complex"}


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan, (rows, cols) = output.plan, output.plan.shape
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
        printer.write_entries(sink, output.matrix, 1, " ", writing.findings)
    elif rows and cols:
        values = plan.collect()["values"]
        by_columns = (
            values.reshape(cols, rows) if plan.parameters["order"] == "column" else values.reshape(rows, cols).T
        )
        if output.symmetry != "general":
            by_columns = by_columns[~np.tri(rows, k=0 if output.symmetry == "skew" else -1, dtype=bool)]
        printer.write_values(sink, by_columns.ravel(), writing.findings)


def _comment_lines(comments: list[str]) -> Iterator[bytes]:
    for comment in comments:
        for line in comment.encode(errors="surrogateescape").splitlines() or [b""]:
            # A comment from another format must not turn into a declaration of the value type.
            line = b" " + line if line.lower().startswith(b"%graphblas type") else line
            while len(line) > LONGEST_LINE - 2:
                cut = LONGEST_LINE - 2
                while line[cut] & 0xC0 == 0x80 and cut > LONGEST_LINE - 6:  # not inside a UTF-8 character
                    cut -= 1
                yield b"%" + line[:cut]
                line = line[cut:]
            yield b"%" + line
