"""The labels of joined matrices: one after the other along an axis that grows, and matched along a shared one."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.features import GENE_FACTS, made_unique
from spio_cli.codecs.names import stem_of
from spio_cli.core.errors import RequestError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed
from spio_cli.matrix.aligning import gene_ids, intersection_of, merged_column, places_of, union_of
from spio_cli.matrix.labels import ABSENT, Labels, column_taken
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, TypedColumn, chained

_SOURCE = "source"
_OLD_IDS = "/ids"  # no file has a column of this name
_NO_NAMES = re.compile(r"outs|matrix|(filtered|raw)_(feature|gene|peak)_bc_matri(x|ces)")


class Table(NamedTuple):
    """One input's labels along an axis."""

    path: str
    name: str  # that tells the input from the others
    labels: Labels


def short_names(paths: Sequence[str]) -> list[str]:
    """The files' stems; or, if those do not tell them apart, the parts of their paths that do."""
    steps = [stem_of(os.path.abspath(path)).split(os.sep) for path in paths]
    steps = [[part for part in parts if not _NO_NAMES.fullmatch(part)] for parts in steps]
    names = [parts[-1] for parts in steps]
    if len(set(names)) < len(set(map(tuple, steps))):
        shared = set(steps[0]).intersection(*steps[1:])
        names = ["_".join(part for part in parts if part not in shared) or parts[-1] for parts in steps]
    taken: set[str] = set()
    return [_claimed(name, taken) for name in names]


def chained_labels(tables: Sequence[Table], noun: str, findings: Findings) -> Labels:
    """A column that an input lacks has gaps there."""
    first = tables[0].labels
    names = dict.fromkeys(name for table in tables for name in table.labels.columns)
    columns = {name: _chained_column(tables, name) for name in names}
    source = next(name for name in _numbered(_SOURCE) if name not in columns)
    codes = np.repeat(np.arange(len(tables), dtype=np.int32), [len(table.labels) for table in tables])
    columns[source] = TypedColumn.of_categories(codes, Texts(table.name for table in tables))
    return first.with_columns(columns, ids=_told_apart(tables, noun, findings))


def shared_labels(tables: Sequence[Table], align: str | None, noun: str, findings: Findings) -> Labels:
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


def _shared_ids(tables: Sequence[Table], align: str | None, noun: str) -> Texts:
    every = [table.labels for table in tables]
    if align is None:
        _require_same_ids(tables, noun)
    if all(labels.ids == every[0].ids for labels in every):
        return every[0].ids
    if not (ids := union_of(every) if align == "union" else intersection_of(every)):
        raise RequestError(f"no {noun} id is in every input", hint="--align union keeps those of all")
    return ids


def _matched(tables: Sequence[Table], ids: Texts, noun: str, findings: Findings) -> Labels:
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


def _require_same_ids(tables: Sequence[Table], noun: str) -> None:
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


def _chained_column(tables: Sequence[Table], name: str) -> Column:
    whole = chained([table.labels.columns[name] for table in tables if name in table.labels.columns])
    is_here = np.repeat([name in table.labels.columns for table in tables], [len(table.labels) for table in tables])
    return whole if is_here.all() else column_taken(whole, np.where(is_here, np.cumsum(is_here) - 1, ABSENT))


def _told_apart(tables: Sequence[Table], noun: str, findings: Findings) -> Texts:
    inputs_with = Counter(name for table in tables for name in set(table.labels))
    colliding = {name for name, inputs in inputs_with.items() if inputs > 1}
    if colliding:
        message = f"a {noun} id that is in several inputs gets its input's name as a suffix"
        findings.add("note", "labels_repeated", message, count=len(colliding))
    taken = set(inputs_with)
    return Texts(
        _claimed(f"{name}-{table.name}", taken) if name in colliding else name
        for table in tables
        for name in table.labels
    )


def _numbered(name: str) -> Iterator[str]:
    return chain([name], (f"{name}_{number}" for number in count(2)))


def _claimed(name: str, taken: set[str]) -> str:
    free = next(each for each in _numbered(name) if each not in taken) if name in taken else name
    taken.add(free)
    return free
