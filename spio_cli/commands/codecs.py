"""spio codecs"""

import click

from spio_cli.codecs.registry import CODECS
from spio_cli.commands import flags
from spio_cli.commands.helping import Command


@click.command(
    "codecs",
    cls=Command,
    short_help="List the file formats, and what each can hold.",
    examples=(("Everything, for a script", "spio codecs --json"),),
)
@flags.json_flag("codec")
def command(as_json: bool) -> None:
    """List the codecs, which are the file formats that spio knows.

    Each comes with its extensions, and with the layouts, value types, index widths and symmetries that it can hold.
    """
    from spio_cli.render import codec_table

    if as_json:
        from spio_cli.render.records import json_line

        for codec in CODECS.values():
            print(json_line(codec_table.record(codec)))
    else:
        codec_table.show(CODECS.values())
