"""spio solve"""

from contextlib import redirect_stdout
from typing import Any

import click

from spio_cli import api
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import Outcomes, report_stream
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED
from spio_cli.dataset.options import SystemOptions
from spio_cli.render import plain
from spio_cli.solving.options import SolveOptions


@click.command(
    "solve",
    cls=Command,
    short_help="Find a solver that works on a system, or why none does.",
    common=("--output", "--compare", "--method", "--preconditioner", "--device", "--rtol", "--plot", "--json"),
    examples=(
        ("Stop at the first recipe that works, and keep x", "spio solve system.petsc -o x.npy"),
        ("Rank all recipes, and draw their residuals", "spio solve system.petsc --compare --plot history.png"),
        ("Run one on the GPU", "spio solve system.petsc --method cg --preconditioner amg --device cuda"),
    ),
)
@click.argument("matrix", type=flags.PATH, metavar="A")
@click.argument("b", type=flags.PATH, metavar="[B]", required=False)
@flags.flags_of(SolveOptions)
@option("Reporting", "--plot", type=flags.PATH, metavar="FILE", help="Save the residuals' history as PNG, SVG or PDF.")
@flags.json_flag()
@flags.verbosity_flags
@flags.flags_of(ReadOptions, SystemOptions, Resources)
def command(matrix: str, b: str | None, plot: str | None, as_json: bool, verbosity: int, **options: Any) -> int:
    """Solve A x = b with the recipes that suit the system's class, and print the winner for PETSc and SciPy. b is in
    A's file, or is B. Without one, spio makes it from a known x.

    The exit code is 0 when the system is solved, and 1 when nothing worked.
    """
    if plot:
        from spio_cli.render.figures import check_figure_path

        check_figure_path(plot)
    stream = report_stream(options["output"])
    task = Task(api.solve, (matrix,) if b is None else (matrix, b), options)
    outcomes = Outcomes([task], as_json=as_json, verbosity=verbosity, stream=stream)
    ((_, report),) = outcomes
    if report is None:
        return outcomes.exit_code
    plain.show_notices(matrix, report.notices, verbosity)
    if not as_json and verbosity >= 0:
        from spio_cli.render import solve_view

        with redirect_stdout(stream):
            solve_view.show(report)
    if plot:
        from spio_cli.render.history_picture import save_histories

        save_histories(plot, report)
    return 0 if report.solved else EXIT_CHECK_FAILED
