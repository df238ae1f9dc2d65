"""Many strings in little memory: their UTF-8 end to end, and where each one ends."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import Any

import numpy as np

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget, Claim
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule

BATCH = 1 << 14
"""How many are Python's own strings at a time."""

OFFSET_BYTES = 8
_FIRST_BATCH = 1 << 6
_BATCH_BYTES = 1 << 20
_ERRORS = "surrogatepass"


class Texts(Sequence[str]):
    """It compares like a tuple. Only the reader that makes one may extend it.

    With a budget, it counts against the memory limit, and so does what is taken from it.
    """

    def __init__(self, texts: Iterable[str] = (), budget: Budget | None = None) -> None:
        self._pool = bytearray()
        self._offsets = array("q", [0])
        self._budget = budget
        self._claim = Claim()
        self.longest = 0  # in bytes
        self.extend(texts)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        return texts if isinstance(texts, Texts) else cls(texts)

    @classmethod
    def of_utf8(cls, pool: Array, lengths: Array, budget: Budget) -> "Texts":
        """From their bytes end to end, which the caller has checked."""
        texts = cls(budget=budget)
        texts.longest = int(lengths.max(initial=0))
        require_label_limits(count=len(lengths), longest=texts.longest)
        budget.claim_labels(texts._claim, len(pool) + OFFSET_BYTES * (len(lengths) + 1))
        texts._pool += pool.tobytes()
        texts._offsets.frombytes(np.cumsum(lengths, dtype=np.int64).tobytes())
        return texts

    def extend(self, texts: Iterable[str]) -> None:
        waiting = iter(texts)
        size = _FIRST_BATCH
        while batch := list(islice(waiting, size)):
            self._append(batch)
            size = min(4 * size, self._batch_size)

    def taken(self, positions: Sequence[int] | Array) -> "Texts":
        offsets = np.frombuffer(self._offsets, np.int64)
        pool = self._pool

        def batch(first: int) -> list[str]:
            places = np.asarray(positions[first : first + self._batch_size], np.int64)
            spans = zip(offsets[:-1][places].tolist(), offsets[1:][places].tolist(), strict=True)
            return [pool[start:end].decode(errors=_ERRORS) for start, end in spans]

        return Texts(chain.from_iterable(map(batch, range(0, len(positions), self._batch_size))), self._budget)

    def batches(self) -> Iterator[list[str]]:
        for first in range(0, len(self), self._batch_size):
            offsets = self._offsets[first : first + self._batch_size + 1]
            raw = self._pool[offsets[0] : offsets[-1]]
            spans = pairwise((np.frombuffer(offsets, np.int64) - offsets[0]).tolist())
            if raw.isascii():
                text = raw.decode()
                yield [text[start:end] for start, end in spans]
            else:
                yield [raw[start:end].decode(errors=_ERRORS) for start, end in spans]

    def as_arrays(self) -> tuple[Array, Array]:
        """The bytes, and where each text starts in them and the last one ends. Neither is a copy."""
        return np.frombuffer(self._pool, np.uint8), np.frombuffer(self._offsets, np.int64)

    def has_any(self, letters: bytes) -> bool:
        """Whether any text holds one of these ASCII characters."""
        return any(letter in self._pool for letter in letters)

    @property
    def is_ascii(self) -> bool:
        return self._pool.isascii()

    def starting_with(self, letters: bytes) -> "Texts":
        """Those whose first character is one of these ASCII ones."""
        pool, offsets = self.as_arrays()
        filled = np.flatnonzero(np.diff(offsets))
        return self.taken(filled[np.isin(pool[offsets[filled]], list(letters))])

    @property
    def _batch_size(self) -> int:
        return min(BATCH, _BATCH_BYTES // max(self.longest, 1))

    def _append(self, batch: list[str]) -> None:
        joined = "".join(batch)
        is_ascii = joined.isascii()
        lengths = list(map(len, batch)) if is_ascii else [len(text.encode(errors=_ERRORS)) for text in batch]
        self.longest = max(self.longest, max(lengths))
        require_label_limits(count=len(self) + len(batch), longest=self.longest)
        self._offsets.extend(accumulate(lengths, initial=self._offsets.pop()))
        self._pool += joined.encode(errors=_ERRORS)
        if self._budget:
            size = len(self._pool) + OFFSET_BYTES * len(self._offsets)
            self._budget.claim_labels(self._claim, size)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, position: Any) -> Any:
        place = range(len(self))[position]
        if isinstance(place, range):
            return tuple(map(self.__getitem__, place))
        return self._pool[self._offsets[place] : self._offsets[place + 1]].decode(errors=_ERRORS)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Texts):
            return (self._offsets, self._pool) == (other._offsets, other._pool)
        if not isinstance(other, list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(own == theirs for own, theirs in zip(self, other, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        """A budget belongs to one run in one process."""
        return Texts, (list(self),)

    def __repr__(self) -> str:
        return f"Texts({len(self):,}, starting {list(self[:3])})"


def require_label_limits(*, count: int = 0, longest: int = 0, columns: int = 0) -> None:
    if count > limits.LABELS:
        raise InputError(f"an axis has more than {limits.LABELS:,} labels", rule=Rule.LIMIT)
    if longest > limits.LABEL_BYTES:
        raise InputError(f"a label is longer than {limits.LABEL_BYTES:,} bytes", rule=Rule.LIMIT, hint="shorten it")
    if columns > limits.LABEL_COLUMNS:
        raise InputError(f"the labels have more than {limits.LABEL_COLUMNS:,} columns", rule=Rule.LIMIT)
