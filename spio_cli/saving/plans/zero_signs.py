"""A zero has a sign, which spio keeps. Two kinds of storage make that matter."""

import numpy as np

from spio_cli.codecs.objects import Header
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.units import entries
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.symmetry import zero_sign_changes


def with_exact_symmetry(matrix: Matrix, codec: CodecSpec) -> Matrix:
    """The matrix as general, if mirroring one triangle would not give its zeros back as they are."""
    symmetry = matrix.symmetry
    if symmetry == "general" or symmetry not in codec.symmetries or matrix.dtype.kind not in "fc":
        return matrix

    def has_suspects(band: Band) -> bool:
        real = band.values.real
        zeros = real[real == 0]
        return bool(len(zeros) if symmetry == "skew" else np.signbit(zeros).any())

    if not any(map(has_suspects, matrix.small_bands())):
        return matrix
    if not zero_sign_changes(matrix, derive.transpose_of(matrix), symmetry):
        return matrix
    message = f"{symmetry} storage would change the sign of a mirrored zero, so both triangles are written"
    matrix.context.findings.note("expanded", message, hint="--drop-zeros removes stored zeros")
    return derive.with_symmetry(matrix, "general")


def report_negative_zeros(matrix: Matrix, header: Header | None, layout: str) -> None:
    """Pruning a dense array by multiplication leaves -0.0, which is not fill and so becomes an entry."""
    if header is None or not LAYOUTS[header.layout].fills or LAYOUTS[layout].fills or matrix.dtype.kind not in "fc":
        return
    count = 0
    for band in matrix.small_bands():
        zeros = band.values[band.values == 0]
        count += int(np.count_nonzero(np.signbit(zeros.real) | np.signbit(zeros.imag)))
    if count:
        message = f"-0.0 is kept as a value, in {entries(count)} of the {header.layout} input; --drop-zeros drops them"
        matrix.context.findings.note("negative_zeros", message)
