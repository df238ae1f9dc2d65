"""The matrix. Assembly makes one, a transform makes one from another, and every layout is built from one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from spio_cli.core.arrays import DType
from spio_cli.core.context import Context
from spio_cli.matrix.band import Band, Shape, entry_bytes
from spio_cli.matrix.cover import Cover
from spio_cli.matrix.stores import MemoryStore, RowStore

if TYPE_CHECKING:
    from spio_cli.matrix.labels import Labels

LabelPair: TypeAlias = "tuple[Labels | None, Labels | None]"
"""Those of the rows, and those of the columns."""
NO_LABELS = (None, None)

_CACHED_ENTRIES = 1 << 17
_BYTES_A_ROW = 16  # a pointer and a length


class Notes(NamedTuple):
    """What is known about a matrix beside its entries."""

    name: str | None = None
    comments: Sequence[str] = ()
    row_labels: "Labels | None" = None
    col_labels: "Labels | None" = None
    part_starts: Sequence[int] = ()  # the first row of each part, after a partitioner has ordered the rows
    is_placeholder: bool = False  # the file has the axes and their labels, but no matrix
    # What its file turned out to hold, which a header may not say.
    shape_read: Shape | None = None
    entries_read: int | None = None

    @property
    def labels(self) -> LabelPair:
        return self.row_labels, self.col_labels

    def with_labels(self, labels: LabelPair) -> "Notes":
        row_labels, col_labels = labels
        return self._replace(row_labels=row_labels, col_labels=col_labels)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Matrix:
    """Both triangles, with sorted rows. It never changes."""

    shape: Shape
    dtype: DType
    nnz: int
    rows: RowStore
    context: Context
    symmetry: str = "general"  # known to hold; both triangles are there all the same
    notes: Notes = field(default_factory=Notes)
    has_duplicates: bool = False  # only where they were asked to be kept

    @classmethod
    def of(cls, bands: Iterable[Band], *, shape: Shape, dtype: DType, context: Context, in_memory: bool) -> "Matrix":
        """A general matrix of these sorted bands: one at most, in memory. `dtype` stands only if there are none."""
        if not in_memory:
            from spio_cli.matrix.scratch_store import ScratchStore

            store = ScratchStore(bands, context)
            dtype = dtype if store.dtype is None else store.dtype
            return cls(shape=shape, dtype=dtype, nnz=store.nnz, rows=store, context=context)
        held = list(bands)
        if not held:
            return cls(shape=shape, dtype=dtype, nnz=0, rows=MemoryStore(None), context=context)
        (band,) = held
        return cls(shape=shape, dtype=band.values.dtype, nnz=band.nnz, rows=MemoryStore(band), context=context)

    @property
    def in_memory(self) -> bool:
        return self.rows.in_memory

    @property
    def entry_bytes(self) -> int:
        return entry_bytes(self.shape, self.dtype)

    @property
    def slots_at_once(self) -> int:
        """The most slots of a layout to build at a time."""
        budget = self.context.budget
        return budget.capacity(self.entry_bytes) if self.in_memory else budget.band_entries(self.entry_bytes)

    def bands(self, outline: bool = False) -> Iterator[Band]:
        """Ascending bands, which may skip empty rows. With `outline`, only their rows and pointers need be right."""
        return self.rows.bands(outline=outline)

    def small_bands(self, entries: int = _CACHED_ENTRIES) -> Iterator[Band]:
        """Bands small enough to stay in cache, and to share among threads."""
        return self.rows.bands(entries=entries)

    def covering_bands(self, multiple: int = 1, most_rows: int | None = None, outline: bool = False) -> Iterator[Band]:
        """Bands that skip no row, each starting at a multiple of `multiple`."""
        self.context.budget.require_extent(self.shape[0], self.nnz, "rows")
        most_rows = self.slots_at_once if most_rows is None else most_rows
        cover = Cover(self.shape, self.dtype, multiple=multiple, most_rows=most_rows, outline=outline)
        return cover.of_lone_band(self.bands(outline)) if self.in_memory else cover.of(self.bands(outline))

    def whole(self) -> Band:
        """Every row, in one band."""
        budget = self.context.budget
        rows = self.shape[0]
        if not self.in_memory:
            raise budget.refusal_to_hold(self.nnz, self.entry_bytes, "holding the matrix whole")
        budget.require(_BYTES_A_ROW * rows, f"an array over {rows:,} rows")
        return next(self.covering_bands(most_rows=rows), Band.empty(self.shape, self.dtype))

    def longest_row(self) -> int:
        return max((int(band.lengths().max(initial=0)) for band in self.bands(outline=True)), default=0)
