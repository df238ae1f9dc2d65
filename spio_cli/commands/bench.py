"""spio bench"""

from typing import Any

import click

from spio_cli.bench.options import OPERATIONS
from spio_cli.commands import shared
from spio_cli.commands.helping import Choice, Command, option
from spio_cli.core.errors import EXIT_CHECK_FAILED, UsageError
from spio_cli.render import plain

_ROWS, _OPERATION, _GATE = "What to time", "The operation", "Comparing"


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
@click.argument("paths", nargs=-1, type=shared.PATH, metavar="FILE...")
@option(
    _ROWS,
    "--backend",
    "backends",
    multiple=True,
    metavar="NAME",
    help="May be repeated. Default: cpu, and the GPU if one is usable.",
)
@option(_ROWS, "--list-backends", is_flag=True, help="Say which backends there are, and why any cannot run.")
@shared.layout_option(_ROWS, "A layout. May be repeated. Default: all that the backend has.", multiple=True)
@option(
    _ROWS, "--algorithm", "algorithms", multiple=True, metavar="NAME", help="A backend's algorithm. May be repeated."
)
@option(_ROWS, "--tune", is_flag=True, help="Also search HYB's width, the hack size, the row order and the block.")
@option(_ROWS, "--max-time", type=float, metavar="SECONDS", help="The longest to time one row. Default: 1.")
@option(
    _OPERATION,
    "--op",
    type=Choice("operation", OPERATIONS),
    metavar="OP",
    help=f"{', '.join(OPERATIONS)}. Default: spmv.",
)
@option(_OPERATION, "--transpose", is_flag=True, help="Apply the transpose of the matrix as laid out.")
@option(_OPERATION, "--conjugate", is_flag=True, help="Conjugate the values first.")
@option(_OPERATION, "--alpha", metavar="A", help="As in y = alpha·Ax + beta·y; may be complex, like 1+2j. Default: 1.")
@option(_OPERATION, "--beta", metavar="B", help="Default: 0; for spgeam, 1.")
@option(_OPERATION, "--columns", type=int, metavar="K", help="The width of a dense operand. Default: 16.")
@option(
    _OPERATION,
    "--with",
    "second",
    type=shared.PATH,
    metavar="FILE",
    help="The second matrix of spgemm and spgeam. Default: the transpose.",
)
@shared.choice(_OPERATION, "triangle", "The triangle that a solve or IC(0) reads. Default: lower.")
@option(_OPERATION, "--assume-unit-diagonal", is_flag=True, help="Solve as if the diagonal were all ones.")
@shared.choice(
    "Types", "dtype", "float32, float64, complex64 or complex128. Default: the file's, or float64.", metavar="TYPE"
)
@shared.index_options
@shared.layout_parameters
@shared.reading_options
@option(_GATE, "--baseline", type=shared.PATH, metavar="FILE", help="An earlier run's --json output to compare with.")
@option(_GATE, "--max-slowdown", metavar="PERCENT", help="Fail if a row is this much slower than that. Default: 10%.")
@shared.threads_option
@option("Resources", "--memory-limit", metavar="SIZE", help="Skip layouts beyond this. Default: what is available.")
@shared.json_option
@option("Reporting", "--csv", "as_csv", is_flag=True, help="Print a table with a line for each row.")
@option("Reporting", "--plot", type=shared.PATH, metavar="FILE", help="Draw the chart as PNG, SVG or PDF.")
@shared.verbosity_options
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
    options["layouts"] = options.pop("layout")
    bench, reports = Bench(options), []
    outcomes = Outcomes([Task(bench.run_file, (path,), {}) for path in paths], as_json, verbosity, jobs=1)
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
    return max(outcomes.exit_code, EXIT_CHECK_FAILED * has_failed)
