"""Hand planned outputs to their codec, inside a sink that makes them appear whole or not at all."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.conversion.request import Request
from spio_cli.conversion.rocm_readers import report_troubles
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import is_stream, open_sink
from spio_cli.files.sources import Source

if TYPE_CHECKING:
    from spio_cli.conversion.part_report import Part


class Written(NamedTuple):
    outputs: list[Output]
    file_bytes: int
    parts: "Sequence[Part]" = ()


class _Existing(NamedTuple):
    """The file that --append adds to."""

    source: Source | None = None
    objects: int = 0


def write_outputs(outputs: list[Output], request: Request, context: Context, *, is_in_place: bool = False) -> int:
    """Returns the size of the file. `is_in_place` says that it replaces the only copy of its data."""
    codec = request.codec
    code = codec.code
    parameters = request.write.values_of(codec.write_options)
    report_troubles(outputs[0], request, context.findings)
    with ExitStack() as stack:
        if request.write.save_labels or any(outputs[0].matrix.notes.labels):
            from spio_cli.conversion.labelling import labels_settled

            outputs = stack.enter_context(labels_settled(outputs, request, context))
        existing = _open_existing(outputs, request, context, stack) if request.write.append else _Existing()
        writing = Writing(
            findings=context.findings,
            variant=request.variant,
            dialect=request.layout.dialect,
            index_type=request.layout.index_type,
            existing=existing.source,
        )
        sync = is_in_place or existing.source is not None
        check = None
        if request.write.verify:
            from spio_cli.conversion.read_back import read_back

            check = partial(read_back, request=request, outputs=outputs, objects_before=existing.objects)
        if code.write_folder and code.folder:
            from spio_cli.files.folders import open_folder

            with open_folder(request.path, context, code.folder, sync=sync, check=check) as folder:
                code.write_folder(folder, outputs, writing, **parameters)
            return folder.file_bytes
        assert code.write
        with open_sink(request.path, context, sync=sync, check=check, suffix=request.write.to_codec or "") as sink:
            code.write(sink, outputs, writing, **parameters)
        return sink.file_bytes


def _open_existing(outputs: list[Output], request: Request, context: Context, stack: ExitStack) -> _Existing:
    from spio_cli.files.locks import locked

    path = request.path
    if is_stream(path):
        raise RequestError("--append needs a file, not a pipe or a device", file=path)
    stack.enter_context(locked(path, context.findings))  # until the new file has taken the name
    if not os.path.exists(path) or not os.path.getsize(path):
        return _Existing()
    if recognise_path(path, context) is not request.codec:
        raise RequestError(f"cannot append: this is no {request.codec.name} file", file=path)
    with ExitStack() as opening:
        contents = opening.enter_context(open_input(path, ReadOptions(), context.with_findings(Findings())))
        names = {stored.name for stored in contents.objects}
        for output in outputs:
            if output.name is not None and output.name in names:
                raise RequestError(
                    f"it already has an object called {output.name!r}", hint="pass another --output-name"
                )
        # It stays open, but later errors are not about it and must not get its name.
        stack.callback(opening.pop_all().close)
    return _Existing(contents.source, len(contents.objects))
