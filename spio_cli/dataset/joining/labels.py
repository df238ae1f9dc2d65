"""The labels of joined matrices: one after the other along an axis that grows, and matched along a shared one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.features import GENE_FACTS, made_unique, side_labels_or_numbers
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed
from spio_cli.dataset.joining.inputs import Given, Joining
from spio_cli.dataset.joining.names import claimed, numbered
from spio_cli.dataset.joining.stacking import NOUNS
from spio_cli.matrix.aligning import gene_ids, intersection_of, merged_column, places_of, union_of
from spio_cli.matrix.labels import ABSENT, Labels, column_taken
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, TypedColumn, chained

_SOURCE = "source"
_OLD_IDS = "/ids"  # no file has a column of this name


class _Table(NamedTuple):
    """One input's labels along an axis."""

    path: str
    name: str  # that tells the input from the others
    labels: Labels


def joined_labels(pieces: list[tuple[Given, Matrix]], axis: int, how: Joining, context: Context) -> Labels | None:
    noun = NOUNS[axis]
    grows = how.grows(axis)
    tables = [_Table(each.path, each.name, labels) for each, matrix in pieces if (labels := matrix.notes.labels[axis])]
    bare = next((each.path for each, matrix in pieces if matrix.shape[axis] and not matrix.notes.labels[axis]), None)
    if bare and how.align and not grows:
        hint = "--input-dialect named takes the numbers in a list of edges for ids"
        raise RequestError(f"its {noun}s have no labels to --align by", file=bare, hint=hint)
    if not tables:
        return None
    if grows and bare:
        context.findings.note("assumed", f"the {noun}s of {bare} have no labels, so they are numbered from 0")
        tables = [_Table(each.path, each.name, side_labels_or_numbers(matrix, axis)) for each, matrix in pieces]
    if grows:
        return _chained(tables, noun, context.findings)
    return _shared(tables, how.align, noun, context.findings)


def model_for(shared: Labels, matrices: Sequence[Matrix], axis: int) -> Labels:
    """What each matrix is matched with: by the genes' ids only if the shared labels were."""
    tables = [matrix.notes.labels[axis] for matrix in matrices]
    return shared if all(table and gene_ids(table) for table in tables) else shared.with_columns({})


def _chained(tables: Sequence[_Table], noun: str, findings: Findings) -> Labels:
    first = tables[0].labels
    columns = chained_columns([table.labels for table in tables])
    source = next(name for name in numbered(_SOURCE) if name not in columns)
    codes = np.repeat(np.arange(len(tables), dtype=np.int32), [len(table.labels) for table in tables])
    columns[source] = TypedColumn.of_categories(codes, Texts(table.name for table in tables))
    return first.with_columns(columns, ids=_told_apart(tables, noun, findings))


def _shared(tables: Sequence[_Table], align: str | None, noun: str, findings: Findings) -> Labels:
    """Genes are matched by their ids if all inputs have those, also where they go by their names."""
    keys = [key for table in tables if (key := gene_ids(table.labels))]
    if len(keys) < len(tables) or all(table.labels == tables[0].labels for table in tables):
        return _matched(tables, _shared_ids(tables, align, noun), noun, findings)
    by_id = [
        table._replace(labels=table.labels.with_columns({_OLD_IDS: table.labels.ids} | table.labels.columns, ids=key))
        for table, key in zip(tables, keys, strict=True)
    ]
    matched = _matched(by_id, _shared_ids(by_id, align, noun), noun, findings)
    columns = dict(matched.columns)
    return matched.with_columns(columns, ids=made_unique(Texts.of(columns.pop(_OLD_IDS))))


def _shared_ids(tables: Sequence[_Table], align: str | None, noun: str) -> Texts:
    every = [table.labels for table in tables]
    if align is None:
        _require_same_ids(tables, noun)
    if all(labels.ids == every[0].ids for labels in every):
        return every[0].ids
    if not (ids := union_of(every) if align == "union" else intersection_of(every)):
        raise RequestError(f"no {noun} id is in every input", hint="--align union keeps those of all")
    return ids


def _matched(tables: Sequence[_Table], ids: Texts, noun: str, findings: Findings) -> Labels:
    """A column on which the inputs disagree is about each of them, and not about the ids."""
    distinct = [table for at, table in enumerate(tables) if not at or table.labels != tables[at - 1].labels]
    first = tables[0].labels
    if len(distinct) == 1 and first.ids == ids:
        return first
    places = []
    for table in distinct:
        with naming(table.path):
            places.append(places_of(ids, table.labels.ids, noun))
    columns = {}
    disputed = []
    for name in dict.fromkeys(name for table in distinct for name in table.labels.columns):
        having = [at for at, table in enumerate(distinct) if name in table.labels.columns]
        own = [distinct[at].labels.columns[name] for at in having]
        column, is_agreed = merged_column(own, [places[at] for at in having])
        if (
            is_agreed or name in (*GENE_FACTS, _OLD_IDS) or not first.has_own_names
        ):  # a gene may have been renamed between two references
            columns[name] = column
        else:
            disputed.append(repr(name))
    if disputed:
        findings.note(
            "labels_left", f"the {noun} labels' {listed(disputed)} differ between the inputs, and are left out"
        )
    return first.with_columns(columns, ids=ids)


def _require_same_ids(tables: Sequence[_Table], noun: str) -> None:
    first = tables[0]
    for path, _, labels in tables[1:]:
        if labels.ids != first.labels.ids:
            pairs = enumerate(zip(labels, first.labels, strict=False))
            differences = (
                f"{noun} {at} has the label {own[:40]!r}, but {theirs[:40]!r} in {first.path}"
                for at, (own, theirs) in pairs
                if own != theirs
            )
            message = next(differences, f"it has {len(labels):,} {noun}s, but {first.path} has {len(first.labels):,}")
            raise RequestError(message, file=path, hint="--align union or --align intersection matches them by id")


def chained_columns(tables: Sequence[Labels]) -> dict[str, Column]:
    """A column that a table lacks has gaps there."""
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table.columns):
        whole = chained([table.columns[name] for table in tables if name in table.columns])
        is_here = np.repeat([name in table.columns for table in tables], list(map(len, tables)))
        columns[name] = (
            whole if is_here.all() else column_taken(whole, np.where(is_here, np.cumsum(is_here) - 1, ABSENT))
        )
    return columns


def _told_apart(tables: Sequence[_Table], noun: str, findings: Findings) -> Texts:
    inputs_with = Counter(name for table in tables for name in set(table.labels))
    colliding = {name for name, inputs in inputs_with.items() if inputs > 1}
    if colliding:
        message = f"a {noun} id that is in several inputs gets its input's name as a suffix"
        findings.add("note", "labels_repeated", message, count=len(colliding))
    taken = set(inputs_with)
    return Texts(
        claimed(f"{name}-{table.name}", taken) if name in colliding else name
        for table in tables
        for name in table.labels
    )
