"""spio fetch"""

import shlex
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from spio_cli import api
from spio_cli.codecs.options import WriteOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import Outcomes
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Context, Resources
from spio_cli.core.errors import UsageError
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.render import collection_view, plain

if TYPE_CHECKING:
    from spio_cli.collection.suitesparse.index import Listing
    from spio_cli.collection.suitesparse.transfer import Site

_SECTION = "Choosing"
# These would give every matrix the same name or file.
_FOR_ONE_MATRIX = ("append", "output_name", "parts", "save_labels")
_REWORDED = (
    WriteOptions.to_codec.reworded("Convert each matrix to this file format.", shown_default="keep the archive"),
    LayoutOptions.layout.reworded("With --to, the layout of the arrays."),
    LayoutOptions.declared["block"].reworded(shown_default="2x2"),
)


@click.command(
    "fetch",
    cls=Command,
    short_help="Download matrices of the SuiteSparse collection.",
    common=("--where", "--list", "--out-dir", "--to", "--format", "--json"),
    examples=(
        ("Two matrices, as m/HB/bcsstk13.tar.gz and m/HB/nos1.tar.gz", "spio fetch HB/bcsstk13 nos1 --out-dir m"),
        ("How large would this be?", "spio fetch --where 'nnz>1e6' --where 'kind~circuit' --list"),
        ("Convert each as it arrives", "spio fetch --where group=Boeing --out-dir m --to rsio --format hyb"),
    ),
)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@option(
    _SECTION,
    "--where",
    multiple=True,
    metavar="CONDITION",
    help="Select by KEY OP VALUE, with one of = != < <= > >= and, to search text, ~ and !~. The keys are id, group, "
    "name, rows, cols, nnz, real, binary, spatial, positive_definite, pattern_symmetry, numerical_symmetry "
    "and kind. May be repeated.",
)
@option(_SECTION, "--list", "only_lists", is_flag=True, help="Show the selection and its size, and download nothing.")
@option(
    _SECTION,
    "--allow-http",
    is_flag=True,
    help="Follow a redirection to plain HTTP, on which anyone on the way could change the files.",
)
@option(
    "Output",
    "--out-dir",
    type=flags.FOLDER,
    default=".",
    metavar="DIR",
    help="Where the groups' folders go. Default: here.",
)
@flags.flags_of(LayoutOptions, WriteOptions, Resources, without=_FOR_ONE_MATRIX, reworded=_REWORDED)
@flags.json_flag("matrix")
@flags.verbosity_flags
def command(
    names: tuple[str, ...],
    where: tuple[str, ...],
    only_lists: bool,
    allow_http: bool,
    out_dir: str,
    as_json: bool,
    verbosity: int,
    **options: Any,
) -> int:
    """Download each NAME or GROUP/NAME, or all that --where selects, to DIR/GROUP/NAME.tar.gz.

    A download goes on where it stopped, and takes its name only after it has been checked. What is there already is
    skipped. With --to, each matrix is converted as it arrives.

    The environment variable SPIO_COLLECTION_URL names a mirror, and http_proxy, https_proxy and no_proxy are obeyed.
    """
    from spio_cli.collection.suitesparse.fetching import chosen_site, fetch_index
    from spio_cli.collection.suitesparse.index import parse_conditions, select

    if not (names or where or only_lists):
        raise UsageError("name some matrices, or select them with --where", hint="--list shows all that there are")
    conditions = parse_conditions(where)
    _check_conversion(options)
    words = ["spio", "fetch", *names, *(word for condition in where for word in ("--where", condition))]
    words += ["--list"] * only_lists + ["--json"] * as_json + ["--out-dir", out_dir] * (out_dir != ".")
    words += [word for group in (LayoutOptions, WriteOptions, Resources) for word in group.checked(options).words()]
    site = chosen_site(allows_http=allow_http, command=shlex.join(words))
    selection = select(fetch_index(site, Context()), names, conditions)
    if only_lists:
        _show_selection(selection, as_json=as_json, verbosity=verbosity)
        return 0
    if not selection:
        raise UsageError("no matrix of the collection meets all of that", hint="try fewer conditions, with --list")
    return _fetch(selection, site, out_dir, options, as_json=as_json, verbosity=verbosity)


def _check_conversion(options: dict[str, Any]) -> None:

    if options["to_codec"]:
        api.check_options("convert", options)
    elif words := LayoutOptions.checked(options).words() + WriteOptions.checked(options).words():
        raise UsageError(f"{words[0]} needs --to, which names the file format", hint="for example: --to rsio")
    Resources.checked(options)


def _show_selection(selection: list["Listing"], *, as_json: bool, verbosity: int) -> None:
    from spio_cli.render.records import json_line

    lines = (json_line(each._asdict()) for each in selection) if as_json else collection_view.selection_lines(selection)
    for line in lines:
        print(line)
    if verbosity >= 0:
        print(collection_view.selection_size(selection), file=sys.stderr if as_json else sys.stdout)


def _fetch(
    selection: list["Listing"], site: "Site", folder: str, options: dict[str, Any], *, as_json: bool, verbosity: int
) -> int:

    tasks = [
        Task(partial(api.fetch, listing=each, site=site, folder=folder), (each.full_name,), options)
        for each in selection
    ]
    outcomes = Outcomes(tasks, as_json=as_json, verbosity=verbosity, jobs=1)
    for name, arrival in outcomes:
        if arrival is None:
            continue
        plain.show_notices(name, arrival.notices, verbosity)
        if not as_json and verbosity >= 0:
            print(collection_view.arrival_line(arrival), flush=True)
    return outcomes.exit_code
