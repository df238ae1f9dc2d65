"""The way from a dataset to its files, first tried with the entries streaming from the input to the output.

Steps, layouts and codecs declare whether one pass is enough for them, so only the input itself can be a surprise.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from spio_cli.assembly.assemble import stored_entry_bytes
from spio_cli.codecs.objects import StoredObject, no_labels
from spio_cli.core.findings import Findings
from spio_cli.core.names import VALUE_TYPES
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.orienting import is_swapped, oriented
from spio_cli.files.paths import can_create
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.matrix.stores import Surprise
from spio_cli.saving.plans.members import options_for, refuse_too_large
from spio_cli.saving.report import Conversion
from spio_cli.saving.target import Target
from spio_cli.transforms.registry import LIKENING, SELECTION, TRANSPOSE, Step

# Below this, starting again would cost more than streaming could save.
LEAST_ENTRIES = 1 << 17
# A count that the file's size does not bear out must not make room for itself in the output.
_MOST_ENTRIES_A_BYTE = 16

Way = Callable[[Dataset], Conversion]


def streaming_first(way: Way, dataset: Dataset, steps: Sequence[Step], target: Target) -> Conversion:
    if (stored := _streamable(dataset, steps, target)) and (report := try_streaming(way, dataset, stored)):
        return report
    refuse_too_large(dataset, target)
    if not any(step.transform.knows_axes for step in steps):  # then entries can be swapped as they are read
        dataset = oriented(dataset, target.codec.axes)
    return way(dataset)


def try_streaming(way: Way, dataset: Dataset, stored: StoredObject) -> Conversion | None:
    """None after a surprise, with nothing written and nothing reported."""
    from spio_cli.assembly.streaming import streamed

    of_scan = Findings()
    context = dataset.context.with_findings(Findings())
    main = dataset.require_main().holding(streamed(stored, context, findings=of_scan))
    try:
        report = way(replace(dataset, main=main, context=context))
    except Surprise:
        return None
    findings = dataset.context.findings
    findings.absorb(of_scan)
    findings.absorb(context.findings)
    return replace(report, notices=findings.all())


def _streamable(dataset: Dataset, steps: Sequence[Step], target: Target) -> StoredObject | None:
    """There must be one object, whose header gives the shape and the count, and both ends must be able to restart."""
    main = dataset.main
    if not (main and main.origin and main.origin.path and main.is_as_stored and dataset.contents):
        return None
    stored = main.origin.stored
    file_bytes = dataset.contents.source.file_bytes or 0
    if not LEAST_ENTRIES <= (stored.header.nnz or 0) <= _MOST_ENTRIES_A_BYTE * file_bytes or stored.is_held:
        return None
    if _is_cut_first(stored, steps, dataset):
        return stored if not target.names.is_stream and can_create(target.names.matrix[0]) else None
    # A fault in the input is reported before an output that cannot be made.
    if target.names.is_stream or target.room.followers(dataset) or not can_create(target.names.matrix[0]):
        return None
    from spio_cli.assembly.streaming import can_stream

    codec = target.codec
    layout = options_for(main, target).layout or "csr"
    has_named_nodes = codec.labels == "nodes" and stored.labels is not no_labels
    reads_twice = target.write.verify or "fixture" in target.write.given or target.names.numbered or has_named_nodes
    may_be_whole = stored.header.dtype.kind not in "fc" or bool(target.changes.given.keys() & {"pattern", "dtype"})
    reads_twice = reads_twice or (codec.streams_only_floats and target.variant is not None and may_be_whole)
    reads_twice = reads_twice or (
        stored.header.layout in codec.restores_types and stored.header.dtype.name not in VALUE_TYPES
    )
    is_one_pass = codec.streams and LAYOUTS[layout].streams and all(step.transform.streams for step in steps)
    turns = [layout == "csc" or codec.by_columns, is_swapped(dataset, codec.axes)]
    turns += [step.transform is TRANSPOSE for step in steps]
    by_columns = sum(turns) % 2 == 1
    return stored if is_one_pass and not reads_twice and can_stream(stored.header, by_columns=by_columns) else None


def _is_cut_first(stored: StoredObject, steps: Sequence[Step], dataset: Dataset) -> bool:
    """A selection from more than memory holds keeps only its result, with which anything can be done."""
    from spio_cli.assembly.streaming import can_stream

    header = stored.header
    is_large = (header.nnz or 0) > dataset.context.budget.capacity(stored_entry_bytes(header))
    is_one_pass = bool(steps) and steps[0].transform in (SELECTION, LIKENING) and not steps[0].reads_entries
    return is_large and is_one_pass and can_stream(header)
