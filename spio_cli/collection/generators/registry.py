"""Every generator with its options, declared without importing NumPy."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError, unknown_name
from spio_cli.core.options.declaring import Option, Options
from spio_cli.core.options.kinds import OneOf, Whole
from spio_cli.transforms.registry import Changes

if TYPE_CHECKING:
    from spio_cli.matrix.matrix import Matrix

_SECTION = "The matrix"
_LONGEST_SIDE = 2**40


class _Extents(Option[tuple[int, ...] | None]):
    annotation = "int | tuple[int, ...] | str"
    metavar = "N|NxM|NxMxK"

    def checked(self, value: Any) -> tuple[int, ...]:
        words = value if isinstance(value, tuple | list) else str(value).lower().replace("×", "x").split("x")
        try:
            sides = [float(word) for word in words]
        except (TypeError, ValueError):
            sides = []
        if not 1 <= len(sides) <= 3 or not all(1 <= side <= _LONGEST_SIDE and side.is_integer() for side in sides):
            raise self.refusal(
                "one, two or three whole numbers from 1 to 2⁴⁰", value, hint="for example 1e6 or 200x300"
            )
        return tuple(map(int, sides))

    def words(self, value: Any) -> list[str]:
        return [self.flag, "x".join(map(str, value))]


class GeneratorSpec(NamedTuple):
    """Its module has `generate(size, context, **options) -> Matrix`."""

    name: str
    summary: str
    usual_size: tuple[int, ...]
    options: tuple[Option[Any], ...]


_SEED = Changes.declared["seed"]
_SPECS = (
    GeneratorSpec(
        "poisson",
        "the Dirichlet Laplacian on a grid of 1 to 3 dimensions",
        usual_size=(100, 100),
        options=(
            OneOf(
                "poisson: the points of the stencil. With one number for --size, it also picks the dimensions.",
                (3, 5, 7, 9, 27),
                name="points",
                shown_default="3, 5 or 7",
            ),
            Whole(
                "poisson: the unknowns at a point, as B × B blocks.",
                name="unknowns",
                least=1,
                most=1024,
                default=1,
                metavar="B",
            ),
        ),
    ),
    GeneratorSpec(
        "banded",
        "random values near a dominant diagonal",
        usual_size=(10_000,),
        options=(
            Whole("banded: the diagonals on each side of the main one.", name="bandwidth", least=0, default=2),
            _SEED,
        ),
    ),
    GeneratorSpec(
        "random",
        "random values at random positions, as many in each row",
        usual_size=(10_000,),
        options=(Whole("random: the entries of each row.", name="per_row", least=1, default=10), _SEED),
    ),
    GeneratorSpec(
        "rmat",
        "the undirected power-law graph of Graph500",
        usual_size=(1 << 14,),
        options=(Whole("rmat: the edges drawn for each node.", name="edge_factor", least=1, default=16), _SEED),
    ),
    GeneratorSpec(
        "mesh",
        "a Laplacian on irregular triangles or tetrahedra, with its nodes in scattered order",
        usual_size=(100, 100),
        options=(_SEED,),
    ),
)
GENERATORS = {spec.name: spec for spec in _SPECS}
_PARAMETERS = {option.name: option.under(_SECTION) for spec in _SPECS for option in spec.options}


class GenerateOptions(Options, further=_PARAMETERS.values()):
    size = _Extents("The rows and columns; for poisson and mesh, the sides of the grid.", section=_SECTION)

    def completed(self, kind: str) -> GenerateOptions:
        """All that this kind depends on, with the defaults filled in."""
        spec = GENERATORS[kind]
        return GenerateOptions(size=self.size or spec.usual_size, **self.values_of(spec.options))

    def matrix(self, kind: str, context: Context) -> Matrix:
        if kind not in GENERATORS:
            raise unknown_name("kind of matrix", kind, GENERATORS)
        spec = GENERATORS[kind]
        values = self.values_of(spec.options)
        # --reorder random takes a seed too.
        unfit = [name for name in self.given if name in _PARAMETERS and name not in (*values, "seed")]
        if unfit:
            raise UsageError(f"{_PARAMETERS[unfit[0]].flag} does not apply to {kind}")
        module = import_module(f"spio_cli.collection.generators.{kind}")
        matrix: Matrix = module.generate(self.size or spec.usual_size, context, **values)
        return matrix
