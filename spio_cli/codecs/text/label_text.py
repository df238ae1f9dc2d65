"""Labels as the cells or the lines of a text file that spio writes."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from spio_cli.codecs.text.lines.encoding import as_bytes
from spio_cli.codecs.text.lines.word_kinds import COMPLEX, OTHER
from spio_cli.codecs.text.lines.words import EVERY_WORD, as_words
from spio_cli.codecs.text.numbers.characters import BLANK, NEWLINE
from spio_cli.core import limits
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.matrix.texts import BATCH, Texts

_OTHER_LABELS = "give others with --row-labels and --col-labels"
_PLAIN = re.compile(r"\w[\w.+/()-]*(?: [\w.+/()-]+)*|[^\W\d][\w.:-]*")
_FORMULA = re.compile(r"[=@]|[+-].*[(!|]")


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
