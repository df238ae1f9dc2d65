"""What `bench` finds. The fields are the keys of `--json`, which later versions read as a baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spio_cli.bench.options import Operation
from spio_cli.bench.timing import UNJUDGEABLE_SPREAD
from spio_cli.compute.labels import kernel_label
from spio_cli.core.findings import Finding

SCHEMA = 1


@dataclass
class Trial:
    """Only a row whose status is "ok" has a time. The others are "skipped", "wrong" or "failed", with a reason."""

    backend: str
    device: str
    layout: str
    options: dict[str, Any]
    algorithm: str
    repacks: bool
    command: str
    status: str = "ok"
    reason: str | None = None
    seconds: float | None = None
    least_seconds: float | None = None
    spread: float | None = None
    runs: int | None = None
    gflops: float | None = None
    gbytes_per_second: float | None = None
    bandwidth_share: float | None = None
    bytes: int | None = None
    padding: float | None = None
    convert_seconds: float | None = None
    transfer_seconds: float | None = None
    analysis_seconds: float | None = None
    break_even: int | None = None
    error: float | None = None
    slowdown: float | None = None
    narrowed: str | None = None
    reorder_seconds: float | None = None
    too_noisy: bool = False

    def __post_init__(self) -> None:
        self.judge_noise()

    def judge_noise(self) -> None:
        self.too_noisy = (self.spread or 0) > UNJUDGEABLE_SPREAD

    @property
    def label(self) -> str:
        return row_label(self.backend, self.layout, self.options, self.algorithm)


@dataclass
class DeviceReport:
    """`best` and `best_stored` are positions in the results; the second is the best row that does not repack."""

    name: str
    threads: int | None
    cache_bytes: int | None
    gbytes_per_second: float
    best: int | None = None
    best_stored: int | None = None
    convert_command: str | None = None


@dataclass
class Ranking:
    schema: int
    file: str
    rows: int
    cols: int
    nnz: int
    dtype: str
    operation: dict[str, Any]
    versions: dict[str, str]
    devices: list[DeviceReport]
    results: list[Trial]
    notices: list[Finding] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    backends: list[str] = field(default_factory=list)  # in the user's order, which decides a summary's reference
    unjudged: list[str] = field(default_factory=list)  # why a gate could say neither yes nor no

    @property
    def width(self) -> int | None:
        return width_of(self.operation)


def width_of(operation: Mapping[str, Any]) -> int | None:
    """Of its dense tables, if it has any."""
    return Operation.checked({name: operation[name] for name in ("op", "columns")}).width


def row_label(backend: str, layout: str, options: dict[str, Any], algorithm: str) -> str:
    return f"{backend} {kernel_label(layout, options, algorithm)}"
