"""Parse the members of a compressed tar file while it is being listed, so that it is unpacked only once.

Its members can be known only by unpacking all of it, and the parser can use the other cores meanwhile.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.core.errors import SpioError
from spio_cli.core.findings import Findings
from spio_cli.layouts.shared.scanning import Entries, Reading, Scan
from spio_cli.matrix.band import entry_bytes

_SHARE_OF_MEMORY = 2  # assembly needs room beside the held entries
_FREE_ENTRIES = 1 << 22


class Holder:
    """The first member that is wanted may fill the budget. Those after it may together be as large as it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._entries_left: int | None = None

    def held(self, stored: StoredObject) -> StoredObject:
        """The object with its entries in memory; or as it is, if they do not fit or have a fault."""
        header = stored.header
        if not header.stored or not header.shape:
            return stored
        capacity = self._context.budget.capacity(2 * entry_bytes(header.shape, header.dtype)) // _SHARE_OF_MEMORY
        if header.stored > (capacity if self._entries_left is None else self._entries_left):
            return stored
        findings = Findings(thorough=self._context.findings.thorough)
        try:
            parts = deque(stored.scan(Reading(self._context.with_findings(findings))))
        except SpioError:
            return stored  # the scan that counts will meet it again
        if findings.damaged:
            return stored
        if self._entries_left is None:
            self._entries_left = min(max(header.stored, _FREE_ENTRIES), capacity)
        else:
            self._entries_left -= header.stored
        return replace(stored, scan=_Replay(stored.scan, parts, findings), is_held=True)


class _Replay:
    """Gives the held entries up to the first scan. A later one reads the file."""

    def __init__(self, scan: Scan, parts: deque[Entries], findings: Findings) -> None:
        self._scan = scan
        self._parts: deque[Entries] | None = parts
        self._findings = findings

    def __call__(self, reading: Reading) -> Iterator[Entries]:
        parts = self._parts
        self._parts = None
        if parts is None:
            yield from self._scan(reading)
            return
        reading.findings.absorb(self._findings)
        while parts:
            yield parts.popleft()
