"""What `spio verify` runs: the checks of files against their pins, and where the verdicts go."""

import os
import sys
from collections import Counter
from contextlib import redirect_stdout, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli import api
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands.batches.outcomes import Outcomes, report_stream
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.verify_sets import Pairs, Selection, is_there
from spio_cli.core.context import Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED, InputError, OutputError, SpioError, UsageError
from spio_cli.core.units import counted
from spio_cli.render import plain, verify_view

if TYPE_CHECKING:
    from spio_cli.checks.verify.manifest import Pinned
    from spio_cli.checks.verify.pinning import Update
    from spio_cli.checks.verify.report import Verification


class Gate(NamedTuple):
    """Runs the checks, and gives their verdicts in every form that was asked for."""

    as_json: bool
    github: bool
    junit: str | None
    strict: bool
    verbosity: int
    jobs: int | None

    def run(self, tasks: list[Task]) -> int:
        """Returns the exit code."""
        cases = []
        failed = 0
        with redirect_stdout(report_stream(self.junit)):
            outcomes = Outcomes(tasks, as_json=self.as_json, verbosity=self.verbosity, jobs=self.jobs)
            for path, report in outcomes:
                if report:
                    failed += not report.ok
                    plain.show_notices(path, report.notices, self.verbosity)
                    if not self.as_json:
                        verify_view.show(report, self.verbosity)
                outcome = report or outcomes.errors[-1][1]
                self.annotate(path, outcome)
                cases.append((path, outcome, outcomes.seconds))
            if len(tasks) > 1 and self.verbosity >= 0 and not self.as_json:
                unchecked = len(outcomes.errors)
                counts = f"{len(tasks) - failed - unchecked:,} ok, {failed:,} failed, {unchecked:,} not checked"
                print(f"{counted(len(tasks), 'file')}: {counts}")
        if self.junit:
            from spio_cli.render.junit import Case, save_junit

            save_junit(self.junit, [Case(*case) for case in cases])
        return max(outcomes.exit_code, EXIT_CHECK_FAILED if failed else 0)

    def abort(self, error: SpioError) -> None:
        """For an error that ends the run. CI must find a report all the same, and not that of an earlier run."""
        self.annotate(None, error)
        if self.junit and not isinstance(error, OutputError):
            from spio_cli.render.junit import Case, save_junit

            with suppress(SpioError):  # the first error is the one to tell
                save_junit(self.junit, [Case(error.file or "spio verify", error, seconds=0)])

    def annotate(self, path: str | None, outcome: "Verification | SpioError") -> None:
        if self.github:
            from spio_cli.render import github

            if isinstance(outcome, SpioError):
                github.annotate_error(path, outcome)
            else:
                github.annotate_report(outcome, strict=self.strict)


def checked(manifest: str | None, chosen: Selection, options: dict[str, Any], gate: Gate) -> int:
    """Returns the exit code."""
    if manifest is None:
        if chosen.emptiness:
            raise chosen.emptiness
        return gate.run([Task(api.verify, (file,), options) for file in chosen.files or ()])
    from spio_cli.checks.verify.manifest import missing, read_manifest, rivals

    if manifest != "-" and not os.path.exists(manifest):
        raise InputError("there is no such manifest", file=manifest, hint="--update makes it from the files named")
    pins = read_manifest(manifest)
    pairs = chosen.pairs(manifest, pins)
    fitting = rivals([file for file, pin in pairs if pin is None], pins)
    tasks = [
        Task(api.verify_pinned, (file,), options | _object_of(pin, file) | {"pin": pin})
        if pin
        else Task(_verify_unlisted, (file,), options | {"fitting": fitting[file]})
        for file, pin in pairs
    ]
    tasks += [Task(missing, (pin.file,), {"ignore": options["ignore"]}) for pin in chosen.missing(pins, pairs)]
    if not tasks and (chosen.emptiness or chosen.files is None):
        raise chosen.emptiness or InputError("--exclude leaves none of the files that it lists", file=manifest)
    return gate.run(tasks)


def updated(manifest: str, chosen: Selection, options: dict[str, Any], gate: Gate) -> int:
    """Returns the exit code. Unless it is 0, the manifest is as it was."""
    from spio_cli.checks.verify.manifest import read_manifest
    from spio_cli.checks.verify.pinning import update_manifest
    from spio_cli.render.records import as_data

    if chosen.emptiness:
        raise chosen.emptiness
    is_new = chosen.files is not None and not os.path.exists(manifest)
    pins = [] if is_new else read_manifest(manifest, may_be_empty=chosen.files is not None)
    pairs = _own_lines(chosen.pairs(manifest, pins))
    if chosen.files is None and not pairs:
        raise InputError("none of the files that it lists is there", file=manifest, hint="name the files to pin")
    if options["object"] is not None and (whole := [file for file, pin in pairs if pin and pin.covers_several]):
        message = "its line pins every object, and --object would drop the others"
        raise UsageError(message, file=whole[0], hint="leave out --object, or first delete the line")
    taken_over = {pin for _, pin in pairs}
    gone = [pin for pin in chosen.missing(pins, pairs) if pin not in taken_over and not is_there(pin.file)]

    checks = [Task(api.verify, (file,), options | _object_of(pin, file)) for file, pin in pairs]
    if code := gate.run(checks):
        plain.tell("note", f"{manifest} is left as it was, since only files that pass are pinned")
        return code
    names = [*ReadOptions.declared, *Resources.declared]
    tasks = [Task(api.info, check.paths, {name: check.options[name] for name in names}) for check in checks]
    outcomes = Outcomes(tasks, as_json=False, verbosity=gate.verbosity, jobs=gate.jobs)
    records = [as_data(report) for _, report in outcomes]
    if outcomes.errors:
        return outcomes.exit_code
    replaced = [(pin, record) for (_, pin), record in zip(pairs, records, strict=True)]
    updates = update_manifest(manifest, pins, [*replaced, *((pin, None) for pin in gone)])
    if gate.verbosity >= 0:
        with redirect_stdout(sys.stderr if gate.as_json else report_stream(gate.junit)):
            _show_updates(manifest, updates)
    return 0


def _verify_unlisted(file: str, fitting: list[str], **options: Any) -> "Verification":
    from spio_cli.checks.verify.manifest import unlisted

    return unlisted(api.verify(file, **options), fitting, options["ignore"])


def _own_lines(pairs: Pairs) -> Pairs:
    """A copy gets a line of its own. Only a file that has moved takes over the line of another name."""
    own: Pairs = []
    taken = set()
    for file, pin in pairs:
        is_its_own = pin is not None and (pin.is_at(file) or not os.path.exists(pin.file)) and pin not in taken
        own.append((file, pin if is_its_own else None))
        taken.add(own[-1][1])
    return own


def _object_of(pin: "Pinned | None", file: str) -> dict[str, int]:
    """A converted copy may number its objects otherwise."""
    return {"object": pin.only_object} if pin and pin.only_object is not None and pin.is_at(file) else {}


def _show_updates(manifest: str, updates: list["Update"]) -> None:
    for file, action, reasons in updates:
        print(plain.printable(": ".join(filter(None, [file, f"pin {action}", "; ".join(reasons)]))))
    counts = Counter(update.action for update in updates)
    summary = ", ".join(f"{count:,} {action}" for action, count in sorted(counts.items()))
    print(f"{plain.printable(manifest)}: {summary or 'up to date'}")
