"""spio verify"""

import os
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from spio_cli import api
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import Outcomes, report_stream
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Context, Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED, UsageError
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.paths import is_stream
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.checks.verify.report import Verification


@click.command(
    "verify",
    cls=Command,
    short_help="Check a file and its matrix, for CI.",
    common=("--require", "--against", "--for", "--strict", "--json"),
    examples=(
        ("Is the file sound, as it is stored?", "spio verify a.csr"),
        ("Will the GPU's incomplete Cholesky run?", "spio verify a.mtx --require symmetric,finite --for ic0"),
        ("Is it still the same matrix?", "spio verify a.csr --against a.mtx --rtol 1e-6"),
        ("Check a whole set, for a CI server", "spio verify matrices --strict --junit report.xml"),
    ),
)
@click.argument("paths", nargs=-1, type=flags.PATH, metavar="FILE...")
@flags.flags_of(VerifyOptions)
@option(
    "Comparing",
    "--manifest",
    type=flags.PATH,
    metavar="FILE",
    help="Check against saved lines of `spio info --json`; with no FILE, all that they list.",
)
@flags.json_flag
@option("Reporting", "--junit", type=flags.PATH, metavar="FILE", help="Also write JUnit XML.")
@flags.verbosity_flags
@flags.flags_of(ReadOptions)
@flags.batch_flags
@flags.flags_of(Resources)
def command(
    paths: tuple[str, ...], manifest: str | None, junit: str | None, as_json: bool, verbosity: int, jobs: int | None,
    exclude: tuple[str, ...], **options: Any,
) -> int:  # fmt: skip
    """Check each FILE as it is stored, by its own format's rules, and report every finding.

    The options then judge the full matrix. The exit code is 0 when all is well, 1 on any error in a file, and 3 if one
    cannot be opened or recognised.
    """
    from spio_cli.codecs.recognising import recognise_path
    from spio_cli.commands.batches.inputs import matrix_files

    if not (paths or manifest) or (manifest and options["fingerprint"]):
        raise UsageError("verify takes files, and at most one of --manifest and --fingerprint")
    api.check_options("verify", options)
    if junit and not is_stream(junit) and recognise_path(junit, Context()):
        raise UsageError(
            "--junit would write over a matrix", file=junit, hint="it takes the report's name, such as report.xml"
        )
    files = [found.path for found in matrix_files(paths, exclude, verbosity)] if paths else []
    if manifest:
        tasks = _manifest_tasks(manifest, files, not paths or any(map(os.path.isdir, paths)), options)
    else:
        tasks = [Task(api.verify, (file,), options) for file in files]

    with redirect_stdout(report_stream(junit)):
        outcomes = Outcomes(tasks, as_json=as_json, verbosity=verbosity, jobs=jobs)
        reports = _shown_reports(outcomes, as_json=as_json, verbosity=verbosity)
        failed = sum(not report.ok for report in reports)
        if len(tasks) > 1 and verbosity >= 0 and not as_json:
            counts = f"{len(reports) - failed:,} ok, {failed:,} failed, {len(outcomes.errors):,} not checked"
            print(f"{counted(len(tasks), 'file')}: {counts}")
    if junit:
        from spio_cli.render.junit import save_junit

        save_junit(junit, reports, outcomes.errors)
    return max(outcomes.exit_code, EXIT_CHECK_FAILED if failed else 0)


def _shown_reports(outcomes: Outcomes, *, as_json: bool, verbosity: int) -> list["Verification"]:
    from spio_cli.render import verify_view

    reports = []
    for path, report in outcomes:
        if report:
            reports.append(report)
            plain.show_notices(path, report.notices, verbosity)
            if not as_json:
                verify_view.show(report, verbosity)
    return reports


def _manifest_tasks(manifest: str, files: list[str], is_whole_set: bool, options: dict[str, Any]) -> list[Task]:
    """Of a whole set, nothing that the manifest lists may be missing."""
    from spio_cli.checks.verify.manifest import pair, read_manifest, unpaired

    pins = read_manifest(manifest)
    files = files or [pin.file for pin in pins if os.path.exists(pin.file)]
    files = [file for file in files if os.path.realpath(file) != os.path.realpath(manifest)]
    paired = pair(files, pins)
    ignoring = {"ignore": options["ignore"]}
    tasks = []
    for file, pin in zip(files, paired, strict=True):
        if pin is None:
            tasks.append(Task(unpaired, (file, Rule.NOT_IN_MANIFEST), ignoring))
        else:
            is_same_file = os.path.realpath(pin.file) == os.path.realpath(file)
            names_object = is_same_file and pin.object is not None and not pin.covers_several
            own = {"object": pin.object} if names_object else {}
            tasks.append(Task(api.verify_pinned, (file,), options | own | {"pin": pin}))
    found = set(paired)
    missing = [pin for pin in pins if pin not in found] if is_whole_set else []
    return tasks + [Task(unpaired, (pin.file, Rule.MISSING_FILE), ignoring) for pin in missing]
