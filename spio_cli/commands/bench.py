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
    common=("--format", "--backend", "--tune", "--op", "--dtype", "--json"),
    examples=(
        ("Which layout is fastest here?", "spio bench a.mtx"),
        ("Search parameters, beside cuSPARSE", "spio bench a.mtx --tune --backend cuda --backend cusparse"),
        ("Sum up a collection, on one page", "spio bench matrices --format csr --plot profile.svg"),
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
@option(
    "Reporting",
    "--table",
    "markup",
    type=click.Choice(["markdown", "latex"]),
    help="Print the ranking, or the summary of several matrices, to paste into a document.",
)
@option("Reporting", "--plot", type=flags.PATH, metavar="FILE", help="Draw the chart as PNG, SVG or PDF.")
@flags.verbosity_flags
@option(
    "Many files",
    "--relative-to",
    metavar="BACKEND:LAYOUT",
    help="What the summary's speed-ups are against, such as cusparse:csr. Default: the first backend's CSR.",
)
@option("Many files", "--summary", "summary_path", type=flags.PATH, metavar="FILE", help="Save the summary as JSON.")
@flags.exclude_flag
def command(
    paths: tuple[str, ...], list_backends: bool, as_json: bool, as_csv: bool, markup: str | None, plot: str | None,
    verbosity: int, relative_to: str | None, summary_path: str | None, exclude: tuple[str, ...], **options: Any,
) -> int:  # fmt: skip
    """Time an operation, by default y = Ax, in each layout, and rank the layouts.

    Every result is checked against a double-precision reference before its time counts; a wrong one is exit 1.
    Set-up and transfers are timed apart from the operation. A layout that would not fit is skipped.

    Several files, or a folder, end with a summary of each method's speed-up, wins and worst case.
    """
    from spio_cli.bench.methods import named_reference
    from spio_cli.bench.run import Bench
    from spio_cli.bench.summary import summarise
    from spio_cli.commands.batches.inputs import matrix_files
    from spio_cli.commands.batches.outcomes import Outcomes
    from spio_cli.commands.batches.tasks import Task
    from spio_cli.commands.bench_outputs import Outputs
    from spio_cli.render.bench import table

    outputs = Outputs(
        as_json=as_json, as_csv=as_csv, markup=markup, summary_path=summary_path, plot=plot, verbosity=verbosity
    )
    outputs.check(baseline=options["baseline"])
    if list_backends:
        table.show_backends(as_json)
        return 0
    if not paths:
        raise UsageError("bench needs a file", hint="see `spio bench --help`")
    bench = Bench(options)
    reference = None if relative_to is None else named_reference(relative_to, bench.references())
    inputs = [found.path for found in matrix_files(paths, exclude, verbosity)]
    bench.reshaping.check(inputs=len(inputs))
    is_alone = len(inputs) == 1
    has_summary = outputs.is_for_terminal or markup or summary_path or (plot and not is_alone)
    if reference and not has_summary and verbosity >= 0:
        plain.tell("note", "--relative-to does not apply to --json or --csv, and is ignored; add --summary FILE")

    reports = []
    tasks = [Task(bench.run_file, (path,), {}) for path in inputs]
    outcomes = Outcomes(tasks, as_json=as_json, verbosity=verbosity, jobs=1)
    for _, report in outcomes:
        if report:
            reports.append(report)
            outputs.show_report(report, is_first=len(reports) == 1, is_alone=is_alone)
    if reports:
        failed = [path for path, _ in outcomes.errors]
        backends = [loaded.name for loaded in bench.backends]
        summary = summarise(reports, failed=failed, reference=reference, backends=backends)
        outputs.finish(reports, summary, is_alone=is_alone, shows_summary=bool(reference) or not is_alone)
    for failure in (left_out := bench.left_out(inputs)):
        plain.tell("error", failure)
    has_failed = bool(left_out) or any(report.failures for report in reports)
    return max(outcomes.exit_code, EXIT_CHECK_FAILED if has_failed else 0)
