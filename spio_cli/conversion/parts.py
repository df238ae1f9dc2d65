"""`convert --parts`: write blocks of whole rows to files of their own, which appear together or not at all."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise

from spio_cli.codecs.contract import Output, Share, Writing
from spio_cli.codecs.objects import Header
from spio_cli.conversion.labelling import labels_settled
from spio_cli.conversion.part_names import block_names, label_names, rank_names
from spio_cli.conversion.part_report import Part
from spio_cli.conversion.planning import completed, own_options, plan_output
from spio_cli.conversion.read_back import read_back
from spio_cli.conversion.request import Request
from spio_cli.conversion.writing import Written, write_outputs
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sinks import open_sink
from spio_cli.files.staging import staged
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.row_blocks import balanced_starts, row_blocks


def write_parts(outputs: list[Output], request: Request, context: Context, *, is_in_place: bool) -> Written:
    """`outputs` are planned whole, which has settled their layouts and value types."""
    boundaries = _boundaries(outputs[0], request.write.parts or 1)
    if not request.codec.by_rank:
        return _write_blocks(_row_wise(outputs, context), boundaries, request, context)
    with ExitStack() as stack:
        if request.write.save_labels or any(outputs[0].matrix.notes.labels):
            stack.enter_context(labels_settled(outputs, request, context))
        return _write_ranks(outputs, boundaries, request, context, sync=is_in_place)


def _boundaries(main: Output, count: int) -> list[int]:
    """The first row of each part, and then the number of rows."""
    matrix = main.full
    rows = matrix.shape[0]
    found = matrix.notes.part_starts
    if len(found) == count:
        return [*map(int, found), rows]
    if len(found):
        message = f"the reordering made {counted(len(found), 'part')}, so these {count:,} are cut by entries instead"
        matrix.context.findings.note("parts_differ", message)
    block_rows = main.plan.parameters.get("block_rows", 1)
    most = max(ceil_div(rows, block_rows), 1)
    if count > most:
        raise RequestError(f"{counted(rows, 'row')} cannot make {count:,} parts", hint=f"pass --parts {most} or fewer")
    return [*balanced_starts(matrix, count, block_rows), rows]


def _row_wise(outputs: list[Output], context: Context) -> list[Output]:
    kept = []
    for position, output in enumerate(outputs):
        if output.full.shape[0] == outputs[0].full.shape[0]:
            kept.append(output)
        else:
            message = f"{output.name or f'object {position}'} is left out: it has other rows than the matrix"
            context.findings.warn(Rule.OBJECT_LEFT, message, hint="--object converts it by itself")
    return kept


def _planned_blocks(whole: Output, boundaries: list[int], request: Request, *, is_main: bool) -> Iterator[Output]:
    plan = whole.plan
    header = Header(plan.layout, None, plan.dtype, None, parameters=plan.parameters, is_vector=whole.is_vector)
    asked = request.layout if is_main else own_options(header)
    options = completed(asked.replace(layout=plan.layout, base=plan.base), header, request.codec, is_same_codec=True)
    if not is_main and request.layout.index_type != "u16":
        options = options.replace(index_type=request.layout.index_type or options.index_type)
    for block in row_blocks(whole.full, boundaries):
        yield plan_output(block, header, request.codec, options, is_same_codec=True)


def _write_blocks(outputs: list[Output], boundaries: list[int], request: Request, context: Context) -> Written:
    """Each part is a matrix of its own, with its share of the other objects."""
    names = block_names(request.path)
    each_object = [_planned_blocks(output, boundaries, request, is_main=output is outputs[0]) for output in outputs]
    parts = []
    with staged(names.path(0), context) as stage:
        names.refuse_stale(len(boundaries) - 1)
        for number, (start, stop) in enumerate(pairwise(boundaries)):
            blocks = list(map(next, each_object))
            write = request.write
            if write.save_labels:
                write = write.replace(save_labels=stage.path_for(label_names(write.save_labels).path(number)))
            own_request = request._replace(path=stage.path_for(names.path(number)), write=write)
            size = write_outputs(blocks, own_request, context)
            parts.append(Part(names.path(number), start, stop, nnz=blocks[0].full.nnz, file_bytes=size))
    return Written(outputs, sum(part.file_bytes for part in parts), parts)


def _write_ranks(
    outputs: list[Output], boundaries: list[int], request: Request, context: Context, *, sync: bool
) -> Written:
    """Each object has files of its own, whose indices are those of the whole."""
    main = outputs[0]
    count = len(boundaries) - 1
    rows, cols = main.full.shape
    col_boundaries = boundaries if rows == cols else _even(cols, count)
    all_names = rank_names(request.path, outputs, is_binary=request.variant == "binary")
    parts: list[Part] = []
    with staged(all_names[0].path(0), context, sync=sync) as stage:
        for output, names in zip(outputs, all_names, strict=True):
            names.refuse_stale(count)
            height = output.full.shape[0]
            # A right-hand side goes with the rows, and a solution with the columns.
            own = boundaries if height == rows else _even(height, count)
            blocks = _planned_blocks(output, own, request, is_main=output is main)
            shares = _shares(output.full, own, col_boundaries, base=request.layout.base or 0)
            for rank, (block, share) in enumerate(zip(blocks, shares, strict=True)):
                size = _write_rank(block, share, request._replace(path=stage.path_for(names.path(rank))), context)
                parts.append(Part(names.path(rank), share.rows.start, share.rows.stop, block.full.nnz, size))
            if request.write.verify:
                read_back(stage.path_for(names.path(0)), request=request, outputs=[output], objects_before=0)
            if output is not main:
                context.findings.note(
                    "own_files", f"{output.name or 'a vector'} is in {names.path(0)} and its siblings"
                )
    return Written(outputs, sum(part.file_bytes for part in parts), parts[:count])


def _shares(whole: Matrix, row_boundaries: list[int], col_boundaries: list[int], *, base: int) -> Iterator[Share]:
    for rows, cols in zip(pairwise(row_boundaries), pairwise(col_boundaries), strict=True):
        yield Share(rows=range(*rows), cols=range(*cols), shape=whole.shape, nnz=whole.nnz, base=base)


def _write_rank(block: Output, share: Share, request: Request, context: Context) -> int:
    """Returns the size of the file."""
    write = request.codec.code.write
    assert write
    with open_sink(request.path, context, suffix=request.write.to_codec or "") as sink:
        write(sink, [block], Writing(context.findings, variant=request.variant, share=share))
    return sink.file_bytes


def _even(size: int, count: int) -> list[int]:
    return [part * size // count for part in range(count + 1)]
