"""The arrays of a container by their names, and the ways in which they could make a sparse matrix."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, permutations
from typing import Any, NamedTuple, TypeAlias

from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import DType

_MOST_LISTED = 20
_MOST_COMBINED = 40
_MOST_PROPOSED = 8
_ROWS = r"(?i)(?:.*[/_.])?(?:i|rows?|row_?ind\w*|src|source|bin1_id)"
_COLS = r"(?i)(?:.*[/_.])?(?:j|cols?|columns?|col_?ind\w*|dst|target|bin2_id)"
_VALUES = r"(?i)data|val|weight|count"


class NamedArray(NamedTuple):
    shape: tuple[int, ...]
    dtype: DType
    opened: Callable[[], Any]  # its numbers in C order, read when they are sliced

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_flat(self) -> bool:
        return len(self.shape) > 0 and self.size == max(self.shape)


Arrays: TypeAlias = Mapping[str, NamedArray]


def refusal(cause: str, arrays: Arrays) -> UndecidedError:
    """It lists the arrays, and proposes what their lengths and pointers allow."""
    listed = [f"{name} ({' × '.join(map(str, each.shape)) or 1} {each.dtype})" for name, each in arrays.items()]
    shown = ", ".join([*listed[:_MOST_LISTED], *["…"] * (len(listed) > _MOST_LISTED)])
    error = UndecidedError(f"{cause}; its arrays are {shown or 'none'}", proposals(arrays))
    error.hint = error.hint or "--input-arrays csr:POINTERS,INDICES,VALUES, csc:… or coo:ROWS,COLS,VALUES names them"
    return error


def proposals(arrays: Arrays) -> list[Alternative]:
    return [Alternative({"input_arrays": told}) for told in islice(_proposed(arrays), _MOST_PROPOSED)]


def _proposed(arrays: Arrays) -> Iterator[str]:
    flat = dict(
        islice(((name, each) for name, each in arrays.items() if each.is_flat and each.size > 1), _MOST_COMBINED)
    )
    integers = [name for name, each in flat.items() if each.dtype.kind in "iu"]

    def with_values(*indices: str, size: int) -> str:
        fitting = [name for name, each in flat.items() if each.size == size and name not in indices]
        return ",".join(
            [*indices, *sorted(fitting, key=lambda name: (not re.search(_VALUES, name), name in integers))[:1]]
        )

    for first, second in permutations(integers, 2):
        size = flat[second].size
        if flat[first].size == size and re.fullmatch(_ROWS, first) and re.fullmatch(_COLS, second):
            yield "coo:" + with_values(first, second, size=size)
    for first in integers if len(integers) > 1 else ():
        pointers = flat[first].opened()
        start, end = int(pointers[:1][0]), int(pointers[len(pointers) - 1 :][0])
        head = pointers[:1000]
        for second in integers if start in (0, 1) and (head[1:] >= head[:-1]).all() else ():
            if second != first and flat[second].size == end - start:
                yield from (f"{kind}:{with_values(first, second, size=end - start)}" for kind in ("csr", "csc"))
    for name, each in arrays.items():
        if len(each.shape) == 2 and 2 in each.shape and each.dtype.kind in "iu" and re.search("edge|ind", name):
            yield "coo:" + with_values(name, size=each.size // 2)
