"""Swapping rows and columns between two codecs that both know what theirs are, such as 10x and AnnData."""

from dataclasses import replace

from spio_cli.codecs.features import as_features, indexed_by_name
from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion.choosing import Chosen
from spio_cli.conversion.request import Request
from spio_cli.core.findings import Findings
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.registry import Changes

# Changes that give the same result before and after a swap.
_BLIND_TO_AXES = {"duplicates", "dtype", "pattern", "drop_zeros", "conjugate"}


class _ThenRenamed(Changes, further=Changes.declared.values()):
    """For entries that are swapped as they are read, so that they are sorted once and not twice."""

    def apply(self, matrix: Matrix) -> Matrix:
        return _with_gene_names(super().apply(matrix))


class _ThenSwapped(Changes, further=Changes.declared.values()):
    """Changes speak of the input's own axes, so the swap comes after them."""

    def apply(self, matrix: Matrix) -> Matrix:
        return derive.transpose_of(super().apply(matrix))


class _ThenSwappedAndRenamed(_ThenSwapped, further=Changes.declared.values()):
    def apply(self, matrix: Matrix) -> Matrix:
        return _with_gene_names(super().apply(matrix))


def swapped(choice: Chosen, request: Request, source: CodecSpec, findings: Findings) -> tuple[Chosen, Request]:
    given = request.changes.given
    if not given.keys() <= _BLIND_TO_AXES:
        return choice, swapping_last(request, source, findings)
    findings.note("axes_swapped", source.swap_notice(request.codec))
    if _has_genes_as_columns(request.codec):
        request = request._replace(changes=_ThenRenamed(**given))
    return choice._replace(main=[stored.transposed() for stored in choice.main]), request


def swapping_last(request: Request, source: CodecSpec, findings: Findings) -> Request:
    findings.note("axes_swapped", source.swap_notice(request.codec))
    changes = _ThenSwappedAndRenamed if _has_genes_as_columns(request.codec) else _ThenSwapped
    return request._replace(changes=changes(**request.changes.given))


def swapped_matrix(matrix: Matrix, target: CodecSpec) -> Matrix:
    """With the genes labelled as a file of the target codec labels them."""
    turned = derive.transpose_of(matrix)
    if _has_genes_as_columns(target):
        return _with_gene_names(turned)
    genes = turned.notes.row_labels
    return replace(turned, notes=turned.notes._replace(row_labels=genes and as_features(genes)))


def _has_genes_as_columns(codec: CodecSpec) -> bool:
    return codec.axes == ("cells", "genes")


def _with_gene_names(matrix: Matrix) -> Matrix:
    """Where 10x's genes have become the columns, they go by their names."""
    labels = matrix.notes.col_labels
    if labels is None:
        return matrix
    return replace(matrix, notes=matrix.notes._replace(col_labels=indexed_by_name(labels)))
