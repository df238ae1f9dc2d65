"""Whether a table that declares no type must be read as integers."""

from collections.abc import Sequence

import numpy as np

from spio_cli.codecs.text.lines.word_kinds import WHOLE
from spio_cli.codecs.text.lines.words import Lines
from spio_cli.codecs.text.tables.cells import Cell
from spio_cli.codecs.text.tables.sample import Sample
from spio_cli.files.sources import Source

_SEARCHED_BYTES = 1 << 21
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG = b"0" * len(str(2**53))


def need_int64(source: Source, sample: Sample, values: Sequence[Cell], columns: Sequence[int]) -> bool:
    """Whether the first values are all whole, and a double would round one. The reader refuses one that comes later."""
    if not all(cell.is_integer or cell.is_missing for cell in values):
        return False
    text = source.read(sample.body[0].line.start, _SEARCHED_BYTES)
    if _LONG not in text.translate(_DIGITS_AS_ZEROS):
        return False
    lines = Lines.of(text if len(text) < _SEARCHED_BYTES else text.rpartition(b"\n")[0], sample.syntax)
    firsts, lengths = lines.filled()
    words = (firsts[lengths > max(columns), None] + np.array(columns)).ravel()
    words = words[lines.sizes(words) > 0]
    return bool((lines.kinds[words] == WHOLE).all() and len(lines.rounded(words)))
