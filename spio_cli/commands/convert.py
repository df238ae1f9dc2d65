"""spio convert"""

import os
import sys
import time
from typing import TYPE_CHECKING, Any

import click

from spio_cli.codecs.options import ReadOptions, WriteOptions
from spio_cli.commands import flags
from spio_cli.commands.helping import Command, option
from spio_cli.commands.outcomes import Outcomes
from spio_cli.core.context import Resources
from spio_cli.core.errors import OutputError, UsageError
from spio_cli.core.units import counted
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.render import plain
from spio_cli.transforms.registry import Changes

if TYPE_CHECKING:
    from spio_cli.conversion.batch import Task


@click.command(
    "convert",
    cls=Command,
    short_help="Write a matrix in another file format or layout.",
    common=("--format", "--to", "--dtype", "--symmetry", "--object", "--verify", "--out-dir"),
    examples=(
        ("Matrix Market to rocALUTION's CSR", "spio convert a.mtx a.csr"),
        ("Single-precision HELL for np.load", "spio convert a.mtx a.npz --format hell --dtype float32"),
        ("A file for each of four MPI ranks", "spio convert a.mtx A --to hypre --parts 4"),
        ("The lower triangle, through a pipe", "spio convert a.mtx - --to mtx --triangle lower"),
        (
            "A whole collection, resuming a stopped run",
            "spio convert matrices --out-dir csr --to rocalution --skip-existing",
        ),
    ),
)
@click.argument("paths", nargs=-1, required=True, type=flags.PATH, metavar="IN OUT")
@flags.flags_of(LayoutOptions, WriteOptions, Changes)
@option(
    "Output",
    "-o",
    "--output",
    type=flags.PATH,
    metavar="OUT",
    help="Another way to name OUT. It lets spio overwrite a file of the input's own format.",
)
@flags.flags_of(ReadOptions)
@option(
    "Many files",
    "--out-dir",
    type=flags.FOLDER,
    metavar="DIR",
    help="Convert every file and folder named into DIR, keeping the tree. Needs --to.",
)
@option("Many files", "--skip-existing", is_flag=True, help="Leave out the files whose output is there.")
@flags.batch_flags
@option(
    "Many files",
    "--scheduler",
    metavar="ADDRESS",
    help="Run the batch on this Dask cluster, which must share the storage.",
)
@flags.flags_of(Resources)
@flags.json_flag
@flags.verbosity_flags
def command(
    paths: tuple[str, ...], output: str | None, out_dir: str | None, skip_existing: bool, jobs: int | None,
    exclude: tuple[str, ...], scheduler: str | None, as_json: bool, verbosity: int, **options: Any,
) -> int:  # fmt: skip
    """Convert IN to OUT, or many files with --out-dir.

    Two things can change. The codec is the file format, such as Matrix Market or npz: spio knows IN's by its content,
    and takes OUT's from its extension. The layout is how the arrays hold the matrix, such as CSR or HYB.

    IN and OUT may be compressed (.gz, .bz2, .xz, .zst), or be - for a pipe. Rows and columns come out sorted. A step
    that would lose something is refused unless an option asks for it, and OUT appears whole or not at all.
    """
    from spio_cli.files.sinks import is_standard_output

    started = time.perf_counter()
    skipped: list[Task] = []
    if out_dir is None:
        if skip_existing or exclude or scheduler:
            raise UsageError("--skip-existing, --exclude and --scheduler go with --out-dir")
        tasks = [_single_task(paths, output, options)]
    elif output or options["append"] or not options["to_codec"] or "-" in paths:
        raise UsageError(
            "--out-dir needs --to, and goes with none of -o, --append and -", hint="for example: --to mtx.gz"
        )
    elif options["save_labels"]:
        raise UsageError("--save-labels names the files of one matrix, so it does not go with --out-dir")
    elif options["parts"] and skip_existing:
        raise UsageError("--skip-existing looks for one output a file, so it does not go with --parts")
    elif Changes.checked(options).side_paths():
        raise UsageError(
            "--save-scaling and --save-permutation name one matrix's files, so neither goes with --out-dir"
        )
    else:
        tasks, skipped = _batch_tasks(paths, out_dir, exclude, skip_existing, verbosity, options)

    # When the matrix goes to stdout, the report must not.
    stream = sys.stderr if out_dir is None and is_standard_output(tasks[0].paths[1]) else sys.stdout
    if as_json and skipped:
        from spio_cli.render.records import json_line

        for task in skipped:
            print(json_line({"file": task.paths[0], "output": task.paths[1], "skipped": True}))
    outcomes = Outcomes(tasks, as_json=as_json, verbosity=verbosity, jobs=jobs, scheduler=scheduler, stream=stream)
    least_for_summary = 0 if out_dir is None else 1
    for path, report in outcomes:
        if report:
            plain.show_notices(path, report.notices, verbosity)
            if not as_json and verbosity >= least_for_summary:
                print(plain.summary(report), file=stream)
    if out_dir is not None and verbosity >= 0:
        failed = len(outcomes.errors)
        seconds = time.perf_counter() - started
        converted = counted(len(tasks) - failed, "file")
        text = f"{converted} converted, {failed:,} failed, {len(skipped):,} skipped, {seconds:.2f} s"
        print(text, file=sys.stderr if as_json else sys.stdout)
    return outcomes.exit_code


def _single_task(paths: tuple[str, ...], output: str | None, options: dict[str, Any]) -> "Task":
    from spio_cli import api
    from spio_cli.conversion.batch import Task

    if len(paths) != (2 if output is None else 1):
        raise UsageError(
            "convert takes one input and one output", hint="to convert many files: --out-dir DIR --to CODEC"
        )
    return Task(
        api.convert,
        (paths[0], paths[1] if output is None else output),
        options | {"replace_own_codec": output is not None},
    )


def _batch_tasks(
    paths: tuple[str, ...],
    out_dir: str,
    exclude: tuple[str, ...],
    skip_existing: bool,
    verbosity: int,
    options: dict[str, Any],
) -> tuple[list["Task"], list["Task"]]:
    """The tasks to run, and those to skip."""
    from spio_cli import api
    from spio_cli.commands.inputs import matrix_files
    from spio_cli.conversion.batch import Task
    from spio_cli.conversion.paths import name_outputs

    api.check_options("convert", options)
    inputs = matrix_files(paths, exclude, verbosity, skip_folder=out_dir)
    outputs = name_outputs(inputs, out_dir, options["to_codec"])
    try:
        for folder in {os.path.dirname(output) for output in outputs}:
            os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder: {error.strerror}", file=error.filename) from error
    to_run = []
    to_skip = []
    for found, output in zip(inputs, outputs, strict=True):
        task = Task(api.convert, (found.path, output), options)
        if skip_existing and os.path.exists(output):
            to_skip.append(task)
        else:
            to_run.append(task)
    return to_run, to_skip
