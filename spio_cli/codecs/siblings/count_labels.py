"""The tables beside a Matrix Market file, as the labels of the axes that their lengths fit."""

import re
from dataclasses import replace
from itertools import count, islice, repeat

from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.siblings.count_tables import SYMBOLS, Tables
from spio_cli.codecs.spec import ORDERS
from spio_cli.codecs.text.label_reading import column_names, read_labels
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.words import Lines, Syntax
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core import limits
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, naming
from spio_cli.core.rules import Rule
from spio_cli.files.input_folders import InputFolder
from spio_cli.files.sources import Source
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.typed_column import Column

_ALONE = "--from mtx reads the matrix without them, and --row-labels and --col-labels then give others"
_SURE_HEADER = r"(?i)x|V1|(?:genes?|cells?|features?|ensembl)?[ _.]?(?:ids?|names?|symbols?|barcodes?|index)?"
_LIKELY_HEADER = r"(?i)0|.*(?:id|barcodes?|genes?|cells?|features?|names?|index)"
_WORD = r"\w*[^\W\d](?<!\d[eE])"  # the start of what is no number
# R's write.table separates by blanks, which shows in its quotes or in its row numbers.
_SPLIT_BY_BLANKS = rb'(?:[^\t\n]*\n)?"[^"\n]*" "|(?:x|V1[^\t\n]*)\r?\n1 '
_BYTES_A_LETTER = 32


def labelled(stored: StoredObject, tables: Tables, context: Context, order: tuple[str, str] | None) -> StoredObject:
    """As it is stored. `order` is the user's word for what its rows and columns are."""
    shape = stored.header.shape
    assert shape
    files = tables.files
    is_lone = len(files.keys() - {SYMBOLS}) == 1
    try:
        read = {subject: _read(tables.folder, name, subject, shape, context) for subject, name in files.items()}
    except InputError as error:
        if is_lone:  # nothing but its name ties it to the matrix
            return stored
        error.hint = "; ".join(filter(None, [error.hint, f"it is taken for a table of labels, and {_ALONE}"]))
        raise
    symbols = read.pop(SYMBOLS, None)
    if (genes := read.get("genes")) and symbols and len(symbols) == len(genes) and not genes.columns:
        read["genes"] = Labels(genes.ids, {"name": symbols.ids})
    if is_lone and not all(_may_be_names(files[subject], labels) for subject, labels in read.items()):
        return stored
    are_counts = files.keys().isdisjoint(["rows", "cols"])
    orders = ([order] if order else list(ORDERS.values())) if are_counts else [("rows", "cols")]
    fitting = [each for each in orders if all(_fits(read[name], shape[each.index(name)]) for name in read)]
    if not fitting:
        if tables.are_its_own or order:
            _report_misfit(read, tables, shape, context)
        return stored
    if len(fitting) > 1 and not tables.order:
        choices = [
            Alternative({"input_dialect": name}, "its rows are " + each[0], shape) for name, each in ORDERS.items()
        ]
        refusal = UndecidedError(
            f"the matrix is square, so {files[min(read)]} could label its rows or columns", choices
        )
        refusal.hint = f"{refusal.hint}\n--from mtx reads it without labels"
        raise refusal
    chosen = tables.order if tables.order in fitting else fitting[0]
    rows, cols = map(read.get, chosen)
    return replace(stored, labels=lambda _: (rows, cols), axis_names=chosen if are_counts else order or tables.order)


def _may_be_names(file: str, labels: Labels | None) -> bool:
    """Numbers may be the features of a graph's nodes or the cells of a mesh, but genes have numbers as ids too."""
    return bool(labels and ("gene" in file.lower() or re.match(_WORD, labels[0])))


def _fits(labels: Labels | None, side: int) -> bool:
    return labels is not None and len(labels) == side


def _report_misfit(read: dict[str, Labels | None], tables: Tables, shape: Shape, context: Context) -> None:
    """Tables with plain names that are nowhere near the length of a side are another matrix's."""
    counts = {tables.files[name]: "far more" if each is None else f"{len(each):,}" for name, each in read.items()}
    found = " and ".join(f"{file} has {number}" for file, number in counts.items())
    message = f"the matrix is {shape[0]:,} × {shape[1]:,}, but {found} labels"
    is_near = any(labels and abs(len(labels) - side) <= 1 for labels in read.values() for side in shape)
    if is_near or (tables.bear_its_name and tables.are_its_own):
        raise InputError(message, rule=Rule.COUNT_MISMATCH, hint=f"mend the tables; or {_ALONE}")
    context.findings.note("labels_left", f"{message}, so it is read without them")


def _read(folder: InputFolder, name: str, subject: str, shape: Shape, context: Context) -> Labels | None:
    """None if it is far too long to fit."""
    try:
        with naming(folder.path_of(name)), folder.opened(name, context) as source:
            table = _cells(source, max(shape) + 1)
    except InputError as error:
        if error.rule is Rule.LIMIT:
            return None
        raise
    has_header = len(table) > 1 and _has_header(table, shape, may_be_any_word=subject in ("rows", "cols"))
    header = [table[0], *(cells[0] for cells in table.columns.values())] if has_header else []
    body = table.taken(range(1, len(table))) if has_header else table
    columns: list[Column] = [body.ids, *body.columns.values()]
    if header and header[0] and not header[-1]:  # R leaves out the heading of the row names
        header = ["", *header[:-1]]
    if body.columns and _are_row_numbers(body, header):
        columns, header = columns[1:], header[1:]
    ids, *others = columns
    titles = zip(header[1:] or repeat(""), column_names(len(others)), others, strict=False)
    return Labels(ids, {title or usual: cells for title, usual, cells in titles})


def _cells(source: Source, most: int) -> Labels:
    text = plain_text(source)
    if not re.match(_SPLIT_BY_BLANKS, text.read(0, limits.HEADER_BYTES)):
        return read_labels(source, most, "the table of labels")
    size = text.size_up_to(limits.SLACK_BYTES + limits.ENTRY_BYTES * most)
    source.context.budget.require(_BYTES_A_LETTER * size, "the table of labels")
    lines = Lines.of(text.read(0, size), Syntax(separator=" ", has_labels=True))
    lines.first_line = 1
    lines.require_closed_quotes()
    firsts, lengths = lines.filled()
    width = int(lengths.max())
    if (lengths[1:] != width).any():
        raise InputError("the lines of the table have different numbers of cells", rule=Rule.INVALID_ENTRY)
    ids, *others = ([""] * int(lengths[0] <= at) + lines.texts(firsts[lengths > at] + at) for at in range(width))
    return Labels(ids, dict(zip(column_names(len(others)), others, strict=True)))


def _has_header(table: Labels, shape: Shape, *, may_be_any_word: bool) -> bool:
    """No gene is called gene_id, whatever the lengths say. A row may well be called x."""
    first = table[0]
    is_sure = bool(re.fullmatch(_SURE_HEADER, first))
    is_above_numbers = bool(table.columns) and not first.isdigit() and table[1] in ("0", "1")
    if (is_sure and not may_be_any_word) or is_above_numbers:
        return True
    is_likely = is_sure or re.fullmatch(_LIKELY_HEADER, first) or (table.columns and not re.search(r"\d", first))
    is_one_longer = len(table) - 1 in shape and (len(table) not in shape or _is_odd_one_out(table))
    return bool(is_likely) and is_one_longer and not (first.isdigit() and table[1].isdigit())


def _is_odd_one_out(table: Labels) -> bool:
    """Where the sides differ by one, the lengths cannot tell a header from a label."""
    return not re.search(r"\d", table[0]) and all(re.search(r"\d", label) for label in islice(table, 1, None))


def _are_row_numbers(body: Labels, header: list[str]) -> bool:
    """As R and pandas put them first. Once rows were dropped they have gaps, and only a default heading shows them."""
    if header[:1] not in ([], [""], ["index"]) or not all(map(str.isdigit, body)):
        return False
    heading = "".join(header[1:2])
    if heading in ("x", "0", "V1"):
        return True
    is_unbroken = body[0] in ("0", "1") and all(map(str.__eq__, body, map(str, count(int(body[0])))))
    following = next(iter(body.columns.values()))
    # What follows may also be a measure or a cluster, and the numbers the only ids.
    are_ids = re.match(_WORD, following[0]) and 2 * len(set(following)) > len(following)
    return is_unbroken and bool(are_ids or re.fullmatch(r"(?i).*(?:ids?|barcodes?)", heading))
