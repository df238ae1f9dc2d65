"""Every transform with its options, in the order in which they apply. No NumPy here."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple

from spio_cli.core.errors import UsageError
from spio_cli.core.limits import INT64_MAX
from spio_cli.core.lookup import reached_by
from spio_cli.core.names import SYMMETRIES
from spio_cli.core.options.declaring import Option, Options
from spio_cli.core.options.kinds import Amount, File, Number, OneOf, Ordering, Selection, Switch, Whole
from spio_cli.layouts.registry import LayoutOptions

if TYPE_CHECKING:
    from spio_cli.matrix.matrix import Matrix

_SECTION = "Changes, in the order they apply"
_SCALINGS = ("jacobi", "rows", "cols", "ruiz")


class TransformSpec(NamedTuple):
    """It runs when an option of its own is given. Its function gets them by keyword, apart from a first switch."""

    function: str  # as "module.function"
    options: tuple[Option[Any], ...]

    @property
    def parameters(self) -> tuple[Option[Any], ...]:
        return self.options[1:] if isinstance(self.options[0], Switch) else self.options

    def is_asked(self, changes: Changes) -> bool:
        """The seed alone asks for nothing."""
        return any(option.name in changes.given for option in self.options if option.name != "seed")

    def apply(self, matrix: Matrix, changes: Changes) -> Matrix:
        module, _, name = self.function.partition(".")
        function: Callable[Concatenate[Matrix, ...], Matrix]
        function = getattr(import_module(f"spio_cli.transforms.{module}"), name)
        return function(matrix, **changes.values_of(self.parameters))


def _declare(function: str, *options: Option[Any]) -> TransformSpec:
    return TransformSpec(function, tuple(option.under(_SECTION) for option in options))


RESHAPING = (
    _declare(
        "selection.selected",
        Selection("Keep these rows: a slice from 0, a list such as 3,7,10:20, or @FILE.", name="rows"),
        Selection("The same for columns.", name="cols"),
    ),
    _declare(
        "symmetrize.symmetrized",
        OneOf(
            "A plus its transpose (sum), half of that (mean), the greater (max), or zeros for mirrors (pattern).",
            ("sum", "mean", "max", "pattern"),
            name="symmetrize",
            metavar="HOW",
        ),
    ),
    _declare("shift.shifted", Number("Add S to the diagonal.", name="shift", metavar="S")),
    _declare(
        "scale.scaled",
        Number(
            "jacobi, rows, cols, ruiz or a factor.", names=_SCALINGS, allows_zero=False, name="scale", metavar="HOW"
        ),
    ),
    _declare(
        "drop_below.without_small", Amount("Remove entries of magnitude under T.", name="drop_below", metavar="T")
    ),
    _declare(
        "drop_empty.without_empty",
        OneOf("Remove rows or columns without entries.", ("rows", "cols", "both"), name="drop_empty"),
    ),
    _declare(
        "reorder.reordered",
        Ordering(
            "Permute rows and columns: rcm, degree, random, nd, partition:K or @FILE.", name="reorder", metavar="HOW"
        ),
        Whole("The seed of what is random.", least=0, most=INT64_MAX, default=0, shown_default="0", name="seed"),
    ),
)
"""The transforms that the vectors of a linear system follow."""

TRANSFORMS = (
    _declare("transpose.transposed", Switch("Swap rows and columns.", name="transpose")),
    _declare("conjugate.conjugated", Switch("Conjugate complex values.", name="conjugate")),
    *RESHAPING,
    _declare(
        "triangle.one_triangle", OneOf("Keep one triangle and the diagonal.", ("lower", "upper"), name="triangle")
    ),
    _declare("drop_zeros.without_zeros", Switch("Remove stored zeros.", name="drop_zeros")),
    _declare(
        "diagonal.with_diagonal",
        OneOf("Store zeros where the diagonal is missing, or remove it.", ("keep", "add", "drop"), name="diagonal"),
    ),
    _declare("pattern.pattern_of", Switch("Keep the positions and drop the values.", name="pattern")),
    _declare("value_type.retyped", LayoutOptions.dtype),
    _declare(
        "symmetry.with_checked_symmetry",
        OneOf(
            "Check for a symmetry, and store one triangle if the file format can: "
            "general, symmetric, skew, hermitian or auto.",
            (*SYMMETRIES, "auto"),
            name="symmetry",
            metavar="KIND",
        ),
    ),
)


_SAVING = (
    File(
        "Write the factors of --scale to PREFIX.rows.txt and PREFIX.cols.txt.",
        name="save_scaling",
        metavar="PREFIX",
        section=_SECTION,
    ),
    File("Write the order p of --reorder, whose result is A[p][:, p].", name="save_permutation", section=_SECTION),
)
_GOES_WITH = {"save_scaling": "scale", "save_permutation": "reorder"}


class Changes(Options, further=[*(option for transform in TRANSFORMS for option in transform.options), *_SAVING]):
    """Assembly settles the duplicates, before any transform."""

    duplicates = OneOf[str](
        "What to do with repeated positions.", ("sum", "keep", "error", "min", "max"), default="sum", section=_SECTION
    )

    @property
    def reshapes(self) -> bool:
        return any(transform.is_asked(self) for transform in RESHAPING)

    def side_paths(self) -> list[str]:
        """The files that are written beside the result."""
        paths = []
        if prefix := self.given.get("save_scaling"):
            paths += [f"{prefix}.rows.txt", f"{prefix}.cols.txt"]
        if path := self.given.get("save_permutation"):
            paths.append(path)
        return paths

    def without_saving(self) -> Changes:
        return self.replace(**dict.fromkeys(_GOES_WITH))

    def check(self, *, inputs: int = 1) -> None:
        for name, needed in _GOES_WITH.items():
            flag = self.declared[name].flag
            if name in self.given and needed not in self.given:
                raise UsageError(f"{flag} goes with {self.declared[needed].flag}")
            if name in self.given and inputs > 1:
                raise UsageError(f"{flag} names the files of one matrix, so it does not go with several")

    def apply(self, matrix: Matrix) -> Matrix:
        if not self.given:
            return matrix
        applied: dict[str, Any] = {}
        for transform in TRANSFORMS:
            if transform is RESHAPING[0] and self.reshapes:
                matrix = replace(matrix, notes=matrix.notes._replace(first_shape=matrix.shape))
            if transform.is_asked(self):
                with reached_by(Changes(**applied).words()):
                    matrix = transform.apply(matrix, self)
                applied |= {option.name: self.given.get(option.name) for option in transform.options}
        return matrix

    def saving(self, matrix: Matrix) -> AbstractContextManager[None]:
        """Write the side files of a changed matrix. They take their names only if the body succeeds."""
        if not self.side_paths():
            return nullcontext()
        from spio_cli.transforms.shared.side_files import side_files

        return side_files(
            matrix,
            scaling="save_scaling" in self.given,
            order="save_permutation" in self.given,
            paths=self.side_paths(),
        )

    def refuse_overwriting(self, *matrices: str) -> None:
        taken = [os.path.realpath(path) for path in matrices] if self.side_paths() else []
        for path in self.side_paths():
            if os.path.realpath(path) in taken:
                raise UsageError("this job has another file of that name", file=path, hint="pick another name")
            taken.append(os.path.realpath(path))


NOT_RESHAPING = tuple(
    option.name for transform in TRANSFORMS if transform not in RESHAPING for option in transform.options
)
"""`bench` has meanings of its own for some of these."""
