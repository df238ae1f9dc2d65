"""Write an edge list. Its first comment records what the lines cannot: the shape, the base and the value type."""

from spio_cli.codecs.formats.edges.dialects import OWN_COMMENT, is_own
from spio_cli.codecs.objects import Output, Writing
from spio_cli.codecs.text import printer
from spio_cli.files import compression
from spio_cli.files.sinks import Sink

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_VALUE_NAMES = {"b": [], "c": ["real", "imag"]}


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan, extension = output.plan, compression.of_name(sink.name)[0].lower().rpartition(".")[2]
    separator = _SEPARATORS.get(extension, " ")
    comments = [OWN_COMMENT.format(*plan.shape, plan.nnz, plan.base, plan.dtype.name.replace("bool", "pattern"))]
    # Comments would be a nuisance in a spreadsheet, and a header outside one.
    comments += [] if separator == "," else [comment for comment in output.comments if not is_own(comment)]
    lines = [b"#" + line for text in comments for line in text.encode(errors="surrogateescape").splitlines() or [b""]]
    names = separator.join(["row", "col", *_VALUE_NAMES.get(plan.dtype.kind, ["value"])])
    lines.append((names if separator == "," else f"# {names}").encode())
    sink.write(b"\n".join(lines) + b"\n")
    printer.write_entries(sink, output.matrix, plan.base, separator, writing.findings)
