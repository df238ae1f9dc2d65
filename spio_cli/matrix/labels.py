"""The text that names a matrix's rows or its columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, TypedColumn

ABSENT = -1
"""Among positions, one for which there is no old row or column."""


class Labels(Sequence[str]):
    """The ids along one axis. `columns` has more about each, such as a gene's name or a cell's cluster."""

    def __init__(
        self,
        ids: Iterable[str],
        columns: Mapping[str, Iterable[str]] | None = None,
        *,
        name: str | None = None,
        has_own_names: bool = False,
    ) -> None:
        self.ids = Texts.of(ids)
        self.columns: dict[str, Column] = {
            title: cells if isinstance(cells, TypedColumn) else Texts.of(cells)
            for title, cells in (columns or {}).items()
        }
        self.name = name  # of the ids
        self.has_own_names = has_own_names  # its file has named the columns, which spio names only by their places
        assert all(len(column) == len(self.ids) for column in self.columns.values())

    @classmethod
    def numbered(cls, count: int, budget: Budget | None = None) -> "Labels":
        """For a format that cannot do without labels."""
        return cls(Texts(map(str, range(count)), budget))

    def taken(self, positions: Sequence[int] | Array) -> "Labels":
        """The labels of a selection or a new order, whose k-th place was `positions[k]`."""
        columns = {name: column_taken(column, positions) for name, column in self.columns.items()}
        return self.with_columns(columns, ids=column_taken(self.ids, positions))

    def with_columns(self, columns: Mapping[str, Iterable[str]], ids: Iterable[str] | None = None) -> "Labels":
        ids = self.ids if ids is None else ids
        return type(self)(ids, columns, name=self.name, has_own_names=self.has_own_names)

    def padded(self, count: int) -> "Labels":
        """With empty ids and gaps for places that are added at the end."""
        positions = np.arange(count)
        return self if count == len(self) else self.taken(np.where(positions < len(self), positions, ABSENT))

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


class OldIndices(Labels):
    """Where the rows of a matrix without labels once stood. Only --save-labels writes them."""


def column_taken(column: Column, positions: Sequence[int] | Array) -> Column:
    """ABSENT gives a gap."""
    places = np.asarray(positions, np.int64)
    if not (places == ABSENT).any():
        return column.taken(places)
    longer = column.with_a_gap() if isinstance(column, TypedColumn) else Texts(chain(column, [""]))
    return longer.taken(np.where(places == ABSENT, len(column), places))
