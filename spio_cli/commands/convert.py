"""spio convert"""

from typing import Any

import click

from spio_cli import api
from spio_cli.codecs.options import ReadOptions, WriteOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import show_conversion
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Resources
from spio_cli.core.errors import UsageError
from spio_cli.dataset.options import SystemOptions
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.transforms.registry import Changes


@click.command(
    "convert",
    cls=Command,
    short_help="Write a matrix in another file format or layout.",
    common=("--format", "--to", "--dtype", "--symmetry", "--rows", "--object", "--verify", "--out-dir"),
    examples=(
        ("Matrix Market to rocALUTION's CSR", "spio convert a.mtx a.csr"),
        ("Single-precision HELL for np.load", "spio convert a.mtx a.npz --format hell --dtype float32"),
        ("AnnData, for scanpy", "spio convert a.mtx a.h5ad"),
        (
            "A folder, resuming a stopped run",
            "spio convert matrices --out-dir csr --to rocalution --skip-existing",
        ),
        ("A file for each of four MPI ranks", "spio convert a.mtx A --to hypre --parts 4"),
        ("The lower triangle, through a pipe", "spio convert a.mtx - --to mtx --triangle lower"),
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
    help="Another way to name OUT. It lets spio replace a file that may be a second input, or holds other data.",
)
@flags.flags_of(ReadOptions, SystemOptions)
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
@flags.json_flag("input")
@flags.verbosity_flags
def command(
    paths: tuple[str, ...], output: str | None, out_dir: str | None, skip_existing: bool, jobs: int | None,
    exclude: tuple[str, ...], scheduler: str | None, as_json: bool, verbosity: int, **options: Any,
) -> int:  # fmt: skip
    """Convert IN to OUT, or many files with --out-dir. spio knows IN by its content, and OUT by its extension: .mtx,
    .npz, .csr, .rsio, .petsc, .mat, .h5ad, .parquet, .csv and the others that `spio codecs` lists.

    Two things can change. The codec is the file format, such as Matrix Market or npz. The layout is how the arrays hold
    the matrix, such as CSR or HYB.

    IN and OUT may be compressed (.gz, .bz2, .xz, .zst), or be - for a pipe. Rows and columns come out sorted. A step
    that would lose something is refused unless an option asks for it, and OUT appears whole or not at all.
    """
    if out_dir is not None:
        from spio_cli.commands.batches.convert_many import convert_many

        return convert_many(
            paths,
            options,
            output=output,
            out_dir=out_dir,
            exclude=exclude,
            skip_existing=skip_existing,
            jobs=jobs,
            scheduler=scheduler,
            as_json=as_json,
            verbosity=verbosity,
        )

    if skip_existing or exclude or scheduler:
        raise UsageError("--skip-existing, --exclude and --scheduler go with --out-dir")
    if len(paths) != (2 if output is None else 1):
        hint = "to convert many files: --out-dir DIR --to CODEC"
        raise UsageError("convert takes one input and one output", hint=hint)
    target = paths[1] if output is None else output
    task = Task(api.convert, (paths[0], target), options | {"replace_own_codec": output is not None})
    return show_conversion(task, target, as_json=as_json, verbosity=verbosity)
