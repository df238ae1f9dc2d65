"""A column of labels that is more than plain text: numbers, truth values, categories, or any of those with gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.texts import BATCH, Texts

Cells: TypeAlias = Texts | Array
NO_CATEGORY = -1


@dataclass(frozen=True, eq=False, repr=False)
class TypedColumn(Sequence[str]):
    """As a sequence, it spells each value, and a gap is empty."""

    values: Cells  # with categories, the number of each one's
    gaps: Array | None = None  # a mask, where the type allows gaps
    categories: Cells | None = None
    is_ordered: bool = False
    is_cut: bool = False  # it comes from a selection, so some categories may have fallen out of use

    @classmethod
    def of_categories(cls, codes: Array, categories: Cells, *, is_ordered: bool = False) -> "TypedColumn":
        return cls(codes, gaps=codes == NO_CATEGORY, categories=categories, is_ordered=is_ordered)

    def taken(self, positions: Sequence[int] | Array) -> "TypedColumn":
        gaps = None if self.gaps is None else self.gaps[np.asarray(positions, np.int64)]
        return replace(self, values=cells_taken(self.values, positions), gaps=gaps, is_cut=True)

    def with_a_gap(self) -> "TypedColumn":
        """One longer. A real number's gap is NaN, as in pandas."""
        values = self.values
        gaps = np.append(np.zeros(len(self), bool) if self.gaps is None else self.gaps, True)
        if isinstance(values, Texts):
            return replace(self, values=Texts([*values, ""]), gaps=gaps)
        if values.dtype.kind in "fc" and self.gaps is None:
            return replace(self, values=np.append(values, values.dtype.type(np.nan)))
        blank = 0 if self.categories is None else NO_CATEGORY
        return replace(self, values=np.append(values, values.dtype.type(blank)), gaps=gaps)

    def used_categories(self) -> Array:
        codes = np.asarray(self.values)
        return np.unique(codes[codes != NO_CATEGORY])

    def without_unused(self) -> "TypedColumn":
        assert self.categories is not None
        used = self.used_categories()
        codes = np.asarray(self.values)
        new_codes = np.where(codes == NO_CATEGORY, NO_CATEGORY, np.searchsorted(used, codes)).astype(codes.dtype)
        return replace(self, values=new_codes, categories=cells_taken(self.categories, used))

    def plain(self) -> Cells:
        """Each one's own value. That at a gap means nothing."""
        if self.categories is None:
            return self.values
        if not len(self.categories):
            return Texts([""] * len(self))
        return cells_taken(self.categories, np.maximum(np.asarray(self.values), 0))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, position: Any) -> Any:
        place = range(len(self))[position]
        return tuple(self.taken(place)) if isinstance(place, range) else next(iter(self.taken([place])))

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), BATCH):
            part = self.taken(np.arange(start, min(start + BATCH, len(self))))
            texts = spelt(part.plain())
            yield from (
                texts
                if part.gaps is None
                else ("" if gap else text for text, gap in zip(texts, part.gaps, strict=True))
            )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence) or isinstance(other, str):
            return NotImplemented
        return len(self) == len(other) and all(own == theirs for own, theirs in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"TypedColumn({len(self):,}, starting {list(self[:3])})"


Column: TypeAlias = Texts | TypedColumn


def cells_taken(cells: Cells, positions: Sequence[int] | Array) -> Cells:
    return cells.taken(positions) if isinstance(cells, Texts) else cells[np.asarray(positions, np.int64)]


def spelt(cells: Cells) -> Sequence[str]:
    """NumPy spells a number with the fewest digits that give it again in its own type."""
    return cells if isinstance(cells, Texts) else cells.astype(str).tolist()


def chained(columns: Sequence[Column]) -> Column:
    """One after the other, in a type that suits all; or else as text."""
    typed = [column for column in columns if isinstance(column, TypedColumn)]
    if len(typed) == len(columns) and all(column.categories is not None for column in typed):
        return _chained_categories(typed)
    cells = [column.plain() if isinstance(column, TypedColumn) else column for column in columns]
    masks = [column.gaps if isinstance(column, TypedColumn) else None for column in columns]
    gaps = None
    if any(mask is not None for mask in masks):
        gaps = np.concatenate(
            [np.zeros(len(each), bool) if mask is None else mask for each, mask in zip(cells, masks, strict=True)]
        )
    values = _chained_cells(cells)
    return values if isinstance(values, Texts) and gaps is None else TypedColumn(values, gaps)


def _chained_cells(parts: Sequence[Cells]) -> Cells:
    if any(isinstance(part, Texts) for part in parts):
        return Texts(text for part in parts for text in spelt(part))
    return np.concatenate([np.asarray(part) for part in parts])


def _chained_categories(columns: Sequence[TypedColumn]) -> TypedColumn:
    """The categories of the first come first. An order holds only if all agree on it."""
    each = [column.categories for column in columns if column.categories is not None]
    every = _chained_cells(each)
    numbers: dict[str, int] = {}
    renumbered = np.array([numbers.setdefault(text, len(numbers)) for text in spelt(every)], np.int32)
    _, firsts = np.unique(renumbered, return_index=True)
    tables = np.split(renumbered, np.cumsum([len(categories) for categories in each])[:-1])
    codes = [
        np.append(table, np.int32(NO_CATEGORY))[np.asarray(column.values)]
        for table, column in zip(tables, columns, strict=True)
    ]
    is_ordered = all(
        column.is_ordered and (np.diff(table) > 0).all() for table, column in zip(tables, columns, strict=True)
    )
    return TypedColumn.of_categories(np.concatenate(codes), cells_taken(every, firsts), is_ordered=is_ordered)
