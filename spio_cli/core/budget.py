"""How much memory a job may use, and where it spills the rest."""

from copy import copy
from weakref import WeakKeyDictionary

from spio_cli.core import limits
from spio_cli.core.errors import RequestError
from spio_cli.core.machine import available_memory
from spio_cli.core.units import entries, format_size

# The interpreter, NumPy, and the chunks of text in flight.
_OVERHEAD = 96 << 20
# In memory an entry is held as read, as sorted and as laid out.
_COPIES = 3
_FREE_LABEL_BYTES = 16 << 20  # they are part of the overhead
_LEAST_SHARE_OF_ENTRIES = 4
_BYTES_A_CHUNK = 32 << 20
_LEAST_CAPACITY = 1024  # entries, however low the limit
_BANDS_AT_ONCE = 3
_LEAST_BAND_ENTRIES = 512
_MOST_BAND_ENTRIES = 1 << 22  # larger bands would be no faster


class Claim:
    """Memory that counts against a budget for as long as this lives."""


class Budget:
    def __init__(
        self, limit: int | None = None, *, temp_dir: str | None = None, jobs: int = 1, available: int | None = None
    ) -> None:
        """`jobs` share the limit. Without one they share what is `available`, which is looked up if not given."""
        self.is_given = limit is not None
        self.limit = (limit or available or available_memory()) // jobs
        self.usable = max(self.limit - _OVERHEAD, self.limit // 4)
        self.temp_dir = temp_dir
        self._label_room = self.usable - self.usable // _LEAST_SHARE_OF_ENTRIES
        self._labels: WeakKeyDictionary[Claim, int] = WeakKeyDictionary()  # every share sees them all

    def share(self, parts: int) -> "Budget":
        """For one of several matrices that are held at the same time."""
        share = copy(self)
        share.usable = self.usable // parts
        return share

    def capacity(self, entry_bytes: int) -> int:
        """The most entries that are worked on as one band."""
        left = max(self.usable - self._label_bytes, self.usable // _LEAST_SHARE_OF_ENTRIES)
        return max(left // (_COPIES * entry_bytes), _LEAST_CAPACITY)

    def claim_labels(self, claim: Claim, size: int) -> None:
        """Labels cannot go to temporary files, so they take their room from the entries."""
        self._labels[claim] = size
        if self._label_bytes > self._label_room:
            room = format_size(self._label_room + _FREE_LABEL_BYTES)
            message = (
                f"the labels need more than the {room} that a memory limit of {format_size(self.limit)} leaves them"
            )
            raise RequestError(message, hint="raise --memory-limit if the machine has more")

    @property
    def _label_bytes(self) -> int:
        return max(sum(self._labels.values()) - _FREE_LABEL_BYTES, 0)

    def band_entries(self, entry_bytes: int) -> int:
        """The entries of a band when there are several."""
        share = self.capacity(entry_bytes) // _BANDS_AT_ONCE
        return min(max(share, _LEAST_BAND_ENTRIES), _MOST_BAND_ENTRIES)

    @property
    def chunks_in_flight(self) -> int:
        """How many chunks of text, or tasks of that size, may be under way at once."""
        return max(self.usable // _BYTES_A_CHUNK, 1)

    def require(self, size: int, what: str, hint: str | None = None) -> None:
        if size > self.usable:
            raise self.refusal(size, what, hint)

    def refusal(self, size: int, what: str, hint: str | None = None) -> RequestError:
        needed = min(size + _OVERHEAD, 4 * size)
        return RequestError(
            f"{what} needs about {format_size(needed)} of memory, and the limit is {format_size(self.limit)}",
            hint=hint or "raise --memory-limit if the machine has more",
        )

    def refusal_to_hold(self, count: int, entry_bytes: int, what: str, hint: str | None = None) -> RequestError:
        return self.refusal(_COPIES * count * entry_bytes, what, hint)

    def require_extent(self, extent: int, nnz: int, what: str) -> None:
        """Refuse work for each row or column when the header alone asks for billions of them."""
        is_in_proportion = extent <= limits.FREE_EXTENT + limits.EXTENT_PER_ENTRY * nnz
        is_allowed = self.is_given and 8 * extent <= self.limit
        if not (is_in_proportion or is_allowed):
            raise RequestError(
                f"an array over {extent:,} {what} would take {format_size(4 * extent)} or more for {entries(nnz)}",
                hint=f"--format coo has no such array; to go ahead, pass --memory-limit {8 * extent // 2**30 + 1}G",
            )
