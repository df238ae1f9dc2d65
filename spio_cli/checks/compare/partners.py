"""Which object of one file stands for which of another, or of a manifest's line."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from spio_cli.codecs.beside import Role
from spio_cli.dataset.model import Dataset


class Listed(NamedTuple):
    """What an object is known by."""

    name: str | None
    shape: tuple[int, int] | None
    is_main: bool
    position: int
    is_dense: bool
    role: Role | None

    @property
    def label(self) -> str:
        return self.name or f"object {self.position}"


def listing(dataset: Dataset) -> list[Listed]:
    """All objects of its file, also those that --object has passed over."""
    assert dataset.contents
    main = dataset.contents.main_matrix()
    roles = {member.position: member.role for member in dataset.members}
    return [
        Listed(stored.name, stored.header.shape, stored is main, at, stored.header.layout == "dense", roles.get(at))
        for at, stored in enumerate(dataset.contents.objects)
    ]


def partners(own: Sequence[Listed], other: Sequence[Listed], *, by_name_only: bool) -> dict[int, int]:
    """The position in `other` for each position in `own` that has a partner: by name, by role, or by shape."""
    pairs = by_name(own, other)
    if by_name_only:
        return pairs
    own_main = main_of(own)
    other_main = main_of(other)
    if own_main is not None and other_main is not None:
        have_namesakes = own_main in pairs and other_main in pairs.values()
        if not have_namesakes:  # the two matrices are compared whatever they are called, and whatever their shapes
            pairs = {left: right for left, right in pairs.items() if right != other_main}
            pairs[own_main] = other_main
    for role in (Role.RHS, Role.SOLUTION, Role.GUESS):
        lefts = [each.position for each in unpaired(own, pairs) if each.role is role]
        rights = [each.position for each in unpaired(other, pairs.values()) if each.role is role]
        if len(lefts) == len(rights) == 1:
            pairs[lefts[0]] = rights[0]
    other_left = _by_shape(other, taken=set(pairs.values()))
    for shape, lefts in _by_shape(own, taken=set(pairs)).items():
        rights = other_left[shape]
        if len(lefts) == len(rights):
            pairs.update(zip(lefts, rights, strict=True))
        else:
            pairs.update((position, position) for position in set(lefts) & set(rights))
    return dict(sorted(pairs.items()))


def by_name(own: Sequence[Listed], other: Sequence[Listed]) -> dict[int, int]:
    others = _unique_names(other)
    return {position: others[name] for name, position in _unique_names(own).items() if name in others}


def main_of(objects: Sequence[Listed]) -> int | None:
    return next((position for position, each in enumerate(objects) if each.is_main), None)


def unpaired(objects: Sequence[Listed], paired: Collection[int]) -> list[Listed]:
    return [each for each in objects if each.position not in paired]


def _unique_names(objects: Sequence[Listed]) -> dict[str, int]:
    uses = Counter(each.name for each in objects)
    return {each.name: position for position, each in enumerate(objects) if each.name and uses[each.name] == 1}


def _by_shape(objects: Sequence[Listed], taken: set[int]) -> dict[tuple[int, int] | None, list[int]]:
    groups = defaultdict(list)
    for position, each in enumerate(objects):
        if position not in taken:
            groups[each.shape].append(position)
    return groups
