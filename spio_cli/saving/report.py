"""The report of `convert`. Its fields are the keys of the JSON."""

from dataclasses import dataclass, field
from typing import Any

from spio_cli.core.findings import Finding
from spio_cli.core.reports import Report


@dataclass(frozen=True)
class Part:
    """One file of several. It holds the rows from `first_row` up to, but not including, `end_row`, counted from 0."""

    output: str
    first_row: int
    end_row: int
    nnz: int
    file_bytes: int


@dataclass(frozen=True, eq=False)
class Conversion(Report):
    """What was written. Where there are several objects, the figures are the first one's."""

    file: str | None
    input_codec: str | None
    output: str
    codec: str
    layout: str
    rows: int
    cols: int
    nnz: int
    dtype: str
    index_type: str | None
    pointer_type: str | None
    base: int
    symmetry: str
    parameters: dict[str, Any]
    padding: int
    layout_bytes: int
    file_bytes: int
    objects: int
    in_bands: bool
    seconds: float
    notices: list[Finding]
    parts: list[Part] = field(default_factory=list)
    bandwidth_before: int | None = None  # of a reordering
    bandwidth_after: int | None = None
    left_out: list[str] = field(default_factory=list)  # the companions that a step has made meaningless
    remarks: list[str] = field(default_factory=list)  # what a user of the output must know
