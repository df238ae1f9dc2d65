"""Labels as the cells of a text file, and files with a line for each label."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat, zip_longest

from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.encoding import as_bytes, plain_text
from spio_cli.codecs.text.tables.named import is_word
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place, RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import BATCH, Texts, require_label_limits

COLUMN_NAMES = ("name", "type")
"""What follows the id on a line."""

_HEAD_BYTES = 1024
_OTHER_LABELS = "give others with --row-labels and --col-labels"
_BATCH_LINES = 512
_FREE_CELLS = 1 << 20
_CELLS_PER_FILLED = 16
_BATCH_BYTES = 1 << 20
_PLAIN = re.compile(r"\w[\w.+/()-]*(?: [\w.+/()-]+)*|[^\W\d][\w.:-]*")
_FORMULA = re.compile(r"[=@]|[+-].*[(!|]")


def read_labels(source: Source, count: int, what: str, names: Sequence[str] = COLUMN_NAMES) -> Labels:
    """The caller compares their number with `count`, which here only bounds the work."""
    budget = source.context.budget
    columns = [Texts(budget=budget)]
    filled = 0
    for lines in _batches(source, count, what):
        height = len(columns[0])
        width = max(len(columns), *map(len, lines))
        require_label_limits(columns=width)
        filled += sum(map(len, lines))
        if (height + len(lines)) * width > _FREE_CELLS + _CELLS_PER_FILLED * filled:
            message = f"a line of {what} has {width:,} cells, and most have far fewer"
            raise InputError(message, rule=Rule.LIMIT, hint="give a label a line")
        columns += [Texts(repeat("", height), budget) for _ in range(width - len(columns))]
        for column, cells in zip_longest(columns, zip_longest(*lines, fillvalue="")):
            column.extend(cells or repeat("", len(lines)))
    ids, *others = columns
    titles = [*names, *(f"column_{number + 2}" for number in range(len(names), len(others)))]
    return Labels(ids, dict(zip(titles, others, strict=False)))


def _batches(source: Source, count: int, what: str) -> Iterator[list[list[str]]]:
    """The cells of some lines at a time. Empty lines at the end are none."""
    reader = csv.reader(chain.from_iterable(_lines(source, count, what)), delimiter="\t", strict=True)
    empty = 0  # lines that count only if a label follows
    try:
        while lines := list(islice(reader, _BATCH_LINES)):
            end = max((at for at, cells in enumerate(lines, 1) if cells), default=0) if not lines[-1] else len(lines)
            if end:
                yield [[]] * empty + lines[:end]
                empty = 0
            empty += len(lines) - end
    except csv.Error as error:
        hint = "put a label that starts with a quote between quotes, and double its own"
        place = Place(line=reader.line_num)
        raise InputError(f"{what} cannot be read: {error}", rule=Rule.INVALID_ENTRY, place=place, hint=hint) from error


def _lines(source: Source, count: int, what: str) -> Iterator[Iterable[str]]:
    """Runs of whole lines, with their ends."""
    # Only UTF-16 and UTF-32 are recoded: csv knows every line end, and keeps those between quotes.
    is_wide = b"\0" in source.read(0, _HEAD_BYTES)
    stream = (plain_text(source) if is_wide else source).stream()
    lines = size = 0
    while block := stream.read(_BATCH_BYTES):
        block += stream.readline(limits.LINE_BYTES)
        text = lenient.as_unicode(block if size else block.removeprefix(BOM_UTF8))
        lines += block.count(b"\n")
        size += len(block)
        if lines > count + limits.HEADER_LINES or size > limits.SLACK_BYTES + limits.ENTRY_BYTES * count:
            raise InputError(f"{what} is far too long for {count:,} labels", rule=Rule.LIMIT)
        yield io.StringIO(text, newline="")


def label_lines(columns: Sequence[Sequence[str]]) -> bytes:
    """What `read_labels` reads."""
    # A file's first bytes could also pass for a byte-order mark, or for the mark of bzip2.
    needs_quotes = re.compile(r'^["\ufeff]|^BZh|^$|[\t\r\n]').search
    cells = [(_in_quotes(text) if needs_quotes(text) else text for text in column) for column in columns]
    lines = map("\t".join, zip(*cells, strict=True))
    parts = []
    while batch := list(islice(lines, BATCH)):
        parts.append(as_bytes("\n".join([*batch, ""])))
        if b"\0" in parts[-1]:
            raise RequestError("a text file cannot hold a label with a NUL character", hint=_OTHER_LABELS)
    return b"".join(parts)


def as_cells(texts: Texts, separator: str) -> Iterator[str]:
    """In quotes wherever a reader would split, trim or skip them, or take their line for another format's."""
    if texts.has_any(b"\n\r\0"):
        raise RequestError("a label holds a line break, and this format has a line for each row", hint=_OTHER_LABELS)
    if texts.longest > limits.CELL_BYTES:
        message = f"a label has {texts.longest:,} bytes, and this format takes {limits.CELL_BYTES:,}"
        raise RequestError(message, hint=_OTHER_LABELS)
    needs_quotes = re.compile(rf'^[\s#%{{*\x1a]|\s$|\s[#%{{]|^$|["\t;|,{re.escape(separator)}]').search
    return (_in_quotes(text) if needs_quotes(text) else text for text in texts)


def are_plain(texts: Iterable[str]) -> bool:
    """Whether no reader could take one for a number, a gap, a comment or the mark of another format."""
    return all(_PLAIN.fullmatch(text) and is_word(text) and text != "NA" for text in texts)


def has_line_breaks(texts: Iterable[str]) -> bool:
    return Texts.of(texts).has_any(b"\n\r\0")


def warn_of_formulas(texts: Iterable[str], findings: Findings) -> None:
    """Guarding such a label with an apostrophe would change it for every program that is no spreadsheet."""
    if formulas := list(filter(_FORMULA.match, texts)):
        message = f"a spreadsheet would run the label {formulas[0][:40]!r} as a formula"
        findings.caution("label_like_formula", message, count=len(formulas), hint="import that column as text")


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
