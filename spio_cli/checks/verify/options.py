"""The options of `verify`. No NumPy here."""

from collections.abc import Mapping
from typing import Any, Self

from spio_cli.analysis.options import FACTOR_TIME
from spio_cli.checks.verify.rules import OPERATIONS, REQUIREMENTS, RULES
from spio_cli.core.errors import UsageError
from spio_cli.core.names import COMPUTED_TYPES
from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Amount, FileOrObject, NameOrIndex, Names, OneOf, Switch, Text, ValueType

# The options that mean something only beside another.
_DEPENDENTS = {
    "against": ("against_object", "rtol", "atol", "ignore_values"),
    "require": ("symmetry_tol", "factor_time"),
    "solution": ("rhs", "residual_tol"),
    "operations": ("triangle", "assume_unit_diagonal", "pivot_tol", "dtype"),
}


class _Fingerprint(Text[str | None]):
    def checked(self, value: Any) -> str:
        from spio_cli.analysis.fingerprint import normalised

        return normalised(super().checked(value))


class VerifyOptions(Options):
    require = Names(
        "Fail unless the matrix has these properties, such as symmetric,finite.",
        REQUIREMENTS,
        noun="requirement",
        metavar="WHAT",
        section="Checks",
    )
    symmetry_tol = Amount[float | None](
        "For a required symmetry, let an entry and its mirror differ by R times the larger.",
        metavar="R",
        section="Checks",
    )
    factor_time = FACTOR_TIME.under("Checks")
    strict = Switch("Fail on warnings too.", section="Checks")
    ignore = Names("Do not report this rule. May be repeated.", RULES, noun="rule", metavar="RULE", section="Checks")

    against = FileOrObject("Fail unless FILE holds the same matrix as OTHER.", metavar="OTHER", section="Comparing")
    against_object = NameOrIndex("The object to take from OTHER.", section="Comparing")
    rtol = Amount[float | None](
        "Allow a difference of R times OTHER's value, plus --atol.", metavar="R", section="Comparing"
    )
    atol = Amount[float | None]("Allow a difference of A, plus --rtol.", metavar="A", section="Comparing")
    ignore_values = Switch("Compare the stored positions alone.", section="Comparing")
    fingerprint = _Fingerprint(
        "Fail unless the matrix has this fingerprint, which `spio info` prints.", metavar="HASH", section="Comparing"
    )

    operations = Names(
        "Run this solve or factorisation, and report its zero pivots.",
        OPERATIONS,
        noun="operation",
        flags=("--for",),
        section="Solvers",
    )
    triangle = OneOf[str | None](
        "The triangle to solve with.", ("lower", "upper"), shown_default="lower", section="Solvers"
    )
    assume_unit_diagonal = Switch("Solve as if the diagonal held ones.", section="Solvers")
    pivot_tol = Amount[float | None]("Fail on a pivot of magnitude T or less.", metavar="T", section="Solvers")
    dtype = ValueType(
        "The type that --for computes in.", COMPUTED_TYPES, shown_default="the file's, or float64", section="Solvers"
    )
    solution = FileOrObject(
        "Check how well X, a file or an object of FILE, solves the system.", metavar="X", section="Solvers"
    )
    rhs = FileOrObject(
        "The right-hand side for --solution: a file, or an object of FILE.",
        metavar="B",
        shown_default="FILE's own",
        section="Solvers",
    )
    residual_tol = Amount[float]("Fail on a larger relative residual.", default=1e-8, metavar="R", section="Solvers")

    @classmethod
    def checked(cls, keywords: Mapping[str, Any]) -> Self:
        options = super().checked(keywords)
        for owner, dependents in _DEPENDENTS.items():
            for name in dependents:
                if name in options.given and owner not in options.given:
                    raise UsageError(f"{cls.declared[name].flag} goes with {cls.declared[owner].flag}")
        return options

    @property
    def judges_matrix(self) -> bool:
        return bool(self.given.keys() & {"require", "against", "fingerprint", "operations", "solution"})
