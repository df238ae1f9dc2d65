"""spio bench"""

from typing import Any

import click

from spio_cli.bench.options import Contest, Operation
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.helping import Choice, Command, option
from spio_cli.core.context import Resources
from spio_cli.core.errors import UsageError
from spio_cli.core.names import COMPUTED_TYPES
from spio_cli.layouts.registry import LayoutOptions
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
        ("Save a run", "spio bench a.mtx --json > run.jsonl"),
        ("Draw a saved run again", "spio bench --replay run.jsonl --method cpu:csr --plot profile.pdf"),
        ("An incomplete factorisation", "spio bench a.mtx --op ilu0"),
        ("Fail a CI job on a slowdown", "spio bench a.mtx --baseline old.json --max-slowdown 10%"),
    ),
)
@click.argument("paths", nargs=-1, type=flags.PATH, metavar="FILE...")
@flags.flags_of(Contest, Operation)
@option("What to time", "--list-backends", is_flag=True, help="Say which backends there are, and why any cannot run.")
@flags.flags_of(Changes, without=NOT_RESHAPING)
@option(
    "Types",
    "--dtype",
    type=Choice(COMPUTED_TYPES, judge=LayoutOptions.dtype.checked),
    metavar="TYPE",
    help="The type to compute in: float32, float64, complex64 or complex128. Default: the file's, or float64.",
)
@flags.flags_of(
    LayoutOptions,
    ReadOptions,
    Resources,
    without=("layout", "dialect", "pad", "dtype", "memory_limit", "temp_dir"),
    reworded=[LayoutOptions.base.reworded(shown_default="0")],
)
@option("Resources", "--memory-limit", metavar="SIZE", help="Skip layouts beyond this. Default: what is available.")
@option(
    "Saved runs", "--replay", type=flags.PATH, metavar="FILE", help="Report an earlier --json output, without timing."
)
@option(
    "Saved runs",
    "--method",
    "methods",
    multiple=True,
    metavar="BACKEND:LAYOUT",
    help="Replay only this, such as cuda:csr:packed or cusparse. May be repeated.",
)
@flags.json_flag("matrix")
@option("Reporting", "--csv", "as_csv", is_flag=True, help="Print a table with a line for each row.")
@option(
    "Reporting",
    "--table",
    "markup",
    type=click.Choice(["markdown", "latex"]),
    help="Print the ranking, or the summary of several matrices, to paste into a document.",
)
@option(
    "Reporting", "--by-matrix", is_flag=True, help="Print a table of times, matrix by method, in place of rankings."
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
    paths: tuple[str, ...], list_backends: bool, replay: str | None, methods: tuple[str, ...], as_json: bool,
    as_csv: bool, markup: str | None, by_matrix: bool, plot: str | None, verbosity: int, relative_to: str | None,
    summary_path: str | None, exclude: tuple[str, ...], **options: Any,
) -> int:  # fmt: skip
    """Time an operation, by default y = Ax, in each layout, and rank the layouts.

    Every result is checked against a double-precision reference before its time counts; a wrong one is exit 1.
    Set-up and transfers are timed apart from the operation. A layout that would not fit is skipped.

    Several files, or a folder, end with a summary of each method's speed-up, wins and worst case.
    """
    from spio_cli.commands import bench_runs
    from spio_cli.commands.bench_outputs import Outputs
    from spio_cli.render.bench import table

    outputs = Outputs(
        as_json=as_json, as_csv=as_csv, markup=markup, summary_path=summary_path, plot=plot, by_matrix=by_matrix,
        verbosity=verbosity,
    )  # fmt: skip
    outputs.check(baseline=options["baseline"], replay=replay)
    if list_backends:
        table.show_backends(as_json)
        return 0
    if replay and paths:
        raise UsageError("--replay takes the place of the matrices", hint="leave them out; --exclude drops saved ones")
    if replay:
        return bench_runs.replayed(replay, methods, exclude, options, outputs, relative_to)
    if methods:
        raise UsageError("--method goes with --replay", hint="--backend, --format and --algorithm say what to time")
    if not paths:
        raise UsageError("bench needs a file", hint="see `spio bench --help`")
    return bench_runs.timed(paths, exclude, options, outputs, relative_to)
