"""`changed`: apply steps to a dataset's matrix, and let all else in it follow."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from spio_cli.codecs.beside import NO_AXES, Role
from spio_cli.core.errors import RequestError
from spio_cli.dataset.following import Change, followed, followed_extra
from spio_cli.dataset.model import Dataset, Member, Stale
from spio_cli.dataset.roles import settled_without_main
from spio_cli.matrix.matching import is_same_operator
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.registry import LIKENING, TRANSPOSE, Step


def changed(dataset: Dataset, steps: Iterable[Step]) -> Dataset:
    for step in steps:
        dataset = _after_each_system(step, dataset) if step.transform.moves else _after(step, dataset)
    return dataset


def _after_each_system(step: Step, dataset: Dataset) -> Dataset:
    """Without a main matrix, those of another shape are systems of their own, each with its own order or scaling."""
    apart = [member for member in dataset.companions if member.axes == NO_AXES]
    if dataset.main or not any(member.role is Role.MATRIX and not member.is_dense for member in apart):
        return _after(step, dataset)
    together = tuple(member for member in dataset.companions if member.axes != NO_AXES)
    first = _after(step, replace(dataset, companions=together))
    others = replace(dataset, companions=tuple(settled_without_main(apart)), stale=())
    others = _after_each_system(step, others)
    companions = [*first.companions, *(replace(member, axes=NO_AXES) for member in others.companions)]
    companions.sort(key=lambda member: member.position)
    return replace(first, companions=tuple(companions), stale=(*first.stale, *others.stale), has_several_systems=True)


def _after(step: Step, dataset: Dataset) -> Dataset:
    lead = dataset.lead
    if lead.is_placeholder and step.reads_entries:
        dataset.require_main()
    with lead.blamed(dataset.words):
        old = lead.read()
        if step.transform is LIKENING:
            step = _with_ids(step, dataset, old)
        result = step.apply(old)
    new, effect, remarks = (result, None, ()) if isinstance(result, Matrix) else result
    change = Change(
        flag=step.flag,
        effect=effect,
        is_transpose=step.transform is TRANSPOSE,
        shape=old.shape,
        alters=cache(lambda: step.transform.alters and not is_same_operator(old, new)),
        has_rhs=any(member.role is Role.RHS for member in dataset.companions),
        has_main=dataset.main is not None,
    )
    outcomes = [
        lead.holding(new) if member is lead else _companion_after(step, change, member, dataset)
        for member in dataset.companions
    ]
    return replace(
        dataset,
        main=dataset.main and lead.holding(new),
        companions=tuple(outcome for outcome in outcomes if isinstance(outcome, Member)),
        stale=(*dataset.stale, *(outcome for outcome in outcomes if isinstance(outcome, Stale))),
        extras=tuple(followed_extra(extra, change) for extra in dataset.extras),
        effects=(*dataset.effects, effect) if effect else dataset.effects,
        remarks=(*dataset.remarks, *remarks),
        words=(*dataset.words, *step.words),
    )


def _with_ids(step: Step, dataset: Dataset, matrix: Matrix) -> Step:
    """A transform reads no matrix file, so it gets the ids themselves."""
    from spio_cli.dataset.likeness import ids_like

    origin = dataset.lead.origin
    is_a_list = origin and origin.codec and origin.codec.labels == "nodes"
    if origin and is_a_list and origin.stored.header.base and not any(matrix.notes.labels):
        message = f"its numbers are read as indices from 1, and {step.flag} needs them as ids"
        raise RequestError(message, hint="pass --input-dialect named, without --input-base")
    models = enumerate(step.arguments.items())
    ids = {name: None if model is None else ids_like(model, axis, dataset) for axis, (name, model) in models}
    return step._replace(arguments=ids)


def _companion_after(step: Step, change: Change, member: Member, dataset: Dataset) -> Member | Stale:
    """Without a main matrix, a step that leaves rows and columns where they are is for each matrix alike."""
    is_subject = dataset.main is None and member.role is Role.MATRIX
    if is_subject and not step.transform.moves and not change.is_transpose:
        with member.blamed(dataset.words):
            result = step.apply(member.read())
        assert isinstance(result, Matrix)
        return member.holding(result)
    if change.effect and member.axes == NO_AXES and not member.is_dense:
        message = f"{member.label} shares no rows or columns with {dataset.lead.label}, and stays as it is"
        dataset.context.findings.note("object_unchanged", message)
    return followed(member, change)
