"""The report of `diff`. Its fields are the keys of the JSON."""

from dataclasses import dataclass, field

from spio_cli.analysis.spy import Spy
from spio_cli.checks.compare.entries import Difference
from spio_cli.core.findings import Finding
from spio_cli.core.reports import Report


@dataclass(frozen=True, kw_only=True)
class ObjectDiff:
    """How one object differs from its partner. Rows and columns count from 0, and ranges are half-open."""

    object: str | None  # in a file that has several
    same: bool
    left_shape: tuple[int, int]
    right_shape: tuple[int, int]
    only_left: int
    only_right: int
    changed: int
    relative_norm: float | None  # ‖A − B‖ / ‖B‖ in the Frobenius norm; None when values are ignored
    row_ranges: list[tuple[int, int]]
    col_ranges: list[tuple[int, int]]
    largest: list[Difference]
    base: int  # that of the left file, which messages count from
    hint: str | None

    @property
    def differing(self) -> int:
        return self.only_left + self.only_right + self.changed


@dataclass(frozen=True, kw_only=True)
class Diff(ObjectDiff, Report):
    """Its own figures are those of the first pair of objects that differs, or else of the main pair."""

    left: str
    right: str
    objects: list[ObjectDiff]
    output: str | None
    notices: list[Finding]
    findings: list[Finding]  # about objects and labels
    _spy: Spy | None = field(default=None, repr=False)
