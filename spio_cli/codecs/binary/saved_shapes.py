"""The shape of a matrix, as the other arrays of its container hint at it."""

import re
from collections.abc import Iterator
from itertools import islice, permutations

from spio_cli.codecs.binary.named_arrays import Arrays, group_of, whole_numbers
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.matrix.band import Shape

_COUNT_OF_ENTRIES = r"(?i)(?:.*[/_.])?(?:nnz|nz|nzmax|n_s|num_edges\w*)"
_MOST_OFFERED = 6
_MOST_COMBINED = 40


def possible_sides(others: Arrays, beside: str, entries: int) -> dict[str, list[int]]:
    """The whole numbers in its group or above it, and the lengths of the arrays in its group."""
    group = group_of(beside)
    sides = {}
    for name, array in others.items():
        if array.size <= 2 and group.startswith(group_of(name)) and not re.fullmatch(_COUNT_OF_ENTRIES, name):
            sides[name] = whole_numbers(array)
        elif array.size > 2 and group_of(name) == group and entries not in array.shape:
            sides[f"the length of {name}"] = [array.size if array.is_flat else array.shape[0]]
    return {name: numbers for name, numbers in sides.items() if numbers}


def refuse_larger(sides: dict[str, list[int]], least: Shape, *, fixed_axis: int | None, is_graph: bool) -> None:
    """Indices cannot show empty rows at the end, so any number that could be a longer side is a doubt."""
    larger: dict[Shape, str] = {}
    for shape, names in _combined(sides, least, is_graph):
        keeps_axis = fixed_axis is None or shape[fixed_axis] == least[fixed_axis]
        if shape != least and shape[0] >= least[0] and shape[1] >= least[1] and keeps_axis:
            larger.setdefault(shape, names)
    if larger:
        choices = [Alternative({"input_shape": shape}, f"by {names}") for shape, names in larger.items()]
        smallest = Alternative({"input_shape": least}, "just large enough")
        message = "the shape is not saved under a usual name, and it may be larger than the indices show"
        raise UndecidedError(message, [*choices[:_MOST_OFFERED], smallest])


def _combined(sides: dict[str, list[int]], least: Shape, is_graph: bool) -> Iterator[tuple[Shape, str]]:
    """The likeliest first."""
    yield from (((numbers[0], numbers[1]), name) for name, numbers in sides.items() if len(numbers) == 2)
    long_enough = ((name, each[0]) for name, each in sides.items() if len(each) == 1 and each[0] >= min(least))
    lone = sorted(long_enough, key=lambda named: -named[1])
    if not is_graph:
        for (first, rows), (second, cols) in permutations(islice(lone, _MOST_COMBINED), 2):
            yield (rows, cols), f"{first} and {second}"
    yield from (((side, side), name) for name, side in lone)
    if not is_graph:
        yield from ((shape, name) for name, side in lone for shape in ((side, least[1]), (least[0], side)))
