"""The report of `info`. Its fields are the keys of the JSON; what was not computed is None."""

from dataclasses import dataclass, field
from typing import Any

from spio_cli.analysis.advice import Advice
from spio_cli.analysis.costs import Cost
from spio_cli.analysis.solver.report import Solver
from spio_cli.analysis.spy import Spy
from spio_cli.analysis.structure import Structure
from spio_cli.analysis.value_statistics import Values
from spio_cli.codecs.beside import Axes
from spio_cli.core.findings import Finding
from spio_cli.core.reports import Report


@dataclass(frozen=True)
class ObjectSummary:
    name: str | None
    layout: str
    rows: int | None
    cols: int | None
    dtype: str | None
    fingerprint: str | None = None
    role: str | None = None
    axes: Axes | None = None
    # Only those that it does not share with the object that is described.
    row_labels: "LabelSummary | None" = None
    col_labels: "LabelSummary | None" = None


@dataclass(frozen=True)
class ExtraSummary:
    name: str
    kind: str
    axes: Axes


@dataclass(frozen=True)
class Excerpt:
    """Half-open ranges and (row, col, value), all counted from 0."""

    rows: tuple[int, int]
    cols: tuple[int, int]
    entries: list[tuple[int, int, Any]] | None  # None if there are too many, and a picture was asked for
    row_labels: list[str] | None = None  # the ids of the rows in the range
    col_labels: list[str] | None = None


@dataclass(frozen=True)
class LabelSummary:
    count: int
    first: str
    last: str
    columns: list[str]  # what each has besides its id
    fingerprint: str  # of the ids
    column_fingerprints: dict[str, str]


@dataclass(frozen=True)
class SumSummary:
    """Of the sums of all rows, or of all columns."""

    min: float
    median: float
    mean: float
    max: float


@dataclass(frozen=True)
class Info(Report):
    file: str
    codec: str
    member_codec: str | None
    compression: str | None
    file_bytes: int | None
    objects: list[ObjectSummary]
    object: int  # the one that the rest describes
    layout: str
    parameters: dict[str, Any]
    rows: int | None
    cols: int | None
    nnz: int | None
    stored: int | None
    dtype: str | None
    index_type: str | None
    pointer_type: str | None
    base: int
    symmetry: str
    comments: list[str]
    metadata: dict[str, str]
    notices: list[Finding]
    structure: Structure | None = None
    values: Values | None = None
    costs: list[Cost] | None = None
    advice: Advice | None = None
    fingerprint: str | None = None
    slice: Excerpt | None = None
    left_out: list[str] = field(default_factory=list)
    row_labels: LabelSummary | None = None
    col_labels: LabelSummary | None = None
    solver: Solver | None = None
    is_vector: bool = False
    extras: list[ExtraSummary] = field(default_factory=list)
    graph_fingerprint: str | None = None  # where spio has numbered named nodes
    row_sums: SumSummary | None = None  # of labelled data
    col_sums: SumSummary | None = None
    _spy: Spy | None = field(default=None, repr=False)
