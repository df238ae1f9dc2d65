"""The options of reading and of writing: those of every codec, and those that any codec declares. No NumPy here."""

from spio_cli.codecs.registry import CODECS, named
from spio_cli.core.names import SYMMETRIES
from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import File, NameOrIndex, OneOf, Switch, Text, Whole

_MOST_PARTS = 100_000  # their numbers have five digits

READ_PARAMETERS = {option.name: option.under("Reading") for spec in CODECS.values() for option in spec.read_options}
WRITE_PARAMETERS = {option.name: option.under("Output") for spec in CODECS.values() for option in spec.write_options}


class ReadOptions(Options, further=[READ_PARAMETERS[name] for name in sorted(READ_PARAMETERS)]):
    from_codec = OneOf[str | None](
        "The input's file format.",
        [spec.name for spec in CODECS.values() if spec.reads],
        resolve=named,
        flags=("--from",),
        metavar="CODEC",
        shown_default="known by content",
        section="Reading",
    )
    object = NameOrIndex(
        "Which matrix or vector to read, from a file that holds several. Indices count from 0.", section="Reading"
    )
    input_symmetry = OneOf[str | None](
        "Mirror a file that holds one triangle and does not say so: symmetric, hermitian or skew. "
        "With general, take the entries as they stand, whatever the file says.",
        SYMMETRIES,
        metavar="KIND",
        section="Reading",
    )
    input_encoding = Text[str | None](
        "The encoding of text without a byte-order mark, such as cp1252.",
        metavar="NAME",
        shown_default="UTF-8",
        section="Reading",
    )
    row_labels = File(
        "Labels for the input's rows: a line each, with the id first and tabs between, or commas in a .csv file.",
        section="Reading",
    )
    col_labels = File("The same for its columns.", section="Reading")


class WriteOptions(Options, further=WRITE_PARAMETERS.values()):
    to_codec = OneOf[str | None](
        "The output's file format.",
        [spec.name for spec in CODECS.values() if spec.layouts],
        resolve=named,
        flags=("--to",),
        metavar="CODEC",
        shown_default="by OUT's extension",
        section="Output",
    )
    verify = Switch("Read the output back and compare it before it takes its name.", section="Output")
    output_name = Text[str | None](
        "The matrix's name, in a file format that stores one.", metavar="NAME", section="Output"
    )
    append = Switch("Add the matrix to those that OUT already holds.", section="Output")
    parts = Whole[int | None](
        "Cut the rows into N blocks with about as many entries each, and write a file for each block.",
        least=1,
        most=_MOST_PARTS,
        section="Output",
    )
    save_labels = File("Write the labels to PREFIX.rows.tsv and PREFIX.cols.tsv.", metavar="PREFIX", section="Output")
