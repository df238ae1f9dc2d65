"""One conversion: choose the objects, make a matrix of each, plan it for the codec, and write."""

import os
import time
from dataclasses import replace
from functools import partial

from spio_cli.assembly.assemble import assemble, stored_entry_bytes
from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion.choosing import choose
from spio_cli.conversion.companions import plan_companion
from spio_cli.conversion.feasibility import require_piecewise
from spio_cli.conversion.planning import completed, own_options, plan_output
from spio_cli.conversion.report import Conversion
from spio_cli.conversion.request import Request
from spio_cli.conversion.streaming import may_stream, try_streaming
from spio_cli.conversion.writing import Written, write_outputs
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.names import INDEX_TYPES
from spio_cli.files.sinks import is_stream
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import index_types
from spio_cli.matrix.matrix import Matrix


def convert_file(
    path: str, reading: ReadOptions, request: Request, context: Context, *, replaces_own_codec: bool = True
) -> Conversion:
    started = time.perf_counter()
    with open_input(path, reading, context) as contents:
        is_in_place = path != "-" and os.path.exists(request.path) and os.path.samefile(path, request.path)
        if not (replaces_own_codec or is_in_place or request.write.append):
            _refuse_sibling(request.path, contents.codec, context)
        choice = choose(contents, reading.object, request.codec, context.findings)
        is_same_codec = contents.codec is request.codec

        def write(outputs: list[Output]) -> Written:
            own_context = outputs[0].matrix.context
            return Written(
                outputs, write_outputs(_renamed(outputs, request), request, own_context, is_in_place=is_in_place)
            )

        written = None
        first, *others = *choice.main, *choice.companions
        if not others and may_stream(path, contents, first, request):
            plan = partial(_planned, header=first.header, request=request, is_same_codec=is_same_codec)
            written = try_streaming(first, context, plan=plan, write=write)
        if written is None:
            outputs = [_plan_main(stored, request, context, is_same_codec) for stored in choice.main]
            for stored in choice.companions:
                if companion := plan_companion(stored, contents, outputs[0], request, context):
                    outputs.append(companion)
            written = write(outputs)
    report = _report(written, request, context, seconds=time.perf_counter() - started)
    return replace(report, file=path, input_codec=contents.codec.name)


def convert_object(stored: StoredObject, request: Request, context: Context, *, keeps_layout: bool) -> Conversion:
    """Write a Python caller's matrix. With `keeps_layout`, it stays as it is where the options and the codec allow."""
    started = time.perf_counter()
    header = stored.header
    codec = request.codec
    if keeps_layout and request.layout.layout is None and header.layout in codec.layouts:
        widths = {name: word for word, name in INDEX_TYPES.items() if word in codec.index_types}
        own = own_options(header).replace(
            base=header.base if header.base in codec.bases else None,
            index_type=widths.get(header.index_type or ""),
            pointer_type=widths.get(header.pointer_type or ""),
        )
        request = request._replace(layout=own.replace(**request.layout.given))
    outputs = [_plan_main(stored, request, context, is_same_codec=True)]
    file_bytes = write_outputs(_renamed(outputs, request), request, context)
    return _report(Written(outputs, file_bytes), request, context, seconds=time.perf_counter() - started)


def _refuse_sibling(output: str, codec: CodecSpec, context: Context) -> None:
    if not is_stream(output) and recognise_path(output, context) is codec:
        raise UsageError(
            f"it exists and is in the input's own codec, {codec.name}, so it may be a second input",
            file=output,
            hint="to replace it, name it with -o; to convert many files, use --out-dir",
        )


def _plan_main(stored: StoredObject, request: Request, context: Context, is_same_codec: bool) -> Output:
    header = stored.header
    codec = request.codec
    size = stored_entry_bytes(header)
    # Where the header shows that the matrix will not fit, a refusal need not wait for the reading.
    if header.stored and header.stored > context.budget.capacity(size) and not LAYOUTS[header.layout].padded:
        require_piecewise(codec, request.layout.layout or codec.layouts[0], context.budget, header.stored, size)
    matrix = assemble(stored, context, request.changes.duplicates)
    return _planned(matrix, header=header, request=request, is_same_codec=is_same_codec)


def _planned(matrix: Matrix, *, header: Header, request: Request, is_same_codec: bool) -> Output:
    options = completed(request.layout, header, request.codec, is_same_codec)
    matrix = request.changes.apply(matrix)
    return plan_output(matrix, header, request.codec, options, is_same_codec)


def _renamed(outputs: list[Output], request: Request) -> list[Output]:
    if request.write.output_name is None:
        return outputs
    first, *others = outputs
    notes = first.matrix.notes._replace(name=request.write.output_name)
    return [first._replace(matrix=replace(first.matrix, notes=notes)), *others]


def _report(written: Written, request: Request, context: Context, *, seconds: float) -> Conversion:
    first = written.outputs[0]
    plan = first.plan
    index_type, pointer_type = index_types(plan.arrays)
    return Conversion(
        file=None,
        input_codec=None,
        output=request.path,
        codec=request.codec.name,
        layout=plan.layout,
        rows=plan.shape[0],
        cols=plan.shape[1],
        nnz=first.full.nnz,
        dtype=plan.dtype.name,
        index_type=index_type,
        pointer_type=pointer_type,
        base=plan.base,
        symmetry=first.symmetry,
        parameters=dict(plan.parameters),
        padding=plan.padding,
        layout_bytes=plan.nbytes,
        file_bytes=written.file_bytes,
        objects=len(written.outputs),
        in_bands=_exceeds_memory(first.matrix),
        seconds=seconds,
        notices=context.findings.all(),
    )


def _exceeds_memory(matrix: Matrix) -> bool:
    if matrix.rows.is_streaming:
        return matrix.nnz > matrix.context.budget.capacity(matrix.entry_bytes)
    return not matrix.in_memory
