"""`verify --against`: compare each object with its partner in another file."""

from typing import NamedTuple

from spio_cli.checks.compare.entries import Comparison, Difference, Tolerance, compare, spelt
from spio_cli.checks.compare.mix_ups import mix_up
from spio_cli.checks.compare.pairing import Pairing, load_other
from spio_cli.checks.verify.inspected import Inspected
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from spio_cli.core.errors import entry_place
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.rules import Rule
from spio_cli.dataset.loading import name_of
from spio_cli.matrix.matrix import Matrix


class Compared(NamedTuple):
    comparison: Comparison | None  # of the first pair that differs, or else of the main one
    findings: list[Finding]


def compare_files(own: Inspected, wanted: VerifyOptions, options: ReadOptions, context: Context) -> Compared:
    tolerance = Tolerance(rtol=wanted.rtol, atol=wanted.atol, ignore_values=wanted.ignore_values)
    comparisons = []
    found: list[Finding] = []
    with load_other(wanted.against, wanted.against_object, options, own.dataset, context) as other:
        pairing = Pairing(own.dataset, other, is_mutual=False)
        for pair in pairing.pairs(
            context.findings, tolerance, is_narrowed=own.is_narrowed, has_other_pick=wanted.against_object is not None
        ):
            matrix = own.matrix_of(pair.own.position, context)
            if matrix is None:
                continue  # its damage is an error already
            findings = Findings()
            other_matrix = pairing.partner_matrix(pair, tolerance, beside=matrix, findings=findings)
            base = pair.own.header.base if pair.own.header else 0
            comparisons.append(_check(matrix, other_matrix, name_of(wanted.against), tolerance, base, findings))
            # Objects share their labels, whose faults are told once.
            told = {each.message for each in found if each.rule in (Rule.LABELS_DIFFER, Rule.MATRIX_ONLY)}
            found += own.labelled([each for each in findings.all() if each.message not in told], pair.own.position)
    differing = [comparison for comparison in comparisons if comparison.differing]
    return Compared(next(iter(differing or comparisons), None), found)


def _check(matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance, base: int, findings: Findings) -> Comparison:
    """The comparison's own positions count from 0, and those of the findings from `base`."""
    result = compare(matrix, other, tolerance)
    is_same_shape = matrix.shape == other.shape
    if is_same_shape and not result.differing:
        return result
    hint = result.largest and mix_up(matrix, other, name, tolerance, result.largest)
    if not is_same_shape:
        message = "the matrix is {:,} × {:,}, and {} is {:,} × {:,}".format(*matrix.shape, name, *other.shape)
        findings.error(Rule.SHAPE_DIFFERS, message, hint=hint if result.differing else "their entries are the same")
    if result.largest:
        first = _describe(result.first[0], base)
        largest = _describe(result.largest, base)
        message = f"entries differ from {name}: first {first}; most, by {result.largest.distance:.3g}, {largest}"
        places = (entry_place(difference.row, difference.col, base) for difference in result.first)
        findings.error(Rule.ENTRIES_DIFFER, message, places, result.differing, hint if is_same_shape else None)
    return result


def _describe(difference: Difference, base: int) -> str:
    position = f"({difference.row + base}, {difference.col + base})"
    return f"{position} with {spelt(difference.left)} against {spelt(difference.right)}"
