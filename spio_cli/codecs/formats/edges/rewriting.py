"""The slow path for a table whose columns the parser cannot take as they stand."""

from collections.abc import Iterator
from typing import BinaryIO

from spio_cli.codecs.formats.edges.table import split
from spio_cli.codecs.text import lenient
from spio_cli.codecs.text.block_stream import stream_of
from spio_cli.codecs.text.chunks import chunk_loaders
from spio_cli.files.sources import Source, StreamSource

SEPARATOR = "|"


def rewritten(source: Source, offset: int, separator: str, picked: tuple[int, ...]) -> Source:
    """The lines from `offset` on, one for one, with just the picked cells and SEPARATOR between them."""

    def rewrite(line: bytes) -> str:
        cells = split(lenient.decoded(line), separator)
        kept = [cells[k].replace(SEPARATOR, "/") if k < len(cells) else "" for k in picked]
        if cells and not any(kept):  # a line that has none of those cells must not pass for an empty one
            kept = ["?"] * len(picked)
        return SEPARATOR.join(kept) + "\n"

    def blocks() -> Iterator[bytes]:
        for load in chunk_loaders(source, offset):
            chunk = load()
            lines = bytes(chunk.text[chunk.start : chunk.end]).split(b"\n")[:-1]
            text = "".join(map(rewrite, lines))
            if chunk.ends_inside_word:  # the parser must see that the newline is missing
                text = text.removesuffix("\n")
            yield text.encode()

    def reopen(last_use: bool) -> BinaryIO:
        return stream_of(blocks())

    return StreamSource(source.name, source.context, None, reopen)
