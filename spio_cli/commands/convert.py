"""spio convert"""

import os
import sys
import time
from typing import TYPE_CHECKING, Any

import click

from spio_cli.commands import shared
from spio_cli.commands.helping import Command, option
from spio_cli.commands.outcomes import Outcomes
from spio_cli.core.errors import OutputError, UsageError
from spio_cli.core.units import counted
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.conversion.batch import Task

_CHANGES = "Changes, in the order they apply"


@click.command(
    "convert",
    cls=Command,
    short_help="Write a matrix in another codec or layout.",
    examples=(
        ("Matrix Market to rocALUTION's CSR", "spio convert a.mtx a.csr"),
        ("Single-precision HELL for np.load", "spio convert a.mtx a.npz --format hell --dtype float32"),
        ("The lower triangle, through a pipe", "spio convert a.mtx - --to mtx --triangle lower"),
        (
            "A whole collection, resuming a stopped run",
            "spio convert matrices --out-dir csr --to rocalution --skip-existing",
        ),
    ),
)
@click.argument("paths", nargs=-1, required=True, type=shared.PATH, metavar="IN OUT")
@shared.layout_option("Output", f"The layout: {', '.join(LAYOUTS)}. Default: csr, where the codec has it.")
@option(
    "Output",
    "--to",
    "to_codec",
    type=shared.codec_choice(writes=True),
    metavar="CODEC",
    help="The codec; `spio codecs` lists them. Default: by OUT's extension.",
)
@option(
    "Output",
    "-o",
    "--output",
    type=shared.PATH,
    metavar="OUT",
    help="The output, which may then be a file of the input's own codec.",
)
@option("Output", "--verify", is_flag=True, help="Read the output back and compare it before it takes its name.")
@option("Output", "--output-name", metavar="NAME", help="The object's name, in a codec that stores one.")
@option("Output", "--append", is_flag=True, help="Add to the objects that OUT already has.")
@shared.choice(
    "Output", "dialect", "Whose conventions to write blocks and dense matrices in. Default: rocsparse.", metavar="NAME"
)
@shared.dtype_option("Types", "The value type")
@shared.index_options
@shared.layout_parameters
@shared.choice(_CHANGES, "duplicates", "What to do with repeated positions. Default: sum.")
@option(_CHANGES, "--transpose", is_flag=True, help="Swap rows and columns.")
@option(_CHANGES, "--conjugate", is_flag=True, help="Conjugate complex values.")
@shared.choice(_CHANGES, "triangle", "Keep one triangle and the diagonal.")
@option(_CHANGES, "--drop-zeros", is_flag=True, help="Remove stored zeros.")
@shared.choice(_CHANGES, "diagonal", "Store zeros where the diagonal is missing, or remove it.")
@option(_CHANGES, "--pattern", is_flag=True, help="Keep the positions and drop the values.")
@shared.choice(
    _CHANGES,
    "symmetry",
    "Check for a symmetry, and store one triangle where the codec can: general, symmetric, skew, hermitian or auto.",
    metavar="KIND",
)
@shared.reading_options
@option(
    "Many files",
    "--out-dir",
    type=shared.FOLDER,
    metavar="DIR",
    help="Convert every file and folder named into DIR, keeping the tree. Needs --to.",
)
@option("Many files", "--skip-existing", is_flag=True, help="Leave out the files whose output is there.")
@shared.batch_options
@option(
    "Many files",
    "--scheduler",
    metavar="ADDRESS",
    help="Run the batch on this Dask cluster, which must share the storage.",
)
@shared.resource_options
@shared.json_option
@shared.verbosity_options
def command(
    paths: tuple[str, ...], output: str | None, out_dir: str | None, skip_existing: bool, jobs: int | None,
    exclude: tuple[str, ...], scheduler: str | None, as_json: bool, verbosity: int, **options: Any,
) -> int:  # fmt: skip
    """Convert IN to OUT, or many files with --out-dir.

    The input is known by its content, and OUT's extension picks the codec. Either may be compressed (.gz, .bz2, .xz,
    .zst) or be - for a pipe. Rows and columns come out sorted. A step that would lose something is refused unless an
    option asks for it, and OUT appears whole or not at all.
    """
    started, skipped = time.perf_counter(), list[Any]()
    if out_dir is None:
        if skip_existing or exclude or scheduler:
            raise UsageError("--skip-existing, --exclude and --scheduler go with --out-dir")
        tasks = [_single_task(paths, output, options)]
    elif output or options["append"] or not options["to_codec"] or "-" in paths:
        raise UsageError(
            "--out-dir needs --to, and goes with none of -o, --append and -", hint="for example: --to mtx.gz"
        )
    else:
        tasks, skipped = _batch_tasks(paths, out_dir, exclude, skip_existing, options)

    # When the matrix goes to stdout, the report must not.
    stream = sys.stderr if out_dir is None and tasks[0].paths[1] in ("-", "/dev/stdout") else sys.stdout
    if as_json and skipped:
        from spio_cli.render.records import json_line

        for task in skipped:
            print(json_line({"file": task.paths[0], "output": task.paths[1], "skipped": True}))
    outcomes = Outcomes(tasks, as_json, verbosity, jobs, scheduler, stream)
    for path, report in outcomes:
        if report:
            plain.show_notices(path, report.notices, verbosity)
            if not as_json and verbosity >= (out_dir is not None):
                print(plain.summary(report), file=stream)
    if out_dir is not None and verbosity >= 0:
        failed, seconds = len(outcomes.errors), time.perf_counter() - started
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
    paths: tuple[str, ...], out_dir: str, exclude: tuple[str, ...], skip_existing: bool, options: dict[str, Any]
) -> tuple[list["Task"], list["Task"]]:
    """The tasks to run, and those to skip."""
    from spio_cli import api
    from spio_cli.conversion.batch import Task
    from spio_cli.conversion.paths import find_inputs, name_outputs

    api.check_convert_options(options)
    inputs = find_inputs(paths, exclude, out_dir)
    outputs = name_outputs(inputs, out_dir, options["to_codec"])
    try:
        for folder in {os.path.dirname(output) for output in outputs}:
            os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder: {error.strerror}", file=error.filename) from error
    tasks: tuple[list[Task], list[Task]] = ([], [])
    for found, output in zip(inputs, outputs, strict=True):
        tasks[skip_existing and os.path.exists(output)].append(Task(api.convert, (found.path, output), options))
    return tasks
