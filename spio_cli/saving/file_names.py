"""The name of every file that a job may write."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spio_cli.codecs.names import stem_of
from spio_cli.codecs.siblings.label_files import label_paths
from spio_cli.codecs.siblings.rank_files import VECTOR_NAMES, RankName
from spio_cli.codecs.spec import CodecSpec
from spio_cli.files import compression
from spio_cli.files.paths import is_stream, starting_with, without_last_separator
from spio_cli.saving.request import Request
from spio_cli.saving.side_files import side_paths

_DIGITS = 5


class Numbered(NamedTuple):
    """A part's number stands between these, with zeros in front so that the names sort in order."""

    before: str
    after: str

    def path(self, number: int) -> str:
        return f"{self.before}{number:0{_DIGITS}}{self.after}"

    def paths(self, count: int) -> list[str]:
        return [self.path(number) for number in range(count)]

    def present(self) -> list[str]:
        pattern = re.compile(rf"{re.escape(self.before)}[0-9]{{{_DIGITS}}}{re.escape(self.after)}")
        return [path for path in starting_with(self.before) if pattern.fullmatch(path)]


class FileNames(NamedTuple):
    matrix: list[str]  # one, or one for each part
    numbered: Sequence[Numbered] = ()  # of the parts; with a file for each rank, then also of each vector
    label_prefixes: Sequence[str] = ()  # for --save-labels: one, or one for each block
    side: Sequence[str] = ()  # of --save-scaling and --save-permutation
    is_stream: bool = False
    rhs: Sequence[Numbered] = ()  # the files that a reader takes for b and x, whether or not there are any

    @classmethod
    def of(cls, request: Request, codec: CodecSpec, vectors: Sequence[str | None] = ()) -> "FileNames":
        """`vectors` are the names of those that the output carries."""
        path = str(request.output)
        count = request.write.parts
        prefix = request.write.save_labels
        single = cls([path], label_prefixes=[prefix] if prefix else [], side=side_paths(request.changes))
        if is_stream(request.output):
            return single._replace(is_stream=True)
        if codec.by_rank:  # even a single file is named as a part
            is_binary = request.variant_of(codec) == "binary"
            numbered = _of_ranks(path, vectors, is_binary=is_binary)
            _, *rhs = _of_ranks(path, VECTOR_NAMES, is_binary=is_binary)
            return single._replace(matrix=numbered[0].paths(count or 1), numbered=numbered, rhs=rhs)
        if count is None:
            return single
        blocks = _of_blocks(path)
        prefixes = Numbered(f"{prefix}.part", "").paths(count) if prefix else []
        return single._replace(matrix=blocks.paths(count), numbered=[blocks], label_prefixes=prefixes)

    @property
    def vectors(self) -> list[str]:
        return [path for names in self.numbered[1:] for path in names.paths(len(self.matrix))]

    def old_vectors(self) -> list[str]:
        """The files that exist, and that belong to the matrix once it is written."""
        return [path for names in dict.fromkeys([*self.numbered[1:], *self.rhs]) for path in names.present()]

    @property
    def saved_labels(self) -> list[str]:
        return [path for prefix in self.label_prefixes for path in label_paths(prefix)]


def _of_blocks(path: str) -> Numbered:
    """`a.mtx.gz` gives `a.part00000.mtx.gz`."""
    path = without_last_separator(path)
    stem = stem_of(path)
    return Numbered(f"{stem}.part", path[len(stem) :])


def _of_ranks(path: str, vectors: Sequence[str | None], *, is_binary: bool) -> list[Numbered]:
    """`A` or `A.00000` gives `A.00000` for the matrix, and `A.rhs.00000` for a vector called rhs."""
    plain = compression.of_name(path)[0]
    stem = plain.removesuffix(".bin")
    if (ranked := RankName.of(stem)) and not ranked.rank:
        stem = ranked.stem
    ending = (".bin" if is_binary else "") + path[len(plain) :]
    stems = [stem]
    for position, vector in enumerate(vectors, 1):
        name = re.sub(r"[^\w-]", "_", vector or "") or "vector"
        stems.append(f"{stem}.{name}_{position}" if f"{stem}.{name}" in stems else f"{stem}.{name}")
    return [Numbered(f"{stem}.", ending) for stem in stems]
