"""The options that several commands have. Each one's name is the API's keyword."""

from typing import Any

import click

from spio_cli.codecs import registry
from spio_cli.commands.helping import Choice, Decorator, option, together
from spio_cli.core.options import CHOICES, flag
from spio_cli.layouts.registry import LAYOUTS

PATH = click.Path(readable=False)
FOLDER = click.Path(readable=False, file_okay=False)


def choice(group: str, name: str, help: str, **keywords: Any) -> Decorator:
    return option(group, flag(name), name, type=Choice(f"value of {flag(name)}", CHOICES[name]), help=help, **keywords)


def codec_choice(writes: bool) -> Choice:
    names = [codec.name for codec in registry.CODECS.values() if (codec.layouts if writes else codec.reads)]
    return Choice("codec", names, registry.named)


def layout_option(group: str, help: str, **keywords: Any) -> Decorator:
    kind = Choice("layout", tuple(LAYOUTS))
    return option(group, "--format", "--layout", "layout", type=kind, metavar="LAYOUT", help=help, **keywords)


def dtype_option(group: str, help: str) -> Decorator:
    return choice(group, "dtype", f"{help}: {', '.join(CHOICES['dtype'])}.", metavar="TYPE")


index_options = together(
    choice("Types", "index_type", "Index width. Default: i32 unless the shape needs i64."),
    choice("Types", "pointer_type", "Pointer width. Default: as the indices, or i64 if the entries need it."),
    choice("Types", "base", "What stored indices count from. Default: 0, or the codec's own."),
)

layout_parameters = together(
    choice(
        "Layouts",
        "partition",
        "HYB's ELL width: the mean row length (auto, the default), as given, or the longest row.",
    ),
    option("Layouts", "--ell-width", type=int, metavar="N", help="HYB's ELL width; implies --partition user."),
    option(
        "Layouts", "--hack-size", type=int, metavar="N", help="HELL's rows in a hack, a multiple of 32. Default: 32."
    ),
    option("Layouts", "--reorder-rows", is_flag=True, help="HELL: store the longest rows first, and the row order."),
    option("Layouts", "--slice-size", type=int, metavar="N", help="Sliced ELL's rows in a slice. Default: 32."),
    option(
        "Layouts",
        "--pitch-align",
        type=int,
        metavar="N",
        help="ELL as spGPU has it (N = 32), with pitch and row lengths.",
    ),
    option(
        "Layouts", "--block", metavar="RxC", help="The block of BSR, BSC and Blocked ELL. Default: the input's, or 2x2."
    ),
    choice("Layouts", "order", "The order inside a block or a dense matrix. Default: row."),
)

reading_options = together(
    option(
        "Reading",
        "--from",
        "from_codec",
        type=codec_choice(writes=False),
        metavar="CODEC",
        help="The input's codec. Default: known by content.",
    ),
    option(
        "Reading",
        "--object",
        metavar="NAME|INDEX",
        help="The record, variable, member or group to read; indices count from 0.",
    ),
    choice("Reading", "input_base", "What a text file's indices count from."),
    choice("Reading", "input_dtype", "The value type, where the file does not record it.", metavar="TYPE"),
    option("Reading", "--input-shape", metavar="RxC|square|fit", help="The shape of an edge list."),
    option(
        "Reading",
        "--input-dialect",
        metavar="NAME",
        help="Whose conventions the file follows, where its content cannot tell.",
    ),
)

threads_option = option("Resources", "--threads", type=int, metavar="N", help="Threads to use. Default: every core.")

resource_options = together(
    threads_option,
    option(
        "Resources",
        "--memory-limit",
        metavar="SIZE",
        help="Work in bands beyond this, such as 512M. Default: what is available.",
    ),
    option("Resources", "--temp-dir", type=FOLDER, metavar="DIR", help="Where bands are spilled. Default: TMPDIR."),
)

batch_options = together(
    option(
        "Many files",
        "--jobs",
        "-j",
        type=click.IntRange(1),
        metavar="N",
        help="Files to work on at once. Default: one a core.",
    ),
    option(
        "Many files",
        "--exclude",
        multiple=True,
        metavar="GLOB",
        help="Leave out files and folders that match. May be repeated.",
    ),
)

json_option = option(
    "Reporting", "--json", "as_json", is_flag=True, help="Print one JSON object a line for each input."
)


def _note_quiet(context: click.Context, _option: click.Parameter, is_quiet: bool) -> None:
    context.meta["spio.quiet"] = is_quiet


def _verbosity(context: click.Context, _option: click.Parameter, is_verbose: bool) -> int:
    return -1 if context.meta.get("spio.quiet") else int(bool(is_verbose))


verbosity_options = together(
    option(
        "Reporting",
        "-q",
        "--quiet",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_note_quiet,
        help="Print only results asked for, and errors.",
    ),
    option("Reporting", "-v", "--verbose", "verbosity", is_flag=True, callback=_verbosity, help="Say more."),
)
