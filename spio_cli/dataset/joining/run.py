"""`joined`: one dataset from those of several files, with the companions that keep their meaning."""

from collections.abc import Mapping, Sequence

from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, UsageError, naming, unknown_name
from spio_cli.core.names import ALIGNMENTS, JOINS
from spio_cli.dataset.changing import changed
from spio_cli.dataset.joining.companions import from_several, joined_companions, joined_extras
from spio_cli.dataset.joining.inputs import Given, Joining, held, read_inputs
from spio_cli.dataset.joining.labels import joined_labels, model_for
from spio_cli.dataset.joining.stacking import NOUNS, PICKS, NamedMatrix, stacked
from spio_cli.dataset.loading import Input
from spio_cli.dataset.model import Dataset
from spio_cli.matrix import derive
from spio_cli.matrix.labels import Labels
from spio_cli.transforms.registry import LIKENING, Step


def joined(
    sources: Sequence[Input] | Mapping[str, Input], how: Joining, reading: ReadOptions, context: Context
) -> Dataset:
    """Where codecs know their axes, `along` speaks of those of the first such input."""
    if how.along not in JOINS:
        raise unknown_name("value of --along", how.along, JOINS)
    if how.align not in (None, *ALIGNMENTS):
        raise unknown_name("value of --align", how.align, ALIGNMENTS)
    if how.align and how.along == "diagonal":
        raise UsageError("blocks along a diagonal share no axis, so there is none to --align")
    inputs = read_inputs(sources, how, reading, context)
    if how.align:
        _refuse_repeated_genes(inputs, how)
    rows, cols = (joined_labels([(each, each.matrix) for each in inputs], axis, how, context) for axis in (0, 1))
    shared = {axis: table for axis, table in enumerate((rows, cols)) if how.align and table and not how.grows(axis)}
    remarks = [_remark(table, inputs, axis) for axis, table in shared.items()]
    if shared:
        models = {axis: model_for(table, [each.matrix for each in inputs], axis) for axis, table in shared.items()}
        inputs = [_aligned(each, models) for each in inputs]
    way = how.duplicates if how.along == "sum" and how.duplicates in PICKS else how.along
    matrix = stacked([NamedMatrix(each.path, each.matrix) for each in inputs], way, context)
    matrix = derive.with_labels(matrix, (rows, cols))
    companions, stale = joined_companions(inputs, how, matrix)
    datasets = [each.dataset for each in inputs]
    stale_before = {old.member.label: old for each in datasets for old in each.stale}
    return Dataset(
        from_several(datasets[0].require_main(), matrix, position=0),
        context,
        companions=tuple(companions),
        extras=tuple(joined_extras(inputs, how)),
        paths=tuple(dict.fromkeys(path for each in datasets for path in each.paths)),
        passed_over=tuple(name for each in datasets for name in each.passed_over),
        axis_names=next((each.axis_names for each in datasets if each.axis_names), None),
        is_numbered_by_spio=any(each.is_numbered_by_spio for each in datasets),
        stale=(*stale, *stale_before.values()),
        remarks=tuple(remarks),
    )


def _refuse_repeated_genes(inputs: list[Given], how: Joining) -> None:
    """Samples that are joined along the wrong axis would get each gene twice, and share cells by chance barcodes."""
    names = inputs[0].dataset.axis_names or ()
    if "genes" not in names or len(inputs) < 2 or not how.grows(axis := names.index("genes")):
        return
    first, second = (each.matrix.notes.labels[axis] or () for each in inputs[:2])
    if 2 * len(set(first).intersection(second)) > max(len(first), len(second)):
        message = f"--along {how.along} would repeat the genes, which are the {NOUNS[axis]}s of {inputs[0].path}"
        raise RequestError(message, hint=f"--along {('cols', 'rows')[axis]} joins the cells")


def _remark(labels: Labels, inputs: list[Given], axis: int) -> str:
    names = inputs[0].dataset.axis_names
    fewest = min(each.matrix.shape[axis] for each in inputs)
    most = max(each.matrix.shape[axis] for each in inputs)
    each = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return f"{len(labels):,} {names[axis] if names else f'{NOUNS[axis]}s'} aligned from {each} an input"


def _aligned(given: Given, models: Mapping[int, Labels]) -> Given:
    step = Step(LIKENING, {"rows_like": models.get(0), "cols_like": models.get(1)}, flag="--align", words=[])
    with naming(given.path):
        return given._replace(dataset=held(changed(given.dataset, [step])))
