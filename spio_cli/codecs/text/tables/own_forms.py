"""The punctuation of the labelled files that spio writes or wrote. Their form shows it, whatever the labels hold."""

import re

import numpy as np

from spio_cli.codecs.text.lines.word_kinds import BARE, OTHER, UNCLOSED, WHOLE
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Syntax

_NAMED_EDGES = re.compile(r" spio: nodes=named .*\n source([ ,\t])target.*")


def frame_syntax(raws: list[bytes]) -> Syntax | None:
    """A frame is a table as pandas and spio write it: an empty corner, labels, and numbers that are written alike."""
    separator = raws[0][:1] if raws else b""
    if separator not in (b",", b"\t") or len(raws) < 2:
        return None
    syntax = Syntax(separator=separator.decode(), has_labels=True)
    lines = Lines.of(b"\n".join(raws), syntax)
    width = int(lines.lengths[0])
    if width < 2 or lines.word_count != width * len(raws) or (lines.lengths != width).any():
        return None
    is_filled = (lines.sizes(EVERY_WORD) > 0) | (lines.quoting != BARE)
    kinds = lines.kinds.reshape(-1, width)[1:, 1:]
    are_alike = (kinds == WHOLE).all() or not np.isin(kinds, (WHOLE, OTHER)).any()
    return syntax if are_alike and is_filled[1:].all() and UNCLOSED not in lines.quoting else None


def named_edges_syntax(comments: list[str]) -> Syntax | None:
    found = _NAMED_EDGES.search("\n".join(comments))
    return Syntax(comments=b"#%", separator=found[1], has_labels=True) if found else None
