"""spio verify"""

from typing import Any

import click

from spio_cli import api
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Context, Resources
from spio_cli.core.errors import SpioError, UsageError
from spio_cli.files.paths import is_standard_output, is_stream

_OTHER_INPUTS = ("against", "solution", "rhs", "row_labels", "col_labels")


@click.command(
    "verify",
    cls=Command,
    short_help="Check a file and its matrix, for CI.",
    common=("--require", "--against", "--for", "--manifest", "--update", "--strict", "--github", "--json"),
    examples=(
        ("Is the file sound, as it is stored?", "spio verify a.csr"),
        ("Will the GPU's incomplete Cholesky run?", "spio verify a.mtx --require symmetric,finite --for ic0"),
        ("Is it still the same matrix?", "spio verify a.csr --against a.mtx --rtol 1e-6"),
        (
            "Pin a set, for later runs to match",
            "spio verify matrices --manifest pins.jsonl --update",
        ),
        ("Check it in CI", "spio verify matrices --manifest pins.jsonl --github --junit report.xml"),
    ),
)
@click.argument("paths", nargs=-1, type=flags.PATH, metavar="FILE...")
@flags.flags_of(VerifyOptions)
@option(
    "Comparing",
    "--manifest",
    type=flags.PATH,
    metavar="PINS",
    help="Check against these pins, which are lines of `spio info --json`. With no FILE, check all that they list.",
)
@option(
    "Comparing",
    "--update",
    is_flag=True,
    help="Pin each FILE anew in the --manifest. All must pass their other checks. Files that are gone lose their pins.",
)
@flags.json_flag("file")
@option("Reporting", "--github", is_flag=True, help="Also print annotations for GitHub Actions.")
@option("Reporting", "--junit", type=flags.PATH, metavar="FILE", help="Also write JUnit XML.")
@flags.verbosity_flags
@flags.flags_of(ReadOptions)
@flags.batch_flags
@option(
    "Many files",
    "--pre-commit",
    is_flag=True,
    help="Take each FILE as a changed file: check the matrix that it is a part of, and pass over a README or the like.",
)
@flags.flags_of(Resources)
def command(
    paths: tuple[str, ...], manifest: str | None, update: bool, github: bool, junit: str | None, as_json: bool,
    verbosity: int, jobs: int | None, exclude: tuple[str, ...], pre_commit: bool, **options: Any,
) -> int:  # fmt: skip
    """Check each FILE as it is stored, by its own format's rules, and report every finding. The options then judge the
    full matrix.

    The exit code is 0 when all is well, 1 on any error in a file, and 3 if one cannot be opened or recognised.
    """
    from spio_cli.codecs.recognising import recognise_path
    from spio_cli.commands.verify_runs import Gate, checked, updated
    from spio_cli.commands.verify_sets import selection

    if not (paths or manifest or pre_commit) or (manifest and options["fingerprint"]):
        raise UsageError("verify takes files, and at most one of --manifest and --fingerprint")
    if update and (not manifest or any(map(is_stream, (manifest, *paths)))):
        raise UsageError("--update goes with --manifest, and with no pipe", hint="for example: --manifest pins.jsonl")
    api.check_options("verify", options)
    if junit and github and is_standard_output(junit):
        raise UsageError("--github needs standard output for itself", hint="give --junit a file, such as report.xml")
    if junit:
        from spio_cli.saving.guards import refuse_clashes

        named = [manifest, *paths, *(options.get(name) for name in _OTHER_INPUTS)]
        refuse_clashes([junit], inputs=[path for path in named if isinstance(path, str)])
    if junit and not is_stream(junit) and recognise_path(junit, Context()):
        raise UsageError(
            "--junit would write over a matrix", file=junit, hint="it takes the report's name, such as report.xml"
        )
    gate = Gate(as_json=as_json, github=github, junit=junit, strict=options["strict"], verbosity=verbosity, jobs=jobs)
    try:
        chosen = selection(paths, exclude, verbosity, are_changed_files=pre_commit)
        if manifest and update:
            return updated(manifest, chosen, options, gate)
        return checked(manifest, chosen, options, gate)
    except SpioError as error:
        gate.abort(error)
        raise
