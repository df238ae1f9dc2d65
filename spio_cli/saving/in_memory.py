"""The ends of the way that write no matrix file: a layout in memory, or a report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from spio_cli.dataset.changing import changed
from spio_cli.dataset.model import Dataset, Member
from spio_cli.files.transaction import transaction
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.matrix import Matrix
from spio_cli.saving import guards
from spio_cli.saving.plans import same_layout
from spio_cli.saving.plans.feasibility import checked_plan
from spio_cli.saving.plans.notices import report_negative_zeros, report_replaced, report_unused
from spio_cli.saving.side_files import side_paths, write_side_files
from spio_cli.transforms.registry import Changes


@contextmanager
def changed_with_side_files(dataset: Dataset, changes: Changes, named_inputs: Sequence[str] = ()) -> Iterator[Dataset]:
    """The permutation and the scaling are written only if the body succeeds."""
    paths = side_paths(changes)
    guards.refuse_clashes(paths, inputs=[*dataset.paths, *named_inputs])
    guards.refuse_matrices(paths, [], dataset.context)
    result = changed(dataset, changes.steps())
    yield result
    with transaction(dataset.context) as files:
        write_side_files(result, changes, files)


def build(matrix: Matrix, options: LayoutOptions) -> Layout:
    return _built(_fitting_plan(matrix, options), matrix)


def built(member: Member, asked: LayoutOptions) -> Layout:
    """As `build`, with `--format same` and the notices that need to know how the member was stored."""
    matrix = member.read()
    findings = matrix.context.findings
    options = same_layout.resolved(asked, member.header)
    options.check()
    plan = _fitting_plan(matrix, options)
    report_replaced(member.header, options, plan, findings)
    report_unused(asked, plan, codec=None, findings=findings)
    report_negative_zeros(matrix, member.header, plan.layout)
    return _built(plan, matrix)


def _fitting_plan(matrix: Matrix, options: LayoutOptions) -> Plan:
    plan = checked_plan(matrix, options)
    hint = "`convert` can write it to a file without holding it in memory"
    matrix.context.budget.require(plan.nbytes, f"{plan.layout} in memory", hint)
    return plan


def _built(plan: Plan, matrix: Matrix) -> Layout:
    rows, cols = plan.shape
    row_labels, col_labels = matrix.notes.labels
    return replace(
        plan.build(),
        row_labels=row_labels and row_labels.padded(rows),
        col_labels=col_labels and col_labels.padded(cols),
        symmetry=matrix.symmetry if rows == cols else "general",
        comments=tuple(matrix.notes.comments),
    )
