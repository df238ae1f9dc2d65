"""`convert --parts`: blocks of whole rows, each in a file of its own."""

from collections.abc import Iterator
from itertools import pairwise

from spio_cli.codecs.contract import Output, Share
from spio_cli.core.errors import RequestError
from spio_cli.core.integers import ceil_div
from spio_cli.core.units import counted
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.row_blocks import balanced_starts, row_blocks
from spio_cli.saving.plans.members import Planned
from spio_cli.saving.plans.planning import plan_output
from spio_cli.saving.report import Part
from spio_cli.saving.writing import Writer


def write_parts(planned: list[Planned], writer: Writer) -> None:
    """Each member is planned whole, which has settled its layout and its value type."""
    boundaries = _boundaries(planned[0].output, len(writer.target.names.matrix))
    if writer.target.codec.by_rank:
        _write_ranks(planned, boundaries, writer)
    else:
        _write_blocks(planned, boundaries, writer)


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


def _blocks_of(whole: Planned, boundaries: list[int], writer: Writer) -> Iterator[Output]:
    for block in row_blocks(whole.output.full, boundaries):
        output = plan_output(block, writer.target, whole.options, is_vector=whole.output.is_vector)
        yield output._replace(role=whole.output.role, stored_dtype=whole.output.stored_dtype)


def _write_blocks(planned: list[Planned], boundaries: list[int], writer: Writer) -> None:
    """Each part is a matrix of its own, with its share of the other objects."""
    each_object = [_blocks_of(each, boundaries, writer) for each in planned]
    for number, (start, stop) in enumerate(pairwise(boundaries)):
        blocks = list(map(next, each_object))
        path = writer.target.names.matrix[number]
        size = writer.write(blocks, path, block=number)
        writer.parts.append(Part(path, start, stop, nnz=blocks[0].full.nnz, file_bytes=size))


def _write_ranks(planned: list[Planned], boundaries: list[int], writer: Writer) -> None:
    """Each object has files of its own, whose indices are those of the whole."""
    target = writer.target
    main = planned[0]
    count = len(boundaries) - 1
    rows, cols = main.output.full.shape
    col_boundaries = boundaries if rows == cols else _even(cols, count)
    names_of = dict(zip([main.member.position, *target.room.positions], target.names.numbered, strict=True))
    for each in planned:
        names = names_of[each.member.position]
        whole = each.output.full
        # A right-hand side goes with the rows, and a solution with the columns.
        own = boundaries if whole.shape[0] == rows else _even(whole.shape[0], count)
        shares = _shares(whole, own, col_boundaries, base=target.layout.base or 0)
        for rank, (block, share) in enumerate(zip(_blocks_of(each, own, writer), shares, strict=True)):
            size = writer.write_rank(block, names.path(rank), share, is_key=each is main and not rank)
            if each is main:
                writer.parts.append(Part(names.path(rank), share.rows.start, share.rows.stop, block.full.nnz, size))
        writer.read_back([each.output], names.path(0))
        if each is not main:
            writer.remarks.append(f"{each.output.name or 'a vector'} in {names.path(0)}")
    written = {path for each in planned for path in names_of[each.member.position].paths(count)}
    for path in set(target.names.old_vectors()) - written:
        writer.files.remove(path)
    writer.write_labels(main.output)


def _shares(whole: Matrix, row_boundaries: list[int], col_boundaries: list[int], *, base: int) -> Iterator[Share]:
    for rows, cols in zip(pairwise(row_boundaries), pairwise(col_boundaries), strict=True):
        yield Share(rows=range(*rows), cols=range(*cols), shape=whole.shape, nnz=whole.nnz, base=base)


def _even(size: int, count: int) -> list[int]:
    return [part * size // count for part in range(count + 1)]
