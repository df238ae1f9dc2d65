"""One conversion, from a dataset that is loaded to its files and the report on them."""

import time

from spio_cli.core.arrays import type_name
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.orienting import oriented
from spio_cli.files.transaction import transaction
from spio_cli.layouts.shared.base import index_types
from spio_cli.saving.labelling import with_old_indices
from spio_cli.saving.plans.members import Plans, plan_members
from spio_cli.saving.plans.notices import report_unused_seed
from spio_cli.saving.report import Conversion
from spio_cli.saving.request import Request
from spio_cli.saving.side_files import write_side_files
from spio_cli.saving.streaming import streaming_first
from spio_cli.saving.target import Target, settled
from spio_cli.saving.writing import Writer
from spio_cli.transforms.shared.effects import Reordered


def converted(dataset: Dataset, request: Request) -> Conversion:
    steps = request.changes.steps()
    target = settled(request, dataset)
    if dataset.lead.origin:  # a generator has a use of its own for the seed
        report_unused_seed(request.changes, dataset.context.findings)
    if not steps:
        return streaming_first(lambda loaded: save(loaded, target), dataset, steps, target)
    from spio_cli.dataset.changing import changed

    return streaming_first(lambda loaded: save(changed(loaded, steps), target), dataset, steps, target)


def save(dataset: Dataset, target: Target) -> Conversion:
    """Plan each member for the target's codec, and write all files in one transaction."""
    dataset = oriented(with_old_indices(dataset, target), target.codec.axes, target.changes.given)
    extras = target.room.extras(dataset)
    plans = plan_members(dataset, target)
    with transaction(dataset.context, sync=target.sync) as files:
        writer = Writer(dataset, target, extras, files)
        if target.names.numbered:
            from spio_cli.saving.parts import write_parts

            write_parts(plans.planned, writer)
        else:
            writer.write([each.output for each in plans.planned], target.output)
        write_side_files(dataset, target.changes, files)
    return _report(dataset, target, plans, writer)


def _report(dataset: Dataset, target: Target, plans: Plans, writer: Writer) -> Conversion:
    context = dataset.context
    first = plans.planned[0].output
    plan = first.plan
    index_type, pointer_type = index_types(plan.arrays)
    reordering = next((effect for effect in dataset.effects if isinstance(effect, Reordered)), None)
    return Conversion(
        file=dataset.name,
        input_codec=dataset.contents.codec.name if dataset.contents and dataset.name else None,
        output=str(target.output),
        codec=target.codec.name,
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
        file_bytes=writer.file_bytes,
        objects=len(plans.planned) + sum(extra.kind == "object" for extra in target.room.extras(dataset)),
        in_bands=context.ledger.has_spilled,
        seconds=time.perf_counter() - context.ledger.started,
        notices=context.findings.all(),
        parts=writer.parts,
        bandwidth_before=reordering.bandwidth_before if reordering else None,
        bandwidth_after=reordering.bandwidth_after if reordering else None,
        left_out=plans.left_out,
        remarks=list(dict.fromkeys([*dataset.remarks, *writer.remarks])),
    )
