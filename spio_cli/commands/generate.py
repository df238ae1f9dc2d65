"""spio generate"""

from functools import partial
from typing import Any

import click

from spio_cli import api
from spio_cli.codecs.options import WriteOptions
from spio_cli.collection.generators.registry import GENERATORS, GenerateOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Choice, Command
from spio_cli.core.context import Resources
from spio_cli.core.errors import unknown_name
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.transforms.registry import Changes

_KINDS = "\n\n".join(f"{spec.name}: {spec.summary}." for spec in GENERATORS.values())
_FOR_AN_INPUT = ("duplicates", "rows_like", "cols_like")
_REWORDED = (
    LayoutOptions.layout.reworded("The layout of the arrays."),
    LayoutOptions.declared["block"].reworded(shown_default="2x2"),
    WriteOptions.to_codec.reworded("OUT's file format."),
    WriteOptions.save_labels.reworded(
        "Write the rows' and columns' old indices to PREFIX.rows.tsv and PREFIX.cols.tsv."
    ),
)


def _refuse_kind(word: str) -> None:
    raise unknown_name("kind of matrix", word, GENERATORS)


@click.command(
    "generate",
    cls=Command,
    short_help="Make a test matrix of any size.",
    common=("--size", "--seed", "--format", "--to", "--dtype"),
    help=f"Write a matrix of this KIND to OUT: {', '.join(GENERATORS)}. The same options give the same matrix on "
    f"every machine, and a comment in the file records them.\n\n{_KINDS}",
    examples=(
        ("The 7-point Laplacian on a cube", "spio generate poisson cube.csr --size 20x20x20"),
        ("Blocks of three unknowns", "spio generate poisson b.rsio --size 30x30 --unknowns 3 --format bsr --block 3"),
        ("A power-law graph", "spio generate rmat graph.npz --size 4096 --seed 7"),
    ),
)
@click.argument("kind", type=Choice(tuple(GENERATORS), judge=_refuse_kind), metavar="KIND")
@click.argument("output", type=flags.PATH, metavar="OUT")
@flags.flags_of(
    GenerateOptions, LayoutOptions, WriteOptions, Changes, Resources, without=_FOR_AN_INPUT, reworded=_REWORDED
)
@flags.json_flag()
@flags.verbosity_flags
def command(kind: str, output: str, as_json: bool, verbosity: int, **options: Any) -> int:
    from spio_cli.commands.batches.outcomes import show_conversion

    task = Task(partial(api.generate, kind), (output,), options)
    return show_conversion(task, output, as_json=as_json, verbosity=verbosity)
