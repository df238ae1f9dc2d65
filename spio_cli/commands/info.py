"""spio info"""

import sys
from typing import Any

import click

from spio_cli.analysis.options import InfoOptions
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.helping import Command, option
from spio_cli.commands.outcomes import Outcomes
from spio_cli.core.context import Resources
from spio_cli.core.errors import UsageError
from spio_cli.render import plain
from spio_cli.transforms.registry import Changes


@click.command(
    "info",
    cls=Command,
    short_help="Describe a matrix, and say how to store it.",
    examples=(
        ("One screen about one matrix", "spio info a.mtx"),
        ("Its top left corner", "spio info a.mtx --entries 0:6,0:6"),
        ("A row for each file of a collection", "spio info matrices --csv"),
    ),
)
@click.argument("paths", nargs=-1, required=True, type=flags.PATH, metavar="FILE...")
@flags.flags_of(InfoOptions)
@option("What to show", "--plot", type=flags.PATH, metavar="FILE", help="Save the spy plot as PNG, SVG or PDF.")
@flags.json_flag
@option("Reporting", "--csv", "as_csv", is_flag=True, help="Print the same as CSV, a row for each input.")
@flags.verbosity_flags
@flags.flags_of(Changes, ReadOptions)
@flags.batch_flags
@flags.flags_of(Resources)
def command(
    paths: tuple[str, ...], plot: str | None, as_json: bool, as_csv: bool, verbosity: int, jobs: int | None,
    exclude: tuple[str, ...], **options: Any,
) -> int:  # fmt: skip
    """Describe each FILE: how it is stored, its structure and values, what each layout would cost, and its fingerprint.

    Several files, or a folder, give a table with a row each.
    """
    from spio_cli import api
    from spio_cli.commands.inputs import matrix_files
    from spio_cli.conversion.batch import Task

    inputs = [found.path for found in matrix_files(paths, exclude, verbosity)]
    Changes.checked(options).check(inputs=len(inputs))
    if as_json and as_csv:
        raise UsageError("--json and --csv do not go together")
    if plot:
        from spio_cli.render.figures import check_figure_path

        if len(inputs) > 1 or options["header"] or options["entries"]:
            raise UsageError("--plot takes one file, and goes with neither --header nor --entries")
        check_figure_path(plot)

    is_table = not (as_json or as_csv or options["entries"]) and [*paths] != inputs[:1]
    outcomes = Outcomes(
        [Task(api.info, (path,), options) for path in inputs], as_json=as_json, verbosity=verbosity, jobs=jobs
    )
    rows = []
    for path, report in outcomes:
        if report:
            plain.show_notices(path, report.notices, verbosity)
            if plot:
                _save_plot(plot, report)
        if as_csv or (is_table and report):
            rows.append(_row(report, path, outcomes))
        elif report and not as_json:
            _show(report, verbosity, names_file=len(inputs) > 1)
    if as_csv:
        from spio_cli.render.tables import write_csv

        write_csv(rows, sys.stdout)
    elif rows:
        from spio_cli.render.info_view import show_table

        show_table(rows)
    return outcomes.exit_code


def _row(report: Any, path: str, outcomes: Outcomes) -> Any:
    """Rows are kept until the end, so they give up their spy grids."""
    from dataclasses import replace

    from spio_cli.render.records import error_record

    return replace(report, _spy=None) if report else error_record(path, outcomes.errors[-1][1])


def _show(report: Any, verbosity: int, names_file: bool) -> None:
    if report.slice:
        from spio_cli.render import slice_view

        if names_file:
            print(plain.printable(report.file))
        slice_view.show(report.slice)
    else:
        from spio_cli.render import info_view

        info_view.show(report, verbosity > 0)


def _save_plot(path: str, report: Any) -> None:
    from spio_cli.render.spy_plot import save_spy

    save_spy(path, report._spy, f"{report.file}: {report.rows:,} × {report.cols:,}, {report.nnz:,} entries")
