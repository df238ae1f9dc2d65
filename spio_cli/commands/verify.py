"""spio verify"""

import os
from typing import TYPE_CHECKING, Any

import click

from spio_cli.checks.rules import OPERATIONS, REQUIREMENTS, RULES
from spio_cli.commands import shared
from spio_cli.commands.helping import Choice, Command, option
from spio_cli.commands.outcomes import Outcomes
from spio_cli.core.budget import Budget
from spio_cli.core.errors import EXIT_CHECK_FAILED, UsageError
from spio_cli.core.units import counted
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.conversion.batch import Task


def _names(what: str, names: Any) -> Choice:
    """The API splits a list at its commas, and names what it does not know."""
    return Choice(what, tuple(names), resolve=str)


@click.command(
    "verify",
    cls=Command,
    short_help="Check a file and its matrix, for CI.",
    examples=(
        ("Is the file sound, as it is stored?", "spio verify a.csr"),
        ("Will the GPU's incomplete Cholesky run?", "spio verify a.mtx --require symmetric,finite --for ic0"),
        ("Is it still the same matrix?", "spio verify a.csr --against a.mtx --rtol 1e-6"),
        ("Check a whole set, for a CI server", "spio verify matrices --strict --junit report.xml"),
    ),
)
@click.argument("paths", nargs=-1, type=shared.PATH, metavar="FILE...")
@option(
    "Checks",
    "--require",
    multiple=True,
    type=_names("requirement", REQUIREMENTS),
    metavar="WHAT",
    help=f"Repeated or with commas: {', '.join(REQUIREMENTS)}.",
)
@option("Checks", "--strict", is_flag=True, help="Fail on warnings too.")
@option(
    "Checks",
    "--ignore",
    multiple=True,
    type=_names("rule", RULES),
    metavar="RULE",
    help="Do not report this rule. May be repeated.",
)
@option("Comparing", "--against", type=shared.PATH, metavar="OTHER", help="It must hold the same matrix as OTHER.")
@option("Comparing", "--against-object", metavar="NAME|INDEX", help="The object to take from OTHER.")
@option(
    "Comparing", "--rtol", type=float, metavar="R", help="Allow a difference of R times OTHER's value, plus --atol."
)
@option("Comparing", "--atol", type=float, metavar="A", help="Allow a difference of A, plus --rtol.")
@option("Comparing", "--ignore-values", is_flag=True, help="Compare the stored positions alone.")
@option("Comparing", "--fingerprint", metavar="HASH", help="It must have this fingerprint, from `spio info`.")
@option(
    "Comparing",
    "--manifest",
    type=shared.PATH,
    metavar="FILE",
    help="Check against saved lines of `spio info --json`; with no FILE, all that they list.",
)
@option(
    "Solvers",
    "--for",
    "operations",
    multiple=True,
    type=Choice("operation", OPERATIONS, resolve=str),
    help="Run this solve or factorisation, and report its zero pivots.",
)
@shared.choice("Solvers", "triangle", "The triangle to solve with. Default: lower.")
@option("Solvers", "--assume-unit-diagonal", is_flag=True, help="Solve as if the diagonal held ones.")
@option("Solvers", "--pivot-tol", type=float, metavar="T", help="Fail on a pivot of magnitude T or less.")
@shared.dtype_option("Solvers", "The type to compute in")
@shared.json_option
@option("Reporting", "--junit", type=shared.PATH, metavar="FILE", help="Also write JUnit XML.")
@shared.verbosity_options
@shared.reading_options
@shared.batch_options
@shared.resource_options
def command(
    paths: tuple[str, ...], manifest: str | None, junit: str | None, as_json: bool, verbosity: int, jobs: int | None,
    exclude: tuple[str, ...], **options: Any,
) -> int:  # fmt: skip
    """Check each FILE as it is stored, by its own format's rules, and report every finding.

    The options then judge the full matrix. The exit code is 0 when all is well, 1 on any error in a file, and 3 if one
    cannot be opened or recognised.
    """
    from spio_cli import api
    from spio_cli.codecs.opening import recognise_path
    from spio_cli.conversion.batch import Task
    from spio_cli.conversion.paths import find_inputs
    from spio_cli.files.sinks import is_stream
    from spio_cli.render import verify_view

    if not (paths or manifest) or (manifest and options["fingerprint"]):
        raise UsageError("verify takes files, and at most one of --manifest and --fingerprint")
    api.check_verify_options(options)
    if junit and not is_stream(junit) and recognise_path(junit, Budget()):
        raise UsageError(
            "--junit would write over a matrix", file=junit, hint="it takes the report's name, such as report.xml"
        )
    files = [found.path for found in find_inputs(paths, exclude)] if paths else []
    if manifest:
        tasks = _manifest_tasks(manifest, files, not paths or any(map(os.path.isdir, paths)), options)
    else:
        tasks = [Task(api.verify, (file,), options) for file in files]

    outcomes, reports = Outcomes(tasks, as_json, verbosity, jobs), []
    for path, report in outcomes:
        if report:
            reports.append(report)
            plain.show_notices(path, report.notices, verbosity)
            if not as_json:
                verify_view.show(report, verbosity)
    failed = sum(not report.ok for report in reports)
    if len(tasks) > 1 and verbosity >= 0 and not as_json:
        counts = f"{len(reports) - failed:,} ok, {failed:,} failed, {len(outcomes.errors):,} not checked"
        print(f"{counted(len(tasks), 'file')}: {counts}")
    if junit:
        from spio_cli.render.junit import save_junit

        save_junit(junit, reports, outcomes.errors)
    return max(outcomes.exit_code, EXIT_CHECK_FAILED if failed else 0)


def _manifest_tasks(manifest: str, files: list[str], is_whole_set: bool, options: dict[str, Any]) -> list["Task"]:
    """Of a whole set, nothing that the manifest lists may be missing."""
    from spio_cli import api
    from spio_cli.checks.manifest import pair, read_manifest, unpaired
    from spio_cli.conversion.batch import Task

    pins, tasks = read_manifest(manifest), []
    files = files or [pin.file for pin in pins if os.path.exists(pin.file)]
    files = [file for file in files if os.path.realpath(file) != os.path.realpath(manifest)]
    paired, ignoring = pair(files, pins), {"ignore": options["ignore"]}
    for file, pin in zip(files, paired, strict=True):
        if pin is None:
            tasks.append(Task(unpaired, (file, "not_in_manifest"), ignoring))
        else:
            own = (
                {"object": pin.object}
                if os.path.realpath(pin.file) == os.path.realpath(file) and pin.object is not None
                else {}
            )
            tasks.append(Task(api.verify, (file,), options | own | {"fingerprint": pin.fingerprint}))
    found = set(paired)
    missing = [pin for pin in pins if pin not in found] if is_whole_set else []
    return tasks + [Task(unpaired, (pin.file, "missing_file"), ignoring) for pin in missing]
