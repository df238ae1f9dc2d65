"""Every transform with its options, in the order in which they apply. No NumPy here."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple

from spio_cli.core.names import SYMMETRIES
from spio_cli.core.option_kinds import OneOf, Switch
from spio_cli.core.options import Option, Options
from spio_cli.layouts.registry import LayoutOptions

if TYPE_CHECKING:
    from spio_cli.matrix.matrix import Matrix

_SECTION = "Changes, in the order they apply"


class TransformSpec(NamedTuple):
    """It runs when its first option is given. Its function gets the options by keyword, apart from a first switch."""

    function: str  # as "module.function"
    options: tuple[Option[Any], ...]

    @property
    def parameters(self) -> tuple[Option[Any], ...]:
        return self.options[1:] if isinstance(self.options[0], Switch) else self.options

    def apply(self, matrix: Matrix, changes: Changes) -> Matrix:
        module, _, name = self.function.partition(".")
        function: Callable[Concatenate[Matrix, ...], Matrix]
        function = getattr(import_module(f"spio_cli.transforms.{module}"), name)
        return function(matrix, **changes.values_of(self.parameters))


def _declare(function: str, *options: Option[Any]) -> TransformSpec:
    return TransformSpec(function, tuple(option.under(_SECTION) for option in options))


TRANSFORMS = (
    _declare("transpose.transposed", Switch("Swap rows and columns.", name="transpose")),
    _declare("conjugate.conjugated", Switch("Conjugate complex values.", name="conjugate")),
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
            "Check for a symmetry, and store one triangle where the codec can: "
            "general, symmetric, skew, hermitian or auto.",
            (*SYMMETRIES, "auto"),
            name="symmetry",
            metavar="KIND",
        ),
    ),
)


class Changes(Options, further=[option for transform in TRANSFORMS for option in transform.options]):
    """Assembly settles the duplicates, before any transform."""

    duplicates = OneOf[str](
        "What to do with repeated positions.", ("sum", "keep", "error"), default="sum", section=_SECTION
    )

    def apply(self, matrix: Matrix) -> Matrix:
        for transform in TRANSFORMS:
            if transform.options[0].name in self.given:
                matrix = transform.apply(matrix, self)
        return matrix
