"""Hand planned outputs to their codec, inside a sink that makes them appear whole or not at all."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from spio_cli.codecs.contract import Output, Writing
from spio_cli.conversion.request import Request
from spio_cli.core.context import Context
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import open_sink

if TYPE_CHECKING:
    from spio_cli.conversion.part_report import Part


class Written(NamedTuple):
    outputs: list[Output]
    file_bytes: int
    parts: "Sequence[Part]" = ()


def write_outputs(outputs: list[Output], request: Request, context: Context, *, is_in_place: bool = False) -> int:
    """Returns the size of the file. `is_in_place` says that it replaces the only copy of its data."""
    codec = request.codec
    code = codec.code
    parameters = request.write.values_of(codec.write_options)
    _report_on_readers(outputs[0], request, context.findings)
    with ExitStack() as stack:
        if request.write.save_labels or any(outputs[0].matrix.notes.labels):
            from spio_cli.conversion.labelling import labels_settled

            outputs = stack.enter_context(labels_settled(outputs, request, context))
        existing = None
        if request.write.append:
            from spio_cli.conversion.appending import open_existing

            existing = open_existing(outputs, request, context, stack)
        writing = Writing(
            findings=context.findings,
            variant=request.variant,
            dialect=request.layout.dialect,
            index_type=request.layout.index_type,
            existing=existing.source if existing else None,
        )
        sync = is_in_place or existing is not None
        check = None
        if request.write.verify:
            from spio_cli.conversion.read_back import read_back

            objects_before = len(existing.objects) if existing else 0
            check = partial(read_back, request=request, outputs=outputs, objects_before=objects_before)
        if code.write_folder and code.folder:
            from spio_cli.files.folders import open_folder

            with open_folder(request.path, context, code.folder, sync=sync, check=check) as folder:
                code.write_folder(folder, outputs, writing, **parameters)
            return folder.file_bytes
        assert code.write
        with open_sink(request.path, context, sync=sync, check=check, suffix=request.write.to_codec or "") as sink:
            code.write(sink, outputs, writing, **parameters)
        return sink.file_bytes


def _report_on_readers(main: Output, request: Request, findings: Findings) -> None:
    """Say so if the programs that this output is meant for would not take it as it is."""
    if main.plan.layout == "bell" and request.layout.dialect is None:
        message = "this Blocked ELL is rocSPARSE's before version 5.0, which withdrew it for cuSPARSE's"
        findings.note("bell_dialect", message, hint="--dialect cusparse writes the one that both now use")
    if request.codec.name == "rocsparseio" and not main.is_vector:
        from spio_cli.conversion.rocm_readers import report_troubles

        report_troubles(main.plan, request, findings)
