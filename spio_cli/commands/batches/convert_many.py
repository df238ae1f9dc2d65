"""spio convert --out-dir"""

import os
import sys
import time
from typing import Any

from spio_cli import api
from spio_cli.commands.batches.inputs import matrix_files
from spio_cli.commands.batches.outcomes import Outcomes
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.batches.walking import name_outputs, neighbours
from spio_cli.core.errors import OutputError, UsageError
from spio_cli.core.options.declaring import with_absolute_paths
from spio_cli.core.units import counted
from spio_cli.render import plain


def convert_many(
    paths: tuple[str, ...],
    options: dict[str, Any],
    *,
    output: str | None,
    out_dir: str,
    exclude: tuple[str, ...],
    skip_existing: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    verbosity: int,
) -> int:
    """Returns the exit code."""
    started = time.perf_counter()
    _check(paths, options, output=output, skip_existing=skip_existing)
    if scheduler:  # its workers have working folders of their own
        options = with_absolute_paths(options, *api.option_groups("convert"))
    inputs = matrix_files(paths, exclude, verbosity, skip_folder=out_dir)
    targets = name_outputs(inputs, out_dir, options["to_codec"])
    _make_folders_of(targets)

    tasks = []
    skipped = []
    for found, target, others in zip(inputs, targets, neighbours(inputs, targets), strict=True):
        task = Task(api.convert_in_batch, (found.path, target), options | {"reserved": others, "sync": skip_existing})
        if skip_existing and os.path.exists(target):
            skipped.append(task)
        else:
            tasks.append(task)
    if as_json:
        _print_skipped(skipped)

    outcomes = Outcomes(tasks, as_json=as_json, verbosity=verbosity, jobs=jobs, scheduler=scheduler)
    for path, report in outcomes:
        if report:
            plain.show_notices(path, report.notices, verbosity)
            if not as_json and verbosity > 0:
                print(plain.summary(report))
    if verbosity >= 0:
        failed = len(outcomes.errors)
        seconds = time.perf_counter() - started
        converted = counted(len(tasks) - failed, "file")
        text = f"{converted} converted, {failed:,} failed, {len(skipped):,} skipped, {seconds:.2f} s"
        print(text, file=sys.stderr if as_json else sys.stdout)
    return outcomes.exit_code


def _check(paths: tuple[str, ...], options: dict[str, Any], *, output: str | None, skip_existing: bool) -> None:
    if output or options["append"] or not options["to_codec"] or "-" in paths:
        message = "--out-dir needs --to, and goes with none of -o, --append and -"
        raise UsageError(message, hint="for example: --to mtx.gz")
    if options["save_labels"]:
        raise UsageError("--save-labels names the files of one matrix, so it does not go with --out-dir")
    if options["parts"] and skip_existing:
        raise UsageError("--skip-existing looks for one output a file, so it does not go with --parts")
    if options["save_scaling"] or options["save_permutation"]:
        message = "--save-scaling and --save-permutation name one matrix's files, so neither goes with --out-dir"
        raise UsageError(message)
    api.check_options("convert", options)


def _make_folders_of(targets: list[str]) -> None:
    try:
        for folder in {os.path.dirname(target) for target in targets}:
            os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder: {error.strerror}", file=error.filename) from error


def _print_skipped(tasks: list[Task]) -> None:
    from spio_cli.render.records import json_line

    for task in tasks:
        source, target = task.paths
        print(json_line({"file": source, "output": target, "skipped": True}))
