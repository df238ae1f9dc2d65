"""What `bench` is asked to do. No NumPy here, so that help can list the operations."""

import cmath
import math
from typing import NamedTuple

from spio_cli.core.errors import UsageError
from spio_cli.core.options import flag

OPERATIONS = ("spmv", "spmm", "spsv", "spsm", "sddmm", "spgemm", "spgeam", "ilu0", "ic0", "convert")
SOLVES, FACTORISATIONS = ("spsv", "spsm"), ("ilu0", "ic0")
TRANSPOSING = ("spmv", "spmm", *SOLVES)  # the rest get a matrix that was transposed beforehand
DEFAULT_COLUMNS = 16

_APPLIES_TO = {
    "alpha": ("spmv", "spmm", *SOLVES, "sddmm", "spgemm", "spgeam"),
    "beta": ("spmv", "spmm", "sddmm", "spgeam"),
    "columns": ("spmm", "spsm", "sddmm"),
    "second": ("spgemm", "spgeam"),
    "triangle": (*SOLVES, "ic0"),
    "assume_unit_diagonal": SOLVES,
}


class Operation(NamedTuple):
    op: str = "spmv"
    transpose: bool = False
    conjugate: bool = False
    alpha: str | None = None
    beta: str | None = None
    columns: int | None = None
    second: str | None = None
    triangle: str | None = None
    assume_unit_diagonal: bool = False

    def check(self) -> None:
        for name, operations in _APPLIES_TO.items():
            if getattr(self, name) is not self._field_defaults[name] and self.op not in operations:
                hint = f"it goes with --op {', '.join(operations)}"
                raise UsageError(f"{bench_flag(name)} does not apply to {self.op}", hint=hint)
        if self.columns is not None and not 1 <= self.columns <= 1 << 20:
            raise UsageError(f"--columns must be from 1 to {1 << 20}, not {self.columns}")
        self.scalars()

    def scalars(self) -> tuple[complex, complex]:
        return _scalar("alpha", self.alpha, 1), _scalar("beta", self.beta, int(self.op == "spgeam"))


class Selection(NamedTuple):
    backends: tuple[str, ...] = ()
    layouts: tuple[str, ...] = ()
    algorithms: tuple[str, ...] = ()
    tune: bool = False
    max_time: float = 1.0
    baseline: str | None = None
    max_slowdown: str | None = None

    def check(self) -> None:
        if not 0 < self.max_time < math.inf:
            raise UsageError("--max-time must be a number of seconds above 0")
        if self.max_slowdown is not None and self.baseline is None:
            raise UsageError("--max-slowdown goes with --baseline")
        self.allowed_slowdown()

    def allowed_slowdown(self) -> float:
        text = "10%" if self.max_slowdown is None else self.max_slowdown
        try:
            percent = float(text.removesuffix("%"))
        except ValueError:
            percent = math.nan
        if not (text.endswith("%") and 0 <= percent < math.inf):
            raise UsageError(f"--max-slowdown takes a percentage, not {text!r}", hint="for example --max-slowdown 10%")
        return percent / 100


def bench_flag(name: str) -> str:
    return "--with" if name == "second" else flag(name)


def _scalar(name: str, text: str | None, default: int) -> complex:
    try:
        value = complex(default if text is None else text)
    except ValueError:
        value = cmath.nan
    if not cmath.isfinite(value):
        raise UsageError(f"--{name} takes a finite number, not {text!r}", hint="for example 2, -0.5 or 1+2j")
    return value
