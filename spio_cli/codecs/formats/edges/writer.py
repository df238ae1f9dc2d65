"""Write an edge list. Its first comment records what the lines cannot: the shape, the base and the value type."""

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.edges import named_writer
from spio_cli.codecs.text.lines.encoding import comment_lines
from spio_cli.codecs.text.printing import printer
from spio_cli.codecs.text.tables.dialects import OWN_COMMENT, OWN_NAMED_COMMENT, is_own
from spio_cli.files.sinks import Sink

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_VALUE_NAMES = {"b": [], "c": ["real", "imag"]}


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan = output.plan
    separator = _SEPARATORS.get(writing.variant or "", " ")
    rows, cols = plan.shape
    dtype = plan.dtype.name.replace("bool", "pattern")
    nodes = output.matrix.notes.row_labels
    if nodes is None:
        own = OWN_COMMENT.format(rows=rows, cols=cols, entries=plan.nnz, base=plan.base, dtype=dtype)
        _write_head(sink, output, [own], ["row", "col", *_VALUE_NAMES.get(plan.dtype.kind, ["value"])], separator)
        printer.write_entries(sink, output.matrix, plan.base, separator, writing.findings)
        return
    # Without the comment, pandas and Gephi read a CSV file as it is.
    is_plain = separator == "," and plan.nnz and dtype != "int64" and named_writer.show_as_names(nodes)
    comments = [] if is_plain else [OWN_NAMED_COMMENT.format(entries=plan.nnz, dtype=dtype)]
    _write_head(sink, output, comments, ["source", "target", *_VALUE_NAMES.get(plan.dtype.kind, ["weight"])], separator)
    named_writer.write_edges(sink, output.matrix, nodes, separator, writing.findings)


def _write_head(sink: Sink, output: Output, comments: list[str], names: list[str], separator: str) -> None:
    header = separator.join(names)
    # Comments would be a nuisance in a spreadsheet, and a header outside one.
    if separator != ",":
        comments = comments + [comment for comment in output.comments if not is_own(comment)]
        header = f"# {header}"
    lines = [b"#" + line for comment in comments for line in comment_lines(comment)]
    lines.append(header.encode())
    sink.write(b"\n".join(lines) + b"\n")
