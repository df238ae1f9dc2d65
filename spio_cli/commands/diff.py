"""spio diff"""

from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from spio_cli import api
from spio_cli.checks.compare.options import DiffOptions
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import Outcomes, report_stream
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED, UsageError
from spio_cli.core.units import entries
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.checks.compare.report import Diff


@click.command(
    "diff",
    cls=Command,
    short_help="Show how two matrices differ, and where.",
    common=("--rtol", "--atol", "--ignore-values", "--object", "--limit", "--output", "--plot", "--json"),
    examples=(
        ("Do these two files hold the same matrix?", "spio diff a.mtx a.csr"),
        ("Allow for rounding, and keep the difference", "spio diff a.mtx a.csr --rtol 1e-12 -o delta.mtx"),
        ("What `git diff` compares, once it is set up", "spio diff --textconv a.csr"),
    ),
)
@click.argument("left", type=flags.PATH, metavar="A")
@click.argument("right", type=flags.PATH, metavar="B", required=False)
@flags.flags_of(DiffOptions)
@option("What to show", "--plot", type=flags.PATH, metavar="FILE", help="Save a spy plot of them as PNG, SVG or PDF.")
@option(
    "For git",
    "--textconv",
    is_flag=True,
    help="Print A alone as text, an entry a line, for `git diff`. A damaged A gets its error as the text, and exit 0.",
)
@flags.json_flag()
@flags.verbosity_flags
@flags.flags_of(ReadOptions, Resources)
def command(
    left: str, right: str | None, plot: str | None, textconv: bool, as_json: bool, verbosity: int, **options: Any
) -> int:
    """Compare the matrices of A and B, in any two file formats, and the vectors that go with them. The exit code is 0
    when they are the same, and 1 when they are not.

    For git, set diff.spio.textconv to `spio diff --textconv`, and give files the attribute diff=spio; or set
    difftool.spio.cmd to `spio diff "$LOCAL" "$REMOTE"`. If A or B is /dev/null, as for a file that was added or
    deleted, the other is described.
    """
    from spio_cli.commands import for_git

    if textconv:
        if right is not None or plot or as_json or DiffOptions.checked(options).given:
            raise UsageError("--textconv takes one file, and only the options for reading it")
        for_git.print_as_text(left, options)
        return 0
    if right is None:
        raise click.UsageError("Missing argument 'B'.", click.get_current_context())
    if (left in for_git.NO_FILE) != (right in for_git.NO_FILE) and not (as_json or plot or options["output"]):
        return for_git.show_only_side(left, right, options, verbosity)
    if plot:
        from spio_cli.render.figures import check_figure_path

        check_figure_path(plot)
    stream = report_stream(options["output"])
    outcomes = Outcomes([Task(api.diff, (left, right), options)], as_json=as_json, verbosity=verbosity, stream=stream)
    ((_, report),) = outcomes
    if report is None:
        return outcomes.exit_code
    plain.show_notices(left, report.notices, verbosity)
    if plot:
        _save_plot(plot, report)
    if not as_json and verbosity >= 0:
        from spio_cli.render import diff_view

        with redirect_stdout(stream):
            diff_view.show(report)
    return 0 if report.same else EXIT_CHECK_FAILED


def _save_plot(path: str, report: "Diff") -> None:
    from spio_cli.render.spy_picture import Panel, save_spies

    which = f" in {report.object}" if report.object else ""
    title = f"{report.left} − {report.right}{which}: {entries(report.differing)}"
    save_spies(path, [Panel(title, report._spy)])
