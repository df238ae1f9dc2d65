"""What `spio verify` runs: which files, against which pins, and where the verdicts go."""

import os
import sys
from collections import Counter
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli import api
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import description_in
from spio_cli.commands.batches.inputs import matrix_files
from spio_cli.commands.batches.outcomes import Outcomes, report_stream
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.batches.walking import is_excluded_by
from spio_cli.core.context import Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED, InputError, SpioError
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.render import plain, verify_view

if TYPE_CHECKING:
    from spio_cli.checks.verify.manifest import Pinned
    from spio_cli.checks.verify.pinning import Update
    from spio_cli.checks.verify.report import Verification

_Pairs = list[tuple[str, "Pinned | None"]]


class Selection(NamedTuple):
    files: list[str] | None  # None stands for all that the manifest lists
    is_whole_set: bool  # then nothing that the manifest lists may be missing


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

    def annotate(self, path: str | None, outcome: "Verification | SpioError") -> None:
        if self.github:
            from spio_cli.render import github

            if isinstance(outcome, SpioError):
                github.annotate_error(path, outcome)
            else:
                github.annotate_report(outcome, strict=self.strict)


def selection(
    paths: tuple[str, ...], exclude: tuple[str, ...], verbosity: int, *, are_changed_files: bool
) -> Selection:
    if are_changed_files:
        from spio_cli.commands.batches.owners import matrices_among

        files = [file for file in matrices_among(paths) if not is_excluded_by(exclude, file)]
        return Selection(files, is_whole_set=False)
    if not paths:
        return Selection(None, is_whole_set=True)
    has_tree = any(os.path.isdir(path) and not description_in(path) for path in paths)
    return Selection([found.path for found in matrix_files(paths, exclude, verbosity)], is_whole_set=has_tree)


def checked(manifest: str | None, chosen: Selection, options: dict[str, Any], gate: Gate) -> int:
    """Returns the exit code."""
    if manifest is None:
        return gate.run([Task(api.verify, (file,), options) for file in chosen.files or ()])
    from spio_cli.checks.verify.manifest import read_manifest, unpaired

    if manifest != "-" and not os.path.exists(manifest):
        raise InputError("there is no such manifest", file=manifest, hint="--update makes it from the files named")
    pins = read_manifest(manifest)
    pairs = _pairs(manifest, pins, chosen)
    ignoring = {"ignore": options["ignore"]}
    tasks = [
        Task(api.verify_pinned, (file,), options | _object_of(pin, file) | {"pin": pin})
        if pin
        else Task(unpaired, (file, Rule.NOT_IN_MANIFEST), ignoring)
        for file, pin in pairs
    ]
    tasks += [Task(unpaired, (pin.file, Rule.MISSING_FILE), ignoring) for pin in _left_over(pins, pairs, chosen)]
    return gate.run(tasks)


def updated(manifest: str, chosen: Selection, options: dict[str, Any], gate: Gate) -> int:
    """Returns the exit code. Unless it is 0, the manifest is as it was."""
    from spio_cli.checks.verify.manifest import read_manifest
    from spio_cli.checks.verify.pinning import update_manifest
    from spio_cli.render.records import as_data

    is_new = chosen.files is not None and not os.path.exists(manifest)
    pins = [] if is_new else read_manifest(manifest, may_be_empty=chosen.files is not None)
    pairs = _own_lines(_pairs(manifest, pins, chosen))
    if chosen.files is None and not pairs:
        raise InputError("none of the files that it lists is there", file=manifest, hint="name the files to pin")
    gone = [pin for pin in _left_over(pins, pairs, chosen) if not os.path.exists(pin.file)]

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


def _pairs(manifest: str, pins: list["Pinned"], chosen: Selection) -> _Pairs:
    from spio_cli.checks.verify.manifest import pair

    files = [pin.file for pin in pins if os.path.exists(pin.file)] if chosen.files is None else chosen.files
    return pair([file for file in files if os.path.realpath(file) != os.path.realpath(manifest)], pins)


def _own_lines(pairs: _Pairs) -> _Pairs:
    """A copy gets a line of its own. Only a file that has moved takes over the line of another name."""
    own: _Pairs = []
    taken = set()
    for file, pin in pairs:
        is_its_own = pin is not None and (pin.is_at(file) or not os.path.exists(pin.file)) and pin not in taken
        own.append((file, pin if is_its_own else None))
        taken.add(own[-1][1])
    return own


def _left_over(pins: list["Pinned"], pairs: _Pairs, chosen: Selection) -> list["Pinned"]:
    paired = {pin for _, pin in pairs}
    return [pin for pin in pins if pin not in paired] if chosen.is_whole_set else []


def _object_of(pin: "Pinned | None", file: str) -> dict[str, int]:
    """A converted copy may number its objects otherwise."""
    return {"object": pin.only_object} if pin and pin.only_object is not None and pin.is_at(file) else {}


def _show_updates(manifest: str, updates: list["Update"]) -> None:
    for file, action, reasons in updates:
        print(plain.printable(": ".join(filter(None, [file, f"pin {action}", "; ".join(reasons)]))))
    counts = Counter(update.action for update in updates)
    summary = ", ".join(f"{count:,} {action}" for action, count in sorted(counts.items()))
    print(f"{plain.printable(manifest)}: {summary or 'up to date'}")
