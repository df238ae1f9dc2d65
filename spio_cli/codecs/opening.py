"""From a path to a file's contents."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from spio_cli.codecs import registry
from spio_cli.codecs.contents import Contents, read_contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.options import READ_PARAMETERS, ReadOptions
from spio_cli.codecs.recognising import file_to_read, recognise
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings import count_tables
from spio_cli.codecs.siblings.label_files import labels_beside
from spio_cli.codecs.siblings.parquet_parts import parts_in
from spio_cli.codecs.spec import ORDERS
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError, naming
from spio_cli.core.findings import Findings
from spio_cli.files.input_folders import InputFolder, file_name
from spio_cli.files.paths import Location
from spio_cli.files.sources import Source, open_source


@contextmanager
def open_input(
    path: Location, options: ReadOptions, context: Context, *, rereadable: bool = False, headers_only: bool = False
) -> Iterator[Contents]:
    """Any error about the input that is raised inside gets its name. A pipe is read once, unless `rereadable`.

    `headers_only` says that no object will be scanned.
    """
    if options.input_encoding:
        context.encoding = _text_encoding(options.input_encoding)
    file = file_to_read(path) if isinstance(path, str) else path
    with naming(str(path)), open_source(file, context, rereadable=rereadable) as source:
        if file != path and isinstance(path, str):
            folder = InputFolder(path)
            source.parts = {name: folder.path_of(name) for name in parts_in(folder, is_one_input=True)}
        contents = _contents_of(source, options, headers_only=headers_only)
        is_order_told = contents.codec.name == "mtx" and options.given.get("input_dialect") in ORDERS
        report_unused(options.replace(input_dialect=None) if is_order_told else options, contents, context.findings)
        yield contents


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)  # which refuses the likes of base64 too
        return codecs.lookup(name).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {name!r}", hint="give one such as cp1252, cp1251 or utf-16-le") from None


def _contents_of(source: Source, options: ReadOptions, *, headers_only: bool) -> Contents:
    if "input_arrays" in options.given:
        return read_contents(None, source, options)
    codec = registry.named(options.from_codec) if options.from_codec else recognise(source)
    if codec and codec.is_archive:
        from spio_cli.codecs.archives.members import read_archive

        return read_archive(codec, source, options, headers_only=headers_only)
    contents = read_contents(codec, source, options)
    if contents.codec.name == "mtx" and contents.objects:
        return contents._replace(objects=[_with_tables(contents.objects[0], source, options)])
    return contents


def _with_tables(stored: StoredObject, source: Source, options: ReadOptions) -> StoredObject:
    """With the labels in the tables beside a Matrix Market file."""
    order = ORDERS.get(options.given.get("input_dialect", ""))
    stored = replace(stored, axis_names=order)
    folder, name = InputFolder.around(source.name), file_name(source.name)
    tables = count_tables.tables_of(folder, name) if folder.has(name) and not options.from_codec else None
    if not (tables and stored.header.shape):
        return stored
    from spio_cli.codecs.siblings.count_labels import labelled

    try:
        return labelled(stored, tables, source.context, order)
    except InputError:
        if (options.row_labels and options.col_labels) or labels_beside(source.name):  # so the tables are not needed
            return stored
        raise


def report_unused(options: ReadOptions, contents: Contents, findings: Findings) -> None:
    for name, option in READ_PARAMETERS.items():
        if name in options.given and not any(contents.codec_of(stored).takes(name) for stored in contents.objects):
            takers = ", ".join(codec.name for codec in CODECS.values() if codec.takes(name))
            message = f"{option.flag} does not apply to this {contents.codec.name} file, and is ignored"
            findings.note("option_unused", message, hint=f"it is for {takers}")
    is_dense = all(stored.header.layout == "dense" for stored in contents.objects)
    if is_dense and "input_base" in options.given and contents.codec.takes("input_base"):
        findings.note("option_unused", "--input-base does not apply to a dense matrix, and is ignored")
