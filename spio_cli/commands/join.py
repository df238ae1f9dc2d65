"""spio join"""

from typing import Any

import click

from spio_cli import api
from spio_cli.codecs.options import ReadOptions, WriteOptions
from spio_cli.commands import flags
from spio_cli.commands.batches.outcomes import show_conversion
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.helping import Command, option
from spio_cli.core.context import Resources
from spio_cli.core.names import ALIGNMENTS, JOINS
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.transforms.registry import Changes

_LAYOUT = LayoutOptions.layout.reworded("The layout of the arrays.")


@click.command(
    "join",
    cls=Command,
    short_help="Put several matrices together, or add them up.",
    common=("--output", "--along", "--align", "--format", "--to"),
    examples=(
        ("One below the other", "spio join a.mtx a.csr -o tall.npz --along rows"),
        ("The sum of what the ranks of a run wrote", "spio join a.mtx a.csr -o total.mtx --along sum"),
    ),
)
@click.argument("paths", nargs=-1, required=True, type=flags.PATH, metavar="FILE...")
@option("Output", "-o", "--output", required=True, type=flags.PATH, metavar="OUT", help="The file to write.")
@option("Output", "--along", required=True, type=click.Choice(JOINS), help="Below, beside, as blocks, or added up.")
@option("Output", "--align", type=click.Choice(ALIGNMENTS), help="Match the shared axis by id, and keep these ids.")
@flags.flags_of(LayoutOptions, WriteOptions, Changes, ReadOptions, Resources, reworded=[_LAYOUT])
@flags.json_flag()
@flags.verbosity_flags
def command(paths: tuple[str, ...], output: str, as_json: bool, verbosity: int, **options: Any) -> int:
    """Join the matrices of each FILE, in any mix of file formats, and write the result to OUT.

    Along an axis that they share, their lengths and their labels must agree, unless --align matches them.
    Changes apply to the result.
    """

    def join(*inputs: str, **keywords: Any) -> Any:
        return api.join(inputs, output, **keywords)

    return show_conversion(Task(join, paths, options), output, as_json=as_json, verbosity=verbosity)
