"""The text that names a matrix's rows or its columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget
from spio_cli.matrix.texts import Texts


class Labels(Sequence[str]):
    """The ids along one axis. `columns` has further text for each, such as a gene's name."""

    def __init__(self, ids: Iterable[str], columns: Mapping[str, Iterable[str]] | None = None) -> None:
        self.ids = Texts.of(ids)
        self.columns = {name: Texts.of(texts) for name, texts in (columns or {}).items()}
        assert all(len(texts) == len(self.ids) for texts in self.columns.values())

    @classmethod
    def numbered(cls, count: int, budget: Budget | None = None) -> "Labels":
        """For a format that cannot do without labels."""
        return cls(Texts(map(str, range(count)), budget))

    def taken(self, positions: Sequence[int] | Array) -> "Labels":
        """The labels of a selection or a new order, whose k-th place was `positions[k]`."""
        return Labels(self.ids.taken(positions), {name: texts.taken(positions) for name, texts in self.columns.items()})

    def padded(self, count: int) -> "Labels":
        """With empty text for the places that a layout adds at the end."""

        def pad(texts: Texts) -> Iterable[str]:
            return chain(texts, repeat("", count - len(self)))

        return Labels(pad(self.ids), {name: pad(texts) for name, texts in self.columns.items()})

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, position: Any) -> Any:
        return self.ids[position]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Labels):
            return (self.ids, self.columns) == (other.ids, other.columns)
        return self.ids == other

    def __repr__(self) -> str:
        return f"Labels({len(self):,} ids, starting {list(self.ids[:3])}, columns={list(self.columns)})"
