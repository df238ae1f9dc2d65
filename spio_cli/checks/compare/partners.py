"""Which object of one file stands for which of another, or of a manifest's line."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from spio_cli.codecs.contents import Contents
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed


class Outline(NamedTuple):
    """What an object is known by."""

    name: str | None
    shape: tuple[int, int] | None
    is_main: bool


def outlines(contents: Contents) -> list[Outline]:
    main = contents.main_matrix()
    return [Outline(stored.name, stored.header.shape, is_main=stored is main) for stored in contents.objects]


def partners(own: Sequence[Outline], other: Sequence[Outline]) -> dict[int, int]:
    """The position in `other` for each position in `own` that has a partner: by name, or by position and shape."""
    pairs = by_name(own, other)
    own_main = main_of(own)
    other_main = main_of(other)
    if own_main is not None and other_main is not None:
        have_namesakes = own_main in pairs and other_main in pairs.values()
        if not have_namesakes:  # the two matrices are compared whatever they are called, and whatever their shapes
            pairs = {left: right for left, right in pairs.items() if right != other_main}
            pairs[own_main] = other_main
    other_left = _by_shape(other, taken=set(pairs.values()))
    for shape, lefts in _by_shape(own, taken=set(pairs)).items():
        rights = other_left[shape]
        if len(lefts) == len(rights):
            pairs.update(zip(lefts, rights, strict=True))
        else:
            pairs.update((position, position) for position in set(lefts) & set(rights))
    return dict(sorted(pairs.items()))


def by_name(own: Sequence[Outline], other: Sequence[Outline]) -> dict[int, int]:
    others = _unique_names(other)
    return {position: others[name] for name, position in _unique_names(own).items() if name in others}


def main_of(objects: Sequence[Outline]) -> int | None:
    return next((position for position, outline in enumerate(objects) if outline.is_main), None)


def labels(objects: Sequence[Outline], positions: Sequence[int]) -> str:
    return listed([objects[position].name or f"object {position}" for position in positions])


def note_unpaired(
    own: Sequence[Outline], other: Sequence[Outline], pairs: dict[int, int], other_name: str, findings: Findings
) -> None:
    if alone := sorted(set(range(len(own))) - set(pairs)):
        findings.note("not_compared", f"not compared, since {other_name} has no partner for it: {labels(own, alone)}")
    if alone := sorted(set(range(len(other))) - set(pairs.values())):
        findings.note("not_compared", f"not compared, since only {other_name} has it: {labels(other, alone)}")


def _unique_names(objects: Sequence[Outline]) -> dict[str, int]:
    uses = Counter(outline.name for outline in objects)
    return {each.name: position for position, each in enumerate(objects) if each.name and uses[each.name] == 1}


def _by_shape(objects: Sequence[Outline], taken: set[int]) -> dict[tuple[int, int] | None, list[int]]:
    groups = defaultdict(list)
    for position, outline in enumerate(objects):
        if position not in taken:
            groups[outline.shape].append(position)
    return groups
