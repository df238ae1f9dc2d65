"""Read a file with a line for each label."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.word_kinds import BARE, UNCLOSED
from spio_cli.codecs.text.lines.words import Lines, Syntax
from spio_cli.codecs.text.numbers.characters import BLANK
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.paths import is_stream
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts, require_label_limits

COLUMN_NAMES = ("name", "type")
"""What follows the id on a line."""

_FREE_CELLS = 1 << 20
_CELLS_PER_FILLED = 16
_BATCH_BYTES = 1 << 16
_TELLING_LINES = 100
_LIKE_COLUMNS = re.compile(r"[^(\[,;]+[,;]\S.*")  # and not like Smith, John or (0,1)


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
        if not (height or skipped_lines):
            _check_separator(lines, firsts, source)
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


def _check_separator(lines: Lines, ids: Array, source: Source) -> None:
    """Where each of the first ids holds a separator that does not split this file."""
    if len(ids) < 2 or (lines.quoting[ids] != BARE).any():
        return
    texts = lines.texts(ids[:_TELLING_LINES], errors="replace")
    if lines.syntax.separator == "," and all(";" in text for text in texts):
        hint = "save the file with commas or tabs between its columns; or put quotes around labels that hold one"
        raise lines.fault(
            ids[:1], "these semicolons could part columns, or belong to the labels", hint=hint
        ).as_input_error()
    if lines.lengths.max() == 1 and all(map(_LIKE_COLUMNS.fullmatch, texts)):
        message = f"each line of {source.name} is one label, such as {texts[0][:40]!r}"
        hint = "tabs part the columns, or commas under a .csv name"
        source.context.findings.caution("label_with_separator", message, hint=hint)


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
