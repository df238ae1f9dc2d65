"""Write an edge list. Its first comment records what the lines cannot: the shape, the base and the value type."""

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.edges.dialects import OWN_COMMENT, is_own
from spio_cli.codecs.text import printer
from spio_cli.codecs.text.encoding import comment_lines
from spio_cli.files.sinks import Sink

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_VALUE_NAMES = {"b": [], "c": ["real", "imag"]}


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan = output.plan
    separator = _SEPARATORS.get(writing.variant or "", " ")
    rows, cols = plan.shape
    dtype = plan.dtype.name.replace("bool", "pattern")
    comments = [OWN_COMMENT.format(rows=rows, cols=cols, entries=plan.nnz, base=plan.base, dtype=dtype)]
    names = separator.join(["row", "col", *_VALUE_NAMES.get(plan.dtype.kind, ["value"])])
    # Comments would be a nuisance in a spreadsheet, and a header outside one.
    if separator != ",":
        comments += [comment for comment in output.comments if not is_own(comment)]
        names = f"# {names}"
    lines = [b"#" + line for comment in comments for line in comment_lines(comment)]
    lines.append(names.encode())
    sink.write(b"\n".join(lines) + b"\n")
    printer.write_entries(sink, output.matrix, plan.base, separator, writing.findings)
