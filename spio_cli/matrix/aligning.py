"""Match the rows or columns of matrices by their ids."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.matrix.labels import ABSENT, Labels, column_taken
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, chained

_REPEATED = -2


def places_of(wanted: Texts, own: Texts, noun: str) -> Array:
    """Where each of the wanted ids stands among the own ones, or ABSENT."""
    if wanted == own:
        return np.arange(len(own))
    places: dict[str, int] = {}
    for position, name in enumerate(own):
        places[name] = _REPEATED if name in places else position
    found = np.fromiter((places.get(name, ABSENT) for name in wanted), np.int64, count=len(wanted))
    if len(unclear := np.flatnonzero(found == _REPEATED)):
        message = f"several {noun}s have the id {wanted[unclear[0]][:40]!r}, so they cannot be matched by it"
        raise RequestError(message, hint="give distinct ids with --row-labels or --col-labels")
    return found


def places_like(model: Labels, own: Labels, noun: str) -> Array:
    """A gene goes by its name in AnnData, and by its id in 10x. Names may be shared or made up, so ids come first."""
    ours = gene_ids(own)
    theirs = gene_ids(model)
    if ours and theirs:
        return places_of(theirs, ours, noun)
    keys = [(model.ids, own.ids), *([(theirs or model.ids, ours or own.ids)] if ours or theirs else [])]
    wanted, have = max(keys, key=lambda pair: len(set(pair[0]).intersection(pair[1]))) if keys[1:] else keys[0]
    return places_of(wanted, have, noun)


def gene_ids(labels: Labels) -> Texts | None:
    """Those in a column, if each row has its own."""
    column = labels.columns.get("probe_ids") or labels.columns.get("gene_ids")
    return Texts.of(column) if column and len(set(column) - {""}) == len(column) else None


def union_of(tables: Sequence[Labels]) -> Texts:
    """In the order in which they first appear."""
    return Texts(dict.fromkeys(chain.from_iterable(tables)))


def intersection_of(tables: Sequence[Labels]) -> Texts:
    """In the order of the first."""
    shared = set(tables[0]).intersection(*tables[1:])
    return Texts(name for name in dict.fromkeys(tables[0]) if name in shared)


def merged_column(columns: Sequence[Column], places: Sequence[Array]) -> tuple[Column, bool]:
    """Each id's value from the first column that has a place for it; and whether all the others agree."""
    whole = chained(columns)
    starts = np.cumsum([0, *map(len, columns)])
    chosen = np.full(len(places[0]), ABSENT)
    agrees = True
    for start, own in zip(starts, places, strict=False):
        is_here = own != ABSENT
        both = np.flatnonzero(is_here & (chosen != ABSENT))
        agrees = agrees and whole.taken(chosen[both]) == whole.taken(start + own[both])
        chosen = np.where(is_here & (chosen == ABSENT), start + own, chosen)
    return column_taken(whole, chosen), agrees
