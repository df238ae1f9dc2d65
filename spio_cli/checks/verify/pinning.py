"""`--manifest --update`: the manifest with new lines for the files that have changed."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from spio_cli.checks.compare.losses import NOUNS
from spio_cli.checks.verify.drift import label_drift, matrix_drift
from spio_cli.checks.verify.manifest import Pinned, PinnedLabels, pin_of
from spio_cli.core.context import Context
from spio_cli.files.transaction import transaction


class Update(NamedTuple):
    file: str
    action: Literal["added", "changed", "removed"]
    reasons: Sequence[str] = ()


def update_manifest(
    path: str, pins: list[Pinned], replaced: list[tuple[Pinned | None, dict[str, Any] | None]]
) -> list[Update]:
    """`replaced` pairs old pins with new records of `info`; an added file lacks the one, and a removed one the other.

    A line that still holds keeps its bytes and its place, so that a review shows only what has changed.
    """
    lines: dict[object, bytes] = {pin: pin.line for pin in pins}
    updates = []
    for old, record in replaced:
        if record is None:
            assert old
            del lines[old]
            updates.append(Update(old.file, "removed"))
            continue
        new = pin_of(record)
        assert new
        reasons = list(_reasons(old, new)) if old else []
        if old and not reasons:
            continue
        is_same_file = old is not None and old.is_at(new.file)
        name = json.loads(old.line)["file"] if old and is_same_file else record["file"]
        lines[old or new] = json.dumps(record | {"file": name}, allow_nan=False).encode()
        updates.append(Update(new.file, "changed" if old else "added", reasons))
    if updates:
        with transaction(Context(), sync=True) as files, files.sink(path) as sink:
            sink.write(b"".join(line + b"\n" for line in lines.values()))
    return updates


def _reasons(old: Pinned, new: Pinned) -> Iterator[str]:
    if not old.is_at(new.file):
        yield f"it was {old.file}"
    # The numbers of a graph's nodes go by the order of its lines, which is no change.
    if not (old.graph_fingerprint and old.graph_fingerprint == new.graph_fingerprint):
        yield from _of_main_matrix(old, new)
    yield from _of_label_columns(old, new)
    yield from _of_other_objects(old, new)


def _of_main_matrix(old: Pinned, new: Pinned) -> Iterator[str]:
    if old.fingerprint != new.fingerprint:
        yield matrix_drift(old.figures, new.figures)
    for noun, before, after in zip(NOUNS, old.labels, new.labels, strict=True):
        if before and after and before.fingerprint != after.fingerprint:
            yield f"{noun} labels: {label_drift(before.figures, after.figures)}"
        elif bool(before) != bool(after):
            yield f"{noun} labels {'added' if after else 'removed'}"


def _of_label_columns(old: Pinned, new: Pinned) -> Iterator[str]:
    for noun, before, after in zip(NOUNS, old.labels, new.labels, strict=True):
        if before and after and before.columns != after.columns:
            names = sorted({name for name, _ in set(before.columns) ^ set(after.columns)})
            yield f"{noun} labels: {', '.join(map(repr, names))}"


def _of_other_objects(old: Pinned, new: Pinned) -> Iterator[str]:
    before_objects = _other_objects(old)
    after_objects = _other_objects(new)
    for label in before_objects | after_objects:
        if label not in before_objects or label not in after_objects:
            yield f"{label} {'added' if label in after_objects else 'removed'}"
        elif before_objects[label][0] != after_objects[label][0]:
            yield f"{label} changed"
        elif before_objects[label] != after_objects[label]:
            yield f"labels of {label} {'changed' if any(before_objects[label][1]) else 'added'}"


def _other_objects(pin: Pinned) -> dict[str, tuple[str, tuple[PinnedLabels | None, ...]]]:
    marks = zip(pin.objects, pin.fingerprints, pin.object_labels, strict=True)
    return {listed.label: (mark, labels) for listed, mark, labels in marks if mark and not listed.is_main}
