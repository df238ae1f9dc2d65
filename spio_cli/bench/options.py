"""What `bench` is asked to do. No NumPy here, so that help can list the operations."""

import cmath
import math
from typing import Any

from spio_cli.core.errors import UsageError
from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Amount, File, Names, OneOf, Switch, Text, Whole
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.transforms.registry import Changes

OPERATIONS = ("spmv", "spmm", "spsv", "spsm", "sddmm", "spgemm", "spgeam", "ilu0", "ic0", "convert")
SOLVES = ("spsv", "spsm")
TRANSPOSING = ("spmv", "spmm", *SOLVES)  # the rest get a matrix that was transposed beforehand
DEFAULT_COLUMNS = 16
FROM_DENSE = "from-dense"
"""The algorithm of a conversion that starts from a dense matrix. Every other starts from CSR."""

_REORDERABLE = ("spmv", "spmm", "sddmm")  # another order would change the work of a solve or a factorisation
_APPLIES_TO = {
    "alpha": ("spmv", "spmm", *SOLVES, "sddmm", "spgemm", "spgeam"),
    "beta": ("spmv", "spmm", "sddmm", "spgeam"),
    "columns": ("spmm", "spsm", "sddmm"),
    "x_order": ("spmm",),
    "second": ("spgemm", "spgeam"),
    "triangle": (*SOLVES, "ic0"),
    "assume_unit_diagonal": SOLVES,
}
_ROWS = "What to time"
_OPERATION = "The operation"
_GATE = "Comparing"


class _Widths(Whole[tuple[int, ...]]):
    word_type: type = str  # type: ignore[assignment]
    repeats = True

    def checked(self, value: Any) -> tuple[int, ...]:
        given = value if isinstance(value, list | tuple) else [value]
        words = [word.strip() for each in given for word in str(each).split(",")]
        check_one = super().checked
        return tuple(dict.fromkeys(check_one(int(word) if word.isdecimal() else word) for word in words))

    def words(self, value: Any) -> list[str]:
        return [self.flag, ",".join(map(str, value))]


class Operation(Options):
    op = OneOf[str](
        f"What to time: {', '.join(OPERATIONS)}.",
        OPERATIONS,
        noun="operation",
        default="spmv",
        metavar="OP",
        section=_OPERATION,
    )
    transpose = Switch("Apply the transpose of the matrix as laid out.", section=_OPERATION)
    conjugate = Switch("Conjugate the values first.", section=_OPERATION)
    alpha = Text[str | None](
        "As in y = alpha·Ax + beta·y; may be complex, like 1+2j.", shown_default="1", metavar="A", section=_OPERATION
    )
    beta = Text[str | None]("The factor of y.", shown_default="0; for spgeam, 1", metavar="B", section=_OPERATION)
    columns = _Widths(
        "The width of a dense operand. Several, as in 8,32,128, are timed in turn.",
        least=1,
        most=1 << 20,
        default=(),
        shown_default=str(DEFAULT_COLUMNS),
        metavar="K",
        section=_OPERATION,
    )
    x_order = OneOf[str | None](
        "Whether spmm's X and Y are stored by rows or by columns.",
        ("row", "column"),
        shown_default="row",
        section=_OPERATION,
    )
    second = File(
        "The second matrix of spgemm and spgeam.", shown_default="the transpose", flags=("--with",), section=_OPERATION
    )
    triangle = OneOf[str | None](
        "The triangle that a solve or IC(0) reads.", ("lower", "upper"), shown_default="lower", section=_OPERATION
    )
    assume_unit_diagonal = Switch("Solve as if the diagonal were all ones.", section=_OPERATION)

    def check(self) -> None:
        for name, operations in _APPLIES_TO.items():
            if name in self.given and self.op not in operations:
                hint = f"it goes with --op {', '.join(operations)}"
                raise UsageError(f"{self.declared[name].flag} does not apply to {self.op}", hint=hint)
        self.scalars()

    def scalars(self) -> tuple[complex, complex]:
        return _scalar("alpha", self.alpha, default=1), _scalar("beta", self.beta, default=int(self.op == "spgeam"))

    def each_width(self) -> list["Operation"]:
        """Each is timed and reported alone."""
        return [self.replace(columns=(width,)) for width in self.columns] or [self]

    @property
    def width(self) -> int | None:
        """For one of those, if it has dense tables."""
        return (self.columns or (DEFAULT_COLUMNS,))[0] if self.op in _APPLIES_TO["columns"] else None

    def as_reported(self) -> dict[str, Any]:
        return self.values_of(self.declared.values()) | {"columns": self.width if self.columns else None}

    @property
    def transposes_in_kernel(self) -> bool:
        return self.transpose and self.op in TRANSPOSING

    @property
    def changes_beforehand(self) -> Changes:
        return Changes(transpose=self.transpose and self.op not in TRANSPOSING, conjugate=self.conjugate)


class _Layouts(OneOf[tuple[str, ...]]):
    repeats = True

    def checked(self, value: Any) -> tuple[str, ...]:
        check_one = super().checked
        return tuple(map(check_one, [value] if isinstance(value, str) else value))


class Contest(Options):
    backends = Names(
        "A backend's name, or a plugin's file such as ./mine.py. May be repeated.",
        shown_default="cpu, and the GPU if one is usable",
        flags=("--backend",),
        metavar="NAME",
        section=_ROWS,
    )
    layouts = _Layouts(
        "A layout, or same for the stored one. May be repeated.",
        LayoutOptions.layout.choices,
        noun="layout",
        default=(),
        shown_default="all that the backend has",
        flags=LayoutOptions.layout.flags,
        metavar="LAYOUT",
        section=_ROWS,
    )
    algorithms = Names("A backend's algorithm. May be repeated.", flags=("--algorithm",), metavar="NAME", section=_ROWS)
    tune = Switch("Also search HYB's width, the hack size, the row order and the block.", section=_ROWS)
    tune_orderings = Switch("Also try each row after --reorder rcm and partition.", section=_ROWS)
    max_time = Amount[float](
        "The longest to time one row.", default=1.0, shown_default="1", metavar="SECONDS", section=_ROWS
    )
    baseline = File("An earlier run's --json output to compare with.", section=_GATE)
    max_slowdown = Text[str](
        "Fail if a row is this much slower than that.", default="10%", metavar="PERCENT", section=_GATE
    )

    def check(self) -> None:
        if not 0 < self.max_time < math.inf:
            raise UsageError("--max-time must be a number of seconds above 0")
        if "max_slowdown" in self.given and self.baseline is None:
            raise UsageError("--max-slowdown goes with --baseline")
        self.allowed_slowdown()

    def check_orderings(self, operation: Operation, reshaping: Changes) -> None:
        if not self.tune_orderings:
            return
        if operation.op not in _REORDERABLE:
            hint = f"it goes with --op {', '.join(_REORDERABLE)}"
            raise UsageError(f"--tune-orderings does not apply to {operation.op}", hint=hint)
        if "reorder" in reshaping.given:
            hint = "--reorder fixes the order, and --tune-orderings searches for one; give one of them"
            raise UsageError("--tune-orderings and --reorder do not go together", hint=hint)

    def allowed_slowdown(self) -> float:
        text = self.max_slowdown
        try:
            percent = float(text.removesuffix("%"))
        except ValueError:
            percent = math.nan
        if not (text.endswith("%") and 0 <= percent < math.inf):
            raise UsageError(f"--max-slowdown takes a percentage, not {text!r}", hint="for example --max-slowdown 10%")
        return percent / 100


def _scalar(name: str, text: str | None, default: int) -> complex:
    try:
        value = complex(default if text is None else text)
    except ValueError:
        value = cmath.nan
    if not cmath.isfinite(value):
        raise UsageError(f"--{name} takes a finite number, not {text!r}", hint="for example 2, -0.5 or 1+2j")
    return value
