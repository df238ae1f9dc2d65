"""The columns of labels, such as a cell's cluster, that one side of a comparison lacks or has otherwise."""

import cmath
import math
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

from spio_cli.analysis.label_marks import texts_fingerprint
from spio_cli.checks.compare.entries import Tolerance
from spio_cli.codecs.features import as_features, made_unique
from spio_cli.codecs.spec import CodecSpec
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, TypedColumn

_LONGEST_SHOWN = 40


def first_label_difference(
    left: Labels, right: Labels, tolerance: Tolerance | None = None, *, has_own_gaps: bool = False
) -> str | None:
    """A gene may go by its name in one file and by its id in the other.

    `has_own_gaps` says that neither side has had to spell a missing cell as an empty one.
    """
    pairs = {"label": (left.columns.get("gene_ids", left.ids), right.columns.get("gene_ids", right.ids))}
    if ("gene_ids" in left.columns) == ("gene_ids" in right.columns) or left.ids == right.ids:
        pairs = {"label": (left.ids, right.ids)}
    shared = [(name, (left.columns[name], right.columns[name])) for name in left.columns if name in right.columns]
    for name, columns in (*pairs.items(), *shared):
        own_cells, other_cells = (_cells(column, has_own_gaps) for column in columns)
        for position, (own, other) in enumerate(zip(own_cells, other_cells, strict=True)):
            if own[0] != other[0] and not _are_same_numbers(own[1], other[1], tolerance):
                first, second = ("none" if text is None else repr(text[:_LONGEST_SHOWN]) for text, _ in (own, other))
                return f"{position}, counting from 0, has the {name} {first}, and {second}"
    return None


def _cells(column: Column, has_own_gaps: bool) -> Iterator[tuple[str | None, Any]]:
    """Each one's text, and its number if it is one. Among numbers, a gap is NaN."""
    if not isinstance(column, TypedColumn):
        return zip(column, repeat(None))
    values = column.plain()
    numbers = repeat(None) if isinstance(values, Texts) else values.tolist()
    gaps = repeat(False) if column.gaps is None else column.gaps.tolist()
    missing = (None if has_own_gaps else "", None if isinstance(values, Texts) else math.nan)
    return (missing if gap else (text, number) for text, number, gap in zip(column, numbers, gaps, strict=False))


def _are_same_numbers(own: Any, other: Any, tolerance: Tolerance | None) -> bool:
    """Whole numbers, such as those of clusters, get no tolerance."""
    if own is None or other is None:
        return False
    if own == other or (cmath.isnan(own) and cmath.isnan(other)):
        return True
    if tolerance is None or (isinstance(own, int) and isinstance(other, int)) or cmath.isinf(other):
        return False
    return 0 < abs(own - other) <= (tolerance.atol or 0) + (tolerance.rtol or 0) * abs(other)


def missing_columns(having: Labels, lacking: Labels, *, is_same_format: bool) -> list[str]:
    names = [name for name in having.columns if name not in lacking.columns]
    if is_same_format:
        return names
    marks = {name: texts_fingerprint(having.columns[name]) for name in names}
    if "name" in marks and made_unique(Texts.of(having.columns["name"])) == lacking.ids:  # as scanpy keeps them
        del marks["name"]
    return not_kept_otherwise(marks, lacking, ids=texts_fingerprint(having)) if marks else []


def not_kept_otherwise(marks: Mapping[str, str], lacking: Labels, *, ids: str) -> list[str]:
    """Another format may call a column otherwise, or have filled it in unasked. Columns go by their fingerprints."""
    filled_in = [as_features(Labels(lacking.ids)).columns["type"], [""] * len(lacking)]
    known = {ids, *map(texts_fingerprint, [lacking.ids, *lacking.columns.values(), *filled_in])}
    return [name for name, mark in marks.items() if mark not in known]


def has_room_for_column(codec: CodecSpec, axis: int, name: str) -> bool:
    held = codec.label_columns[axis]
    return held is None or name in held
