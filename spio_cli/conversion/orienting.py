"""Swapping rows and columns between two codecs that both know what theirs are, such as 10x and AnnData."""

from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion.choosing import Chosen
from spio_cli.conversion.request import Request
from spio_cli.core.findings import Findings
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.registry import Changes

# Changes that give the same result before and after a swap.
_BLIND_TO_AXES = {"duplicates", "dtype", "pattern", "drop_zeros", "conjugate"}


class _ThenSwapped(Changes, further=Changes.declared.values()):
    """Changes speak of the input's own axes, so the swap comes after them."""

    def apply(self, matrix: Matrix) -> Matrix:
        return derive.transpose_of(super().apply(matrix))


def swapped(choice: Chosen, request: Request, source: CodecSpec, findings: Findings) -> tuple[Chosen, Request]:
    findings.note("axes_swapped", source.swap_notice(request.codec))
    if not request.changes.given.keys() <= _BLIND_TO_AXES:
        return choice, request._replace(changes=_ThenSwapped(**request.changes.given))
    # Swapped as they are read, the entries are sorted once and not twice.
    return choice._replace(main=[stored.transposed() for stored in choice.main]), request
