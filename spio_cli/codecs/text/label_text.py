"""Labels as the cells of a text file, and files with a line for each label."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat

import numpy as np

from spio_cli.codecs.text.lines.encoding import as_bytes, plain_text
from spio_cli.codecs.text.lines.word_kinds import BARE, COMPLEX, OTHER, UNCLOSED
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Syntax, as_words
from spio_cli.codecs.text.numbers.characters import BLANK, NEWLINE
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.paths import is_stream
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import BATCH, Texts, require_label_limits

COLUMN_NAMES = ("name", "type")
"""What follows the id on a line."""

_OTHER_LABELS = "give others with --row-labels and --col-labels"
_FREE_CELLS = 1 << 20
_CELLS_PER_FILLED = 16
_BATCH_BYTES = 1 << 16
_PLAIN = re.compile(r"\w[\w.+/()-]*(?: [\w.+/()-]+)*|[^\W\d][\w.:-]*")
_FORMULA = re.compile(r"[=@]|[+-].*[(!|]")


def read_labels(
    source: Source, count: int, what: str, names: Sequence[str] = COLUMN_NAMES, *, skipped_lines: int = 0
) -> Labels:
    """Empty lines are none. The caller compares their number with `count`, which here only bounds the work."""
    budget = source.context.budget
    columns = [Texts(budget=budget)]
    filled = 0
    for lines in _chunks(source, count, what, skipped_lines):
        firsts, lengths = lines.filled()
        if lines.syntax.keeps_blanks:
            _warn_of_blanks(lines, firsts, source)
        height = len(columns[0])
        width = max(len(columns), int(lengths.max(initial=0)))
        require_label_limits(columns=width)
        filled += int(lengths.sum())
        if (height + len(firsts)) * width > _FREE_CELLS + _CELLS_PER_FILLED * filled:
            message = f"a line of {what} has {width:,} cells, and most have far fewer"
            raise InputError(message, rule=Rule.LIMIT, hint="give a label a line")
        columns += [Texts(repeat("", height), budget) for _ in range(width - len(columns))]
        for position, column in enumerate(columns):
            cells = np.full(len(firsts), "", object)
            cells[lengths > position] = lines.texts(firsts[lengths > position] + position)
            column.extend(cells.tolist())
    ids, *others = columns
    return Labels(ids, dict(zip(column_names(len(others), names), others, strict=True)))


def column_names(count: int, usual: Sequence[str] = COLUMN_NAMES) -> list[str]:
    return [*usual, *(f"column_{number + 2}" for number in range(len(usual), count))][:count]


def _warn_of_blanks(lines: Lines, ids: Array, source: Source) -> None:
    bare = ids[(lines.quoting[ids] == BARE) & (lines.sizes(ids) > 0)]
    padded = bare[(lines.letters(bare) == BLANK) | (lines.text[lines.ends[bare] - 1] == BLANK)]
    if len(padded):
        label = lines.texts(padded[:1])[0][:40]
        message = f"the label {label!r} in line {lines.place_of(padded[0]).line} of {source.name} keeps its blanks"
        hint = "they count in a .tsv file or a pipe; in a file of another name, only between quotes"
        source.context.findings.caution("label_with_blanks", message, count=len(padded), hint=hint)


def _syntax_of(source: Source, *, is_marked: bool) -> Syntax:
    """Commas split only a file named .csv, since a label such as Smith, John may stand alone in any other.

    Blanks around a label are padding, except where 1.1.0 may have written them: it put no quotes around such a label.
    """
    name = compression.of_name(source.name)[0].lower()
    separator = "," if name.endswith(".csv") and not is_marked else "\t"
    keeps_blanks = name.endswith(".tsv") or name == "-" or is_stream(source.name)
    return Syntax(separator=separator, has_labels=True, spans_lines=True, keeps_blanks=keeps_blanks)


def _chunks(source: Source, count: int, what: str, skipped_lines: int) -> Iterator[Lines]:
    syntax = _syntax_of(source, is_marked=skipped_lines > 0)
    stream = plain_text(source, keeps_returns=True).stream()
    for _ in range(skipped_lines):
        stream.readline(limits.HEADER_BYTES)
    line = 1 + skipped_lines
    size = 0
    waiting = b""  # the lines of a quoted label that the last block cut
    while block := stream.read(_BATCH_BYTES) + stream.readline(limits.LINE_BYTES):
        text = waiting + (block if size else block.removeprefix(BOM_UTF8))
        size += len(block)
        if line > count + limits.HEADER_LINES or size > limits.SLACK_BYTES + limits.ENTRY_BYTES * count:
            raise InputError(f"{what} is far too long for {count:,} labels", rule=Rule.LIMIT)
        if b"\n" not in text:
            text = text.replace(b"\r", b"\n")
        if syntax.separator == "," and line == 1 and text.partition(b"\n")[0].count(b"\t"):
            syntax = syntax._replace(separator="\t")
        lines = Lines.of(text.removesuffix(b"\x1a"), syntax)
        lines.first_line = line
        is_cut = lines.word_count and lines.quoting[-1] == UNCLOSED and len(block) >= _BATCH_BYTES
        if is_cut and len(text) < 2 * limits.LABEL_BYTES + _BATCH_BYTES:
            waiting = text
            continue
        waiting = b""
        lines.require_closed_quotes()
        # Empty cells at the end of a line are columns too.
        lines.lengths = np.where(lines.lengths, np.diff(lines.pointers), 0)
        line += lines.line_count
        yield lines
    Lines.of(waiting, syntax).require_closed_quotes()


def label_lines(columns: Sequence[Sequence[str]]) -> bytes:
    """What `read_labels` reads."""
    ids = columns[0]
    if len(columns) == 1 and isinstance(ids, Texts) and _are_bare(ids):
        pool, offsets = ids.as_arrays()
        return np.insert(pool, offsets[1:], NEWLINE).tobytes()
    # A file's first bytes could also pass for a byte-order mark, or for the mark of bzip2.
    needs_quotes = re.compile(r'^["\ufeff \x1a]|[ \x1a]$|^BZh|^$|[\t\r\n]').search
    cells = [
        (_in_quotes(text) if needs_quotes(text) else text for text in column) if _may_need_quotes(column) else column
        for column in columns
    ]
    lines = map("\t".join, zip(*cells, strict=True))
    parts = []
    while batch := list(islice(lines, BATCH)):
        parts.append(as_bytes("\n".join([*batch, ""])))
        if b"\0" in parts[-1]:
            raise RequestError("a text file cannot hold a label with a NUL character", hint=_OTHER_LABELS)
    return b"".join(parts)


def _are_bare(ids: Texts) -> bool:
    """Whether their bytes can go into a file as they are."""
    return ids.is_ascii and not ids.has_any(b"\0") and not _may_need_quotes(ids)


def _may_need_quotes(column: Sequence[str]) -> bool:
    """Most columns need none, which their bytes show far sooner than a search in each label."""
    if not isinstance(column, Texts):
        return True
    pool, offsets = column.as_arrays()
    raw = pool.tobytes()
    if column.has_any(b'"\t\r\n\x1a') or BOM_UTF8 in raw or b"BZh" in raw or not np.diff(offsets).all():
        return True
    return BLANK in pool[offsets[:-1]] or BLANK in pool[offsets[1:] - 1]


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
    for batch in Texts.of(texts).batches():
        if "NA" in batch or not all(map(_PLAIN.fullmatch, batch)):
            return False
        words = as_words([text.partition(" ")[0] for text in batch])
        if (words.kinds != OTHER).any() or len(words.marked(EVERY_WORD, COMPLEX)):
            return False
    return True


def warn_of_formulas(texts: Iterable[str], findings: Findings) -> None:
    """Guarding such a label with an apostrophe would change it for every program that is no spreadsheet."""
    suspects = texts.starting_with(b"=@+-") if isinstance(texts, Texts) else texts
    if formulas := list(filter(_FORMULA.match, suspects)):
        message = f"a spreadsheet would run the label {formulas[0][:40]!r} as a formula"
        findings.caution("label_like_formula", message, count=len(formulas), hint="import that column as text")


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
