"""The report of `solve` as one screen."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from spio_cli.core.names import IN_MEMORY
from spio_cli.core.units import counted, entries
from spio_cli.render.console import console, show_facts, table
from spio_cli.render.plain import printable
from spio_cli.solving.report import Solution


def show(solution: Solution) -> None:
    screen = console()
    winner = None if solution.best is None else solution.tries[solution.best]
    verdict = (f"solved by {winner.recipe.label}", "bold green") if winner else ("not solved", "bold red")
    screen.print(Text.assemble(printable(f"{solution.file or IN_MEMORY}: "), verdict), soft_wrap=True)
    show_facts(screen, list(_facts(solution)))
    if solution.tries:
        _show_tries(screen, solution)
    # These are for pasting, so nothing wraps or indents them.
    for title, lines in (("PETSc", [solution.petsc_options]), ("SciPy", solution.scipy_lines)) if winner else ():
        screen.print(Text.assemble("\n", (title, "cyan")))
        screen.print(Text("\n".join(map(str, lines))), soft_wrap=True)


def _facts(solution: Solution) -> Iterator[tuple[str, str]]:
    parts = [counted(solution.rows, "unknown"), entries(solution.nnz), solution.kind]
    if solution.right_hand_sides > 1:
        parts.append(f"{solution.right_hand_sides:,} right-hand sides")
    yield "system", " · ".join(filter(None, parts))
    if not solution.right_hand_sides:
        error = "" if solution.error is None else f"; the relative error in x is {solution.error:.1e}"
        yield "b", f"none was given, so it is A times a seeded vector{error}"
    for line, sentence in enumerate(solution.diagnosis):
        yield "" if line else "diagnosis", sentence
    if solution.output:
        yield "written", f"x to {solution.output}"


def _show_tries(screen: Console, solution: Solution) -> None:
    is_ranked = sum(each.rank is not None for each in solution.tries) > 1
    listing = table(*[">rank"] * is_ranked, "recipe", ">iterations", ">set-up", ">solve", ">residual", "result")
    for each in sorted(solution.tries, key=lambda each: (not each.rank, each.seconds) if is_ranked else ()):
        listing.add_row(
            *[str(each.rank or "")] * is_ranked,
            each.recipe.label,
            f"{each.iterations:,}",
            f"{each.setup_seconds:.2f} s",
            f"{each.solve_seconds:.2f} s",
            "" if each.residual is None else f"{each.residual:.1e}",
            printable(": ".join(filter(None, [each.status, each.reason]))),
        )
    screen.print()
    screen.print(listing)
