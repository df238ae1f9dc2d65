"""The names of the files that --parts writes."""

import os
import re
from typing import NamedTuple

from spio_cli.codecs.contract import Output
from spio_cli.codecs.names import stem_of
from spio_cli.codecs.siblings.rank_files import RankName
from spio_cli.core.errors import OutputError
from spio_cli.files import compression

_DIGITS = 5


class PartNames(NamedTuple):
    """A part's number stands between these, with zeros in front so that the names sort in order."""

    before: str
    after: str

    def path(self, number: int) -> str:
        return f"{self.before}{number:0{_DIGITS}}{self.after}"

    def refuse_stale(self, count: int) -> None:
        """A part beyond the last would be read along with the new ones, and nothing shows that spio wrote it."""
        folder, start = os.path.split(self.before)
        numbered = re.compile(rf"{re.escape(start)}([0-9]{{{_DIGITS}}}){re.escape(self.after)}")
        matches = map(numbered.fullmatch, os.listdir(folder or os.curdir))
        if stale := sorted(int(match[1]) for match in matches if match and int(match[1]) >= count):
            which = "it" if len(stale) == 1 else f"it and the later ones, up to {self.path(stale[-1])}"
            message = f"it is left from a run with more than {count:,} parts, and would pass for one of the new"
            raise OutputError(message, file=self.path(stale[0]), hint=f"remove {which}, or pick another name")


def block_names(path: str) -> PartNames:
    """`a.mtx.gz` gives `a.part00000.mtx.gz`."""
    path = path.rstrip(os.sep)
    stem = stem_of(path)
    return PartNames(f"{stem}.part", path[len(stem) :])


def label_names(prefix: str) -> PartNames:
    """The prefixes for --save-labels."""
    return PartNames(f"{prefix}.part", "")


def rank_names(path: str, outputs: list[Output], *, is_binary: bool) -> list[PartNames]:
    """For each object. `A` or `A.00000` gives `A.00000` for the first, and `A.rhs.00000` for a vector called rhs."""
    plain = compression.of_name(path)[0]
    stem = plain.removesuffix(".bin")
    if (ranked := RankName.of(stem)) and not ranked.rank:
        stem = ranked.stem
    ending = (".bin" if is_binary else "") + path[len(plain) :]
    stems = [stem]
    for position, output in enumerate(outputs[1:], 1):
        name = re.sub(r"[^\w-]", "_", output.name or "") or "rhs"
        stems.append(f"{stem}.{name}_{position}" if f"{stem}.{name}" in stems else f"{stem}.{name}")
    return [PartNames(f"{stem}.", ending) for stem in stems]
