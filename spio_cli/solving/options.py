"""The options of `solve` and `preconditioner`. No NumPy here."""

from spio_cli.core.errors import UsageError
from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Amount, File, FileOrObject, OneOf, Switch, Whole
from spio_cli.solving.recipes import METHODS, PRECONDITIONERS, Recipe

_MOST_BLOCK = 64
_MOST_RESTART = 10_000


class MultigridOptions(Options):
    block = Whole[int | None](
        "The unknowns of each node, which stand together.",
        least=1,
        most=_MOST_BLOCK,
        shown_default="what the pattern shows",
        section="Multigrid",
    )
    coordinates = FileOrObject(
        "A table with a row for each node, which gives the rigid motions of an elastic body.", section="Multigrid"
    )
    near_null = FileOrObject("A table whose columns the matrix nearly annihilates.", section="Multigrid")


class SolveOptions(Options, further=MultigridOptions.declared.values()):
    output = File("Write x to this file.", flags=("--output", "-o"), metavar="OUT", section="Solving")
    method = OneOf[str | None]("Try only this method.", METHODS, noun="method", section="Solving")
    preconditioner = OneOf[str | None](
        "Try only this preconditioner.", PRECONDITIONERS, noun="preconditioner", section="Solving"
    )
    compare = Switch("Try every recipe for this class of system, and rank them.", section="Solving")
    device = OneOf[str]("Where the iterations run.", ("cpu", "cuda"), noun="device", default="cpu", section="Solving")
    x0 = FileOrObject("The first guess: an object of the input, or a file.", metavar="FILE|OBJECT", section="Solving")
    restart = Whole[int](
        "The iterations after which GMRES starts again.", least=1, most=_MOST_RESTART, default=50, section="Solving"
    )

    rtol = Amount[float](
        "The relative residual to reach, both as it is and with each row divided by its largest entry.",
        default=1e-8,
        metavar="R",
        section="When to stop",
    )
    max_time = Amount[float]("The seconds that each try may take.", default=60, metavar="S", section="When to stop")
    max_iterations = Whole[int](
        "The iterations that each try may take.", least=1, default=100_000, section="When to stop"
    )

    def check(self) -> None:
        if not 0 < self.rtol < 1:
            raise UsageError("--rtol must be above 0 and below 1")
        if not self.max_time:
            raise UsageError("--max-time must be above 0")
        recipe = Recipe(self.method or "gmres", self.preconditioner or "none")
        if recipe.method == "lu" and recipe.preconditioner != "none":
            raise UsageError("lu takes no preconditioner", hint="leave out --preconditioner")
        if METHODS[recipe.method].needs_symmetry and not PRECONDITIONERS[recipe.preconditioner].is_symmetric:
            message = f"{recipe.method} needs a symmetric preconditioner, which {recipe.preconditioner} is not"
            raise UsageError(message, hint="take ic0, or --method gmres")
        if self.device == "cuda" and not recipe.runs_on_gpu:
            able = ", ".join(name for name, each in PRECONDITIONERS.items() if each.runs_on_gpu)
            raise UsageError("factorisations do not run on the GPU", hint=f"there, the preconditioners are {able}")
