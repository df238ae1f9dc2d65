"""spio bench"""

from typing import Any

import click

from spio_cli.bench.options import Operation, Selection
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.helping import Choice, Command, option
from spio_cli.core.context import Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED, UsageError
from spio_cli.core.names import VALUE_TYPES
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.render import plain
from spio_cli.transforms.registry import NOT_RESHAPING, Changes


@click.command(
    "bench",
    cls=Command,
    short_help="Time a matrix in each layout, on the CPU or a GPU.",
    examples=(
        ("Which layout is fastest here?", "spio bench a.mtx"),
        ("Search parameters, beside cuSPARSE", "spio bench a.mtx --tune --backend cuda --backend cusparse"),
        ("An incomplete factorisation", "spio bench a.mtx --op ilu0"),
        ("Fail a CI job on a slowdown", "spio bench a.mtx --baseline old.json --max-slowdown 10%"),
    ),
)
@click.argument("paths", nargs=-1, type=flags.PATH, metavar="FILE...")
@flags.flags_of(Selection, Operation)
@option("What to time", "--list-backends", is_flag=True, help="Say which backends there are, and why any cannot run.")
@flags.flags_of(Changes, without=NOT_RESHAPING)
@option(
    "Types",
    "--dtype",
    type=Choice(VALUE_TYPES, judge=LayoutOptions.dtype.checked),
    metavar="TYPE",
    help="float32, float64, complex64 or complex128. Default: the file's, or float64.",
)
@flags.flags_of(
    LayoutOptions, ReadOptions, Resources, without=("layout", "dialect", "dtype", "memory_limit", "temp_dir")
)
@option("Resources", "--memory-limit", metavar="SIZE", help="Skip layouts beyond this. Default: what is available.")
@flags.json_flag
@option("Reporting", "--csv", "as_csv", is_flag=True, help="Print a table with a line for each row.")
@option("Reporting", "--plot", type=flags.PATH, metavar="FILE", help="Draw the chart as PNG, SVG or PDF.")
@flags.verbosity_flags
def command(
    paths: tuple[str, ...], list_backends: bool, as_json: bool, as_csv: bool, plot: str | None, verbosity: int,
    **options: Any,
) -> int:  # fmt: skip
    """Time an operation, by default y = Ax, in each layout, and rank the layouts.

    Every result is checked against a double-precision reference before its time counts; a wrong one is exit 1.
    Set-up and transfers are timed apart from the operation. A layout that would not fit is skipped.
    """
    from spio_cli.bench.run import Bench
    from spio_cli.commands.outcomes import Outcomes
    from spio_cli.conversion.batch import Task
    from spio_cli.render import bench_export, bench_table, figures

    if as_json and as_csv:
        raise UsageError("--json and --csv do not go together")
    if list_backends:
        bench_table.show_backends(as_json)
        return 0
    if not paths:
        raise UsageError("bench needs a file", hint="see `spio bench --help`")
    if plot:
        figures.check_figure_path(plot)
    bench = Bench(options)
    bench.reshaping.check(inputs=len(paths))
    reports = []
    outcomes = Outcomes(
        [Task(bench.run_file, (path,), {}) for path in paths], as_json=as_json, verbosity=verbosity, jobs=1
    )
    for path, report in outcomes:
        if report:
            reports.append(report)
            if not (as_json or as_csv):
                bench_table.show(report, verbosity, is_first=len(reports) == 1)
            plain.show_notices(path, report.notices, verbosity)
            for failure in report.failures:
                plain.tell("error", f"{path}: {failure}")
    if as_csv:
        bench_export.show_csv(reports)
    if plot and reports:
        bench_export.save_plot(reports, plot)
    for failure in (left_out := bench.left_out(paths)):
        plain.tell("error", failure)
    has_failed = bool(left_out) or any(report.failures for report in reports)
    return max(outcomes.exit_code, EXIT_CHECK_FAILED if has_failed else 0)
