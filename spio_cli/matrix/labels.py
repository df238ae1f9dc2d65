"""The text that names a matrix's rows or its columns. Only a file that has some loads this."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any


class Labels(Sequence[str]):
    """The ids along one axis. `columns` has further text for each, such as a gene's name."""

    def __init__(self, ids: Iterable[str], columns: Mapping[str, Iterable[str]] | None = None) -> None:
        self.ids = tuple(ids)
        self.columns = {name: tuple(texts) for name, texts in (columns or {}).items()}
        assert all(len(texts) == len(self.ids) for texts in self.columns.values())

    @classmethod
    def numbered(cls, count: int) -> "Labels":
        """For a format that cannot do without labels."""
        return cls(map(str, range(count)))

    def taken(self, positions: Sequence[int]) -> "Labels":
        """The labels of a selection or a new order, whose k-th place was `positions[k]`."""

        def pick(texts: tuple[str, ...]) -> Iterable[str]:
            return map(texts.__getitem__, positions)

        return Labels(pick(self.ids), {name: pick(texts) for name, texts in self.columns.items()})

    def padded(self, count: int) -> "Labels":
        """With empty text for the places that a layout adds at the end."""
        padding = ("",) * (count - len(self))
        return Labels(self.ids + padding, {name: texts + padding for name, texts in self.columns.items()})

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, position: Any) -> Any:
        return self.ids[position]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Labels):
            return (self.ids, self.columns) == (other.ids, other.columns)
        return isinstance(other, list | tuple) and self.ids == tuple(other)

    def __repr__(self) -> str:
        return f"Labels({len(self):,} ids, starting {list(self.ids[:3])}, columns={list(self.columns)})"
