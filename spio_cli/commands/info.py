"""spio info"""

from typing import Any

import click

from spio_cli import api
from spio_cli.analysis.options import InfoOptions
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import Outcomes
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option, together
from spio_cli.core.context import Resources
from spio_cli.core.errors import UsageError
from spio_cli.dataset.options import SystemOptions
from spio_cli.transforms.registry import Changes

_LISTING = "A table of many files"
_REWORDED = (
    Changes.declared["symmetry"].reworded("Check for a symmetry, and describe the matrix as having it."),
    SystemOptions.rhs.reworded("The right-hand side that --solver judges: an object of FILE, or a file."),
)

_listing_flags = together(
    option(
        _LISTING,
        "--where",
        multiple=True,
        metavar="CONDITION",
        help="Keep the files for which FIELD OP VALUE holds, such as 'nnz>1e6' or dtype=float64. May be repeated.",
    ),
    option(
        _LISTING,
        "--fields",
        multiple=True,
        metavar="NAMES",
        help="The columns, such as name,rows,nnz. `--fields help` lists them all.",
    ),
    option(_LISTING, "--sort", metavar="NAMES", help="Sort by these fields. With a minus, as in -nnz, largest first."),
    option(_LISTING, "--table", type=click.Choice(("markdown", "latex")), help="Print the table for a document."),
    option(_LISTING, "--csv", "as_csv", is_flag=True, help="Print CSV, with every figure unless --fields picks some."),
    option(_LISTING, "--names", "as_names", is_flag=True, help="Print only the paths, a line each."),
)


@click.command(
    "info",
    cls=Command,
    short_help="Describe a matrix, and say how to store it.",
    common=("--header", "--solver", "--entries", "--plot", "--object", "--where", "--fields", "--json"),
    examples=(
        ("One screen about one matrix", "spio info a.mtx"),
        ("Why will it not solve?", "spio info a.mtx --solver"),
        ("Its top left corner", "spio info a.mtx --entries 0:6,0:6"),
        ("The larger matrices of a folder", "spio info matrices --where 'nnz>400' --fields name,rows,nnz --sort nnz"),
    ),
)
@click.argument("paths", nargs=-1, type=flags.PATH, metavar="FILE...")
@flags.flags_of(InfoOptions)
@option(
    "What to show",
    "--plot",
    type=flags.PATH,
    metavar="FILE",
    help="Save the spy plot as PNG, SVG or PDF. Several files share one sheet.",
)
@_listing_flags
@flags.json_flag("file")
@flags.verbosity_flags
@flags.flags_of(Changes, ReadOptions, SystemOptions, reworded=_REWORDED)
@flags.batch_flags
@flags.flags_of(Resources)
def command(
    paths: tuple[str, ...], plot: str | None, where: tuple[str, ...], fields: tuple[str, ...], sort: str | None,
    table: str | None, as_csv: bool, as_names: bool, as_json: bool, verbosity: int, jobs: int | None,
    exclude: tuple[str, ...], **options: Any,
) -> int:  # fmt: skip
    """Describe each FILE: how it is stored, its structure and values, what each layout would cost, and its fingerprint.
    Several files, or a folder, give a table with a row each.
    """
    from spio_cli.analysis.query import Query
    from spio_cli.commands.batches.inputs import matrix_files
    from spio_cli.commands.info_output import Reports, Sheet, form_of

    if "help" in fields:
        from spio_cli.render.info.table import show_fields

        show_fields()
        return 0
    if not paths:
        raise click.UsageError("Missing argument 'FILE...'.", click.get_current_context())
    query = Query.parsed(where=where, sort=sort, fields=fields, has_solver=options["solver"])
    inputs = [found.path for found in matrix_files(paths, exclude, verbosity)]
    Changes.checked(options).check(inputs=len(inputs))
    form = form_of(as_json=as_json, as_csv=as_csv, as_names=as_names, table=table, has_fields=bool(fields))
    if form is None and (fields or ([*paths] != inputs[:1] and not options["entries"])):
        form = "table"
    sheet = None
    if plot:
        if options["header"]:
            raise UsageError("--plot has to read the matrix, so it does not go with --header")
        sheet = Sheet(plot, files=len(inputs), is_filtered=bool(where))
        options["shade"] = options["shade"] or "density"

    listing = Reports(form, query, verbosity=verbosity, files=len(inputs), sheet=sheet)
    tasks = [Task(api.info, (path,), options) for path in inputs]
    outcomes = Outcomes(tasks, as_json=False, verbosity=verbosity, jobs=jobs)
    for _, report in outcomes:
        if report:
            listing.add(report)
        else:
            listing.add_failure(*outcomes.errors[-1])
    listing.finish()
    return outcomes.exit_code
