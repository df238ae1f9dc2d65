"""Every transform with its options, in the order in which they apply. No NumPy here."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli.core.errors import UsageError
from spio_cli.core.limits import INT64_MAX
from spio_cli.core.names import SYMMETRIES
from spio_cli.core.options.declaring import Option, Options
from spio_cli.core.options.kinds import Amount, File, FileOrIds, Number, OneOf, Switch, Whole
from spio_cli.core.options.positions import Ordering, OrderingMethod, Selection
from spio_cli.layouts.registry import LayoutOptions

if TYPE_CHECKING:
    from spio_cli.matrix.matrix import Matrix
    from spio_cli.transforms.shared.effects import Reshaped

_SECTION = "Changes, in the order they apply"
_SCALINGS = ("jacobi", "rows", "cols", "ruiz", "row-sum", "col-sum", "row-l2", "col-l2")


class TransformSpec(NamedTuple):
    """It runs when an option of its own is given. Its function gets them by keyword, apart from a first switch."""

    function: str  # as "module.function"
    options: tuple[Option[Any], ...]
    moves: bool = False  # it selects, permutes or scales rows and columns, and says how in its result
    alters: bool = False  # the result may be another operator, which the old solution does not solve
    streams: bool = False  # it needs no pass of its own over the entries
    knows_axes: bool = True  # if not, it may come before a transpose as well as after it

    @property
    def parameters(self) -> tuple[Option[Any], ...]:
        return self.options[1:] if isinstance(self.options[0], Switch) else self.options


class Step(NamedTuple):
    """One transform with its arguments."""

    transform: TransformSpec
    arguments: Mapping[str, Any]
    flag: str  # that asked for it
    words: list[str]  # that ask for it on a command line

    @property
    def reads_entries(self) -> bool:
        """If not, it can be taken in a file that has axes and labels but no matrix."""
        if self.transform is SELECTION:
            return any(choice.reads_entries for choice in self.arguments.values() if choice)
        if order := self.arguments.get("reorder"):
            return isinstance(order, OrderingMethod) and order.name != "random"
        return self.transform not in (TRANSPOSE, LIKENING)

    def apply(self, matrix: Matrix) -> Matrix | Reshaped:
        module, _, name = self.transform.function.partition(".")
        return getattr(import_module(f"spio_cli.transforms.{module}"), name)(matrix, **self.arguments)


def _declare(function: str, *options: Option[Any], **traits: bool) -> TransformSpec:
    return TransformSpec(function, tuple(option.under(_SECTION) for option in options), **traits)


SELECTION = _declare(
    "selection.selected",
    Selection(
        "Keep these rows: a slice from 0, a list such as 3,7,10:20, @FILE, or a condition such as 'nnz>=200', "
        "'sum<5e4' or leiden=3,5. Conditions may be repeated.",
        name="rows",
    ),
    Selection("The same for columns.", name="cols"),
    moves=True,
)

LIKENING = _declare(
    "likening.likened",
    FileOrIds("Give the rows exactly the ids of a label file or of a matrix's rows.", name="rows_like"),
    FileOrIds("The same for columns.", name="cols_like"),
    moves=True,
)

RESHAPING = (
    SELECTION,
    LIKENING,
    _declare(
        "symmetrize.symmetrized",
        OneOf(
            "A plus its transpose (sum), half of that (mean), the greater (max), or zeros for mirrors (pattern).",
            ("sum", "mean", "max", "pattern"),
            name="symmetrize",
            metavar="HOW",
        ),
        alters=True,
    ),
    _declare("shift.shifted", Number("Add S to the diagonal.", name="shift", metavar="S"), alters=True),
    _declare(
        "scale.scaled",
        Number(
            "jacobi, rows, cols, ruiz, row-sum, col-sum, row-l2, col-l2 or a factor.",
            names=_SCALINGS,
            allows_zero=False,
            name="scale",
            metavar="HOW",
        ),
        moves=True,
    ),
    _declare(
        "drop_below.without_small",
        Amount("Remove entries of magnitude under T.", name="drop_below", metavar="T"),
        alters=True,
    ),
    _declare(
        "largest_component.largest_component",
        Switch("Keep the largest connected piece of a square matrix.", name="largest_component"),
        moves=True,
    ),
    _declare(
        "drop_empty.without_empty",
        OneOf("Remove rows or columns without entries.", ("rows", "cols", "both"), name="drop_empty"),
        moves=True,
    ),
    _declare(
        "reorder.reordered",
        Ordering(
            "Permute rows and columns: rcm, degree, random, nd, partition:K or @FILE.", name="reorder", metavar="HOW"
        ),
        Whole("The seed of what is random.", least=0, most=INT64_MAX, default=0, shown_default="0", name="seed"),
        moves=True,
    ),
)
"""The transforms that `bench` shares with `convert`."""

TRANSPOSE = _declare(
    "transpose.transposed", Switch("Swap rows and columns.", name="transpose"), alters=True, streams=True
)

TRANSFORMS = (
    TRANSPOSE,
    _declare(
        "conjugate.conjugated",
        Switch("Conjugate complex values.", name="conjugate"),
        alters=True,
        streams=True,
        knows_axes=False,
    ),
    *RESHAPING,
    _declare(
        "triangle.one_triangle",
        OneOf("Keep one triangle and the diagonal.", ("lower", "upper"), name="triangle"),
        alters=True,
    ),
    _declare("drop_zeros.without_zeros", Switch("Remove stored zeros.", name="drop_zeros"), knows_axes=False),
    _declare(
        "diagonal.with_diagonal",
        OneOf("Store zeros where the diagonal is missing, or remove it.", ("keep", "add", "drop"), name="diagonal"),
        alters=True,
    ),
    _declare(
        "pattern.pattern_of",
        Switch("Keep the positions and drop the values.", name="pattern"),
        alters=True,
        streams=True,
        knows_axes=False,
    ),
    _declare("value_type.retyped", LayoutOptions.dtype, streams=True, knows_axes=False),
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

    duplicates = OneOf[str | None](
        "What to do with repeated positions.",
        ("sum", "keep", "error", "min", "max", "last"),
        shown_default="sum, unless the file format has a rule",
        section=_SECTION,
    )

    def steps(self) -> list[Step]:
        """In the order in which they apply. The seed alone asks for none."""
        steps = []
        for transform in TRANSFORMS:
            own = Changes(**{option.name: self.given.get(option.name) for option in transform.options})
            if asking := [name for name in own.given if name != "seed"]:
                flag = self.declared[asking[-1]].flag
                steps.append(Step(transform, self.values_of(transform.parameters), flag, own.words()))
        return steps

    @property
    def has_unused_seed(self) -> bool:
        return "seed" in self.given and self.given.get("reorder") != OrderingMethod("random")

    @property
    def renumbers(self) -> bool:
        return bool(self.given.keys() & {"rows", "cols", "largest_component", "drop_empty", "reorder"})

    def without_saving(self) -> Changes:
        return self.replace(**dict.fromkeys(_GOES_WITH))

    def check(self, *, inputs: int = 1) -> None:
        for name, needed in _GOES_WITH.items():
            flag = self.declared[name].flag
            if name in self.given and needed not in self.given:
                raise UsageError(f"{flag} goes with {self.declared[needed].flag}")
            if name in self.given and inputs > 1:
                raise UsageError(f"{flag} names the files of one matrix, so it does not go with several")
        for axis in ("rows", "cols"):
            undoing: list[str] = [name for name in ("reorder", "largest_component") if name in self.given]
            undoing += ["drop_empty"] if self.given.get("drop_empty") in (axis, "both") else []
            if f"{axis}_like" in self.given and undoing:
                message = f"--{axis}-like fixes the ids and their order, which {self.declared[undoing[0]].flag} changes"
                raise UsageError(message, hint="convert in two steps")
        if "pattern" in self.given and self.given.get("symmetry") == "skew":
            raise UsageError("a pattern cannot be skew-symmetric")


NOT_RESHAPING = tuple(
    option.name for transform in TRANSFORMS if transform not in RESHAPING for option in transform.options
)
"""`bench` has meanings of its own for some of these."""
