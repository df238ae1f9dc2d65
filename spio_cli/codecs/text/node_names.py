"""Numbering the nodes of a graph by their names, in order of first appearance."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.lines.encoding import as_label
from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget
from spio_cli.core.findings import Findings
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.matrix.texts import Texts, require_label_limits
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.name_kernels")

OVERREAD = 8
"""Bytes that the kernels may read past the end of a name."""

_BYTES_A_NAME = 100  # its slots and its offsets, with their room to grow
_MOST_TYPED = 20_000  # names


class Mentions(NamedTuple):
    """Names as they stand in some text. Hashing them is the part of the work that any thread can do."""

    text: Array
    starts: Array
    ends: Array
    hashes: Array

    @classmethod
    def of(cls, text: Array, starts: Array, ends: Array) -> "Mentions":
        """`starts` and `ends` have a row for each edge, with its source and its target."""
        starts = np.ascontiguousarray(starts, np.int64).ravel()
        ends = np.ascontiguousarray(ends, np.int64).ravel()
        hashes = np.empty(len(starts), np.int64)
        kernels.hash_names(text=text, starts=starts, ends=ends, count=len(starts), hashes=hashes)
        return cls(text, starts, ends, hashes)

    def of_side(self, side: int) -> "Mentions":
        return Mentions(self.text, *(array[side::2].copy() for array in (self.starts, self.ends, self.hashes)))


class Nodes:
    """With `are_two_kinds`, sources and targets are numbered apart, as in a table of genes and cells."""

    def __init__(self, budget: Budget, *, are_two_kinds: bool) -> None:
        self._sources = Numbering(budget)
        self._targets = Numbering(budget) if are_two_kinds else self._sources

    def numbers(self, mentions: Mentions) -> Array:
        """A row for each edge."""
        if self._sources is self._targets:
            return self._sources.numbers(mentions).reshape(-1, 2)
        return np.column_stack([self._sources.numbers(mentions.of_side(0)), self._targets.numbers(mentions.of_side(1))])

    def numbers_of_codes(self, sources: Array, targets: Array, mentions: Callable[[Array], Mentions]) -> Array:
        """Likewise, where each name has a code or two. `mentions` is asked once for each code that occurs."""
        if self._sources is self._targets:
            codes = np.column_stack([sources, targets]).ravel()
            return self._sources.numbers_of_codes(codes, mentions).reshape(-1, 2)
        sides = ((self._sources, sources), (self._targets, targets))
        return np.column_stack([numbering.numbers_of_codes(codes, mentions) for numbering, codes in sides])

    def labels(self) -> LabelPair:
        sources = self._sources.labels()
        return sources, sources if self._sources is self._targets else self._targets.labels()


class Numbering:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._known = 0
        self._slots: Array = np.zeros((1, 2), np.int64)
        self._pool: Array = np.empty(OVERREAD, np.uint8)
        self._offsets: Array = np.zeros(1, np.int64)

    def numbers(self, mentions: Mentions) -> Array:
        count = len(mentions.hashes)
        lengths = mentions.ends - mentions.starts
        require_label_limits(count=self._known, longest=int(lengths.max(initial=0)))
        self._make_room(count, size=int(lengths.sum()) + count)
        numbers = np.empty(count, np.int64)
        self._known = kernels.number_names(
            **mentions._asdict(),
            count=count,
            slots=self._slots,
            mask=len(self._slots) - 1,
            pool=self._pool,
            offsets=self._offsets,
            known=self._known,
            numbers=numbers,
        )
        size = _BYTES_A_NAME * self._known + 2 * int(self._offsets[self._known])
        self._budget.require(size, f"numbering {self._known:,} names")
        return numbers

    def numbers_of_codes(self, codes: Array, mentions: Callable[[Array], Mentions]) -> Array:
        places = np.arange(len(codes))
        by_code = np.full(codes.max() + 1, len(codes))
        np.minimum.at(by_code, codes, places)
        distinct = codes[by_code[codes] == places]  # in order of first appearance
        by_code[distinct] = self.numbers(mentions(distinct))
        return by_code[codes]

    def labels(self, is_kept: Array | None = None) -> Labels:
        offsets = self._offsets[: self._known + 1]
        pool = self._pool[: offsets[-1]]
        as_label(pool.tobytes())  # which refuses a name that does not decode
        sizes = np.diff(offsets)
        is_kept = np.ones(self._known, bool) if is_kept is None else is_kept
        is_letter = np.repeat(is_kept, sizes)
        is_letter[offsets[1:] - 1] = False  # the newline after each
        return Labels(Texts.of_utf8(pool[is_letter], sizes[is_kept] - 1, self._budget))

    def _make_room(self, count: int, size: int) -> None:
        """For so many names and bytes, should all be new."""
        most = self._known + count
        self._offsets = _grown(self._offsets, most + 1)
        self._pool = _grown(self._pool, int(self._offsets[self._known]) + size + OVERREAD)
        if 2 * most >= len(self._slots):
            slots = np.zeros((1 << (2 * most).bit_length(), 2), np.int64)
            kernels.rehash(old=self._slots, old_count=len(self._slots), slots=slots, mask=len(slots) - 1)
            self._slots = slots


def warn_of_near_twins(names: Sequence[str], findings: Findings) -> None:
    """Ids are exact, but in a list that someone typed, Ann and ann may be meant as one."""
    if len(names) > _MOST_TYPED:
        return
    first_spellings: dict[str, str] = {}
    for name in names:
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if len(plain) > 2 and (twin := first_spellings.setdefault(plain, name)) != name:
            message = f"{twin[:40]!a} and {name[:40]!a} differ only in spelling, and count as two nodes"
            findings.caution("near_twins", message, hint="if they are one, spell it alike")


def _grown(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger
