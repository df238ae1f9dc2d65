"""One conversion: choose the objects, make a matrix of each, plan it for the codec, and write."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

from spio_cli.assembly.assemble import assemble, stored_entry_bytes
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.opening import open_input, rereadable_path
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion.choosing import Chosen, choose
from spio_cli.conversion.feasibility import require_piecewise
from spio_cli.conversion.planning import completed, own_options, plan_output
from spio_cli.conversion.report import Conversion
from spio_cli.conversion.request import Request
from spio_cli.conversion.same_layout import report_replaced
from spio_cli.conversion.streaming import may_stream, try_streaming
from spio_cli.conversion.unused_options import report_unused, report_unused_seed
from spio_cli.conversion.writing import Written, write_outputs
from spio_cli.conversion.zero_signs import report_negative_zeros, with_exact_symmetry
from spio_cli.core.arrays import type_name
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.lookup import reached_by, rows_of
from spio_cli.core.names import INDEX_TYPES
from spio_cli.files.sinks import is_stream
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import index_types
from spio_cli.matrix.matrix import Matrix


def convert_file(
    path: str, reading: ReadOptions, request: Request, context: Context, *, replaces_own_codec: bool = True
) -> Conversion:
    started = time.perf_counter()
    request.changes.refuse_overwriting(path)
    with open_input(path, reading, context) as contents:
        is_in_place = path != "-" and os.path.exists(request.path) and os.path.samefile(path, request.path)
        if not (replaces_own_codec or is_in_place or request.write.append):
            _refuse_sibling(request.path, contents.codec, context)
        choice, request = _chosen(contents, reading, request, context)
        written = None
        if may_stream(path, contents, choice, request):
            (stored,) = choice.main
            with rows_of(rereadable_path(path), reading.words(), stored.header.base):
                written = _stream(stored, contents, request, context, is_in_place=is_in_place)
        if written is None:
            outputs = _plan_all(path, reading, contents, choice, request, context)
            written = _write(outputs, request, context, is_in_place=is_in_place)
    report = _report(written, request, context, seconds=time.perf_counter() - started)
    return replace(report, file=path, input_codec=contents.codec.name)


def convert_object(stored: StoredObject, request: Request, context: Context, *, keeps_layout: bool) -> Conversion:
    """Write a Python caller's matrix. With `keeps_layout`, it stays as it is where the options and the codec allow."""
    started = time.perf_counter()
    header = stored.header
    request = request.for_stored(header, context.findings)
    asked = request.layout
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
    report_unused(asked, outputs[0].plan, codec, context.findings)
    written = _write(outputs, request, context)
    return _report(written, request, context, seconds=time.perf_counter() - started)


def convert_matrix(
    matrix: Matrix,
    header: Header,
    request: Request,
    *,
    companions: Sequence[tuple[Matrix, Header]] = (),
    started: float,
) -> Conversion:
    """Write a matrix that no one file holds. `started` is the `perf_counter` at which the work on it began."""
    from spio_cli.conversion.companions import plan_beside

    context = matrix.context
    request = request.for_stored(header, context.findings)
    main = _planned(matrix, header=header, request=request, is_same_codec=False)
    report_unused(request.layout, main.plan, request.codec, context.findings)
    planned = [
        plan_beside(main, other, own, request, label=other.notes.name or "a vector", is_same_codec=False)
        for other, own in companions
    ]
    written = _write([main, *filter(None, planned)], request, context)
    return _report(written, request, context, seconds=time.perf_counter() - started)


def _chosen(contents: Contents, reading: ReadOptions, request: Request, context: Context) -> tuple[Chosen, Request]:
    """The objects to convert, and the request with what they settle."""
    findings = context.findings
    main = contents.main_matrix() if reading.object is None else contents.pick(reading.object)
    if main:  # under --format same, its layout may change the codec
        request = request.for_stored(main.header, findings)
    choice = choose(contents, reading.object, request.codec, findings)
    request.changes.check(inputs=len(choice.main))
    report_unused_seed(request.changes, findings)
    source_codec = contents.codec_of(choice.main[0])
    if source_codec.swaps_with(request.codec):
        from spio_cli.conversion.orienting import swapped

        return swapped(choice, request, source_codec, findings)
    return choice, request


def _plan_all(
    path: str, reading: ReadOptions, contents: Contents, choice: Chosen, request: Request, context: Context
) -> list[Output]:
    outputs = []
    for stored in choice.main:
        picking = reading.replace(object=contents.objects.index(stored)) if len(choice.main) > 1 else reading
        with rows_of(rereadable_path(path), picking.words(), stored.header.base):
            outputs.append(_plan_main(stored, request, context, is_same_codec=contents.codec is request.codec))
    report_unused(request.layout, outputs[0].plan, request.codec, context.findings)
    _report_separate_changes(outputs, request, context)
    if choice.companions:
        from spio_cli.conversion.companions import plan_companions

        outputs += plan_companions(choice.companions, contents, outputs, request, context)
    return outputs


def _report_separate_changes(mains: list[Output], request: Request, context: Context) -> None:
    """A stiffness and a mass matrix that each get an order of their own no longer belong together."""
    given = request.changes.given
    follows_entries = {
        "--reorder": "reorder" in given and given["reorder"] != "random" and not given["reorder"].startswith("@"),
        "--scale": isinstance(given.get("scale"), str),
        "--drop-empty": "drop_empty" in given,
    }
    flags = [flag for flag, holds in follows_entries.items() if holds]
    if len(mains) > 1 and flags:
        message = f"{flags[0]} looks at each of the {len(mains):,} matrices by itself, so they may no longer match"
        hint = "for one order, use --object with --save-permutation FILE, and then --reorder @FILE"
        context.findings.caution("changed_apart", message, hint=hint if flags[0] == "--reorder" else None)


def _refuse_sibling(output: str, codec: CodecSpec, context: Context) -> None:
    if not is_stream(output) and recognise_path(output, context) is codec:
        raise UsageError(
            f"it exists and is in the input's own format, {codec.name}, so it may be a second input",
            file=output,
            hint="to replace it, name it with -o; to convert many files, use --out-dir",
        )


def _plan_main(stored: StoredObject, request: Request, context: Context, is_same_codec: bool) -> Output:
    header = stored.header
    request = request.for_stored(header, context.findings)
    codec = request.codec
    size = stored_entry_bytes(header)
    # Where the header shows that the matrix will not fit, a refusal need not wait for the reading.
    if header.stored and header.stored > context.budget.capacity(size) and not LAYOUTS[header.layout].padded:
        require_piecewise(codec, request.layout.layout or codec.layouts[0], context.budget, header.stored, size)
    matrix = assemble(stored, context, request.changes.duplicates)
    return _planned(matrix, header=header, request=request, is_same_codec=is_same_codec)


def _planned(matrix: Matrix, *, header: Header, request: Request, is_same_codec: bool) -> Output:
    codec = request.codec
    matrix = request.changes.apply(matrix)
    if request.changes.given.get("symmetry") in (None, "auto", header.symmetry):  # any other has warned of its zeros
        matrix = with_exact_symmetry(matrix, codec)
    options = completed(request.layout, header, codec, is_same_codec)
    with reached_by(request.changes.without_saving().words()):
        output = plan_output(matrix, header, codec, options, is_same_codec)
    report_replaced(header, request.layout, output.plan, matrix.context.findings)
    report_negative_zeros(matrix, header, output.plan.layout)
    return output


def _stream(
    stored: StoredObject, contents: Contents, request: Request, context: Context, *, is_in_place: bool
) -> Written | None:
    is_same_codec = contents.codec is request.codec

    def plan(matrix: Matrix) -> Output:
        output = _planned(matrix, header=stored.header, request=request, is_same_codec=is_same_codec)
        report_unused(request.layout, output.plan, request.codec, matrix.context.findings)
        return output

    def write(output: Output) -> Written:
        return _write([output], request, output.matrix.context, is_in_place=is_in_place)

    return try_streaming(stored, context, plan=plan, write=write)


def _write(outputs: list[Output], request: Request, context: Context, *, is_in_place: bool = False) -> Written:
    renamed = _renamed(outputs, request)
    with request.changes.saving(outputs[0].full):
        if request.is_in_parts:
            from spio_cli.conversion.parts import write_parts

            return write_parts(renamed, request, context, is_in_place=is_in_place)
        file_bytes = write_outputs(renamed, request, context, is_in_place=is_in_place)
    return Written(outputs, file_bytes)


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
    bandwidth_before, bandwidth_after = _bandwidths(first.full)
    return Conversion(
        file=None,
        input_codec=None,
        output=request.path,
        codec=request.codec.name,
        layout=plan.layout,
        rows=plan.shape[0],
        cols=plan.shape[1],
        nnz=first.full.nnz,
        dtype=type_name(plan.dtype),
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
        parts=list(written.parts),
        bandwidth_before=bandwidth_before,
        bandwidth_after=bandwidth_after,
    )


def _bandwidths(matrix: Matrix) -> tuple[int | None, int | None]:
    if matrix.notes.steps:
        from spio_cli.matrix.steps import Reordered

        if isinstance(last := matrix.notes.steps[-1], Reordered):
            return last.bandwidth_before, last.bandwidth_after
    return None, None


def _exceeds_memory(matrix: Matrix) -> bool:
    if matrix.rows.is_unstored:
        return matrix.nnz > matrix.context.budget.capacity(matrix.entry_bytes)
    return not matrix.in_memory
