"""The ids that --rows-like and --cols-like ask for: those of a label file, or of a matrix's rows or columns."""

import re

from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import file_to_read, recognise
from spio_cli.codecs.text.label_tables import is_marked
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.core.errors import RequestError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.names import IN_MEMORY
from spio_cli.dataset.loading import Input, load, location_of, name_of
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.orienting import oriented
from spio_cli.files.sources import Source, open_source
from spio_cli.matrix.labels import Labels
from spio_cli.transforms.shared.positions import listed_labels, sides_of

_SAMPLE_BYTES = 1 << 16
_LABEL_FILE = re.compile(r"(\.rows|\.cols|barcodes|features|genes)\.tsv(\.\w+)?$")
_NUMBER = re.compile(rb"\s*[-+]?\.?[0-9][-+.0-9eE]*\s*")


def ids_like(model: Input, axis: int, dataset: Dataset) -> Labels:
    """A single-cell file is turned as the dataset is, so that genes meet genes."""
    context = dataset.context.with_findings(Findings())
    if isinstance(model, Labels):
        return model
    if isinstance(model, list | tuple) or (getattr(model, "ndim", None) == 1 and not hasattr(model, "tocoo")):
        return Labels(map(str, model))
    if isinstance(path := location_of(model), str):
        with naming(path), open_source(file_to_read(path), context) as source:
            if _is_label_file(source):
                return listed_labels(source, "the list of ids")
    with load(model, ReadOptions(), context) as other:
        is_turned = "--transpose" in dataset.words
        lead = oriented(other, None if is_turned else dataset.axis_names).lead
        side = sides_of(lead.read())[axis]
    if side.labels is None:
        message = f"its {side.noun}s have no labels to match by"
        hint = "name the file that --save-labels wrote for it"
        raise RequestError(message, file=name_of(model) if path else IN_MEMORY, hint=hint)
    return side.labels


def _is_label_file(source: Source) -> bool:
    """Lines of words also pass for a list of edges. There a node starts several lines, or a column has numbers."""
    if is_marked(source) or _LABEL_FILE.search(source.name):
        return True
    codec = recognise(source)
    if codec is None or not codec.last_resort:
        return codec is None
    sample = plain_text(source).read(0, _SAMPLE_BYTES)
    lines = [line for line in sample.splitlines()[: -1 if len(sample) == _SAMPLE_BYTES else None] if line.strip()]
    is_tabbed = b"\t" in sample
    table = [line.split(b"\t") if is_tabbed else re.split(rb"[,; ]+", line.strip()) for line in lines]
    if len(set(map(len, table))) > 1 and not is_tabbed:
        return not lines[0].startswith((b"#", b"%"))
    has_numbers = any(_NUMBER.fullmatch(cell) for cell in table[-1][1:])
    has_repeats = len({cells[0] for cells in table}) < len(table)
    return len(table[-1]) == 1 or not (has_numbers or has_repeats or b"," in lines[0])
