"""What `bench` finds. The fields are the keys of `--json`, which later versions read as a baseline."""

from dataclasses import dataclass, field
from typing import Any

from spio_cli.core.findings import Finding

SCHEMA = 1


@dataclass
class Row:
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
class Report:
    schema: int
    file: str
    rows: int
    cols: int
    nnz: int
    dtype: str
    operation: dict[str, Any]
    versions: dict[str, str]
    devices: list[DeviceReport]
    results: list[Row]
    notices: list[Finding] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def layout_label(layout: str, options: dict[str, Any]) -> str:
    words = {
        "partition": "{}", "ell_width": "width {}", "hack_size": "{}", "reorder_rows": "reordered", "slice_size": "{}",
        "sort_window": "sorted in {}", "pitch_align": "pitch {}", "block": "{0[0]}×{0[1]}", "order": "by {}",
        "reorder": "after {}",
    }  # fmt: skip
    return " ".join([layout, *(word.format(options[name]) for name, word in words.items() if name in options)])


def row_label(backend: str, layout: str, options: dict[str, Any], algorithm: str) -> str:
    return " ".join([backend, layout_label(layout, options), *([] if algorithm == "default" else [algorithm])])
