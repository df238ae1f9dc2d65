"""The arrays of a container by their names, and the ways in which they could make a sparse matrix."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Reading
from spio_cli.matrix.band import Shape

_AT_ONCE = 1 << 20
_MOST_LISTED = 20
_MOST_COMBINED = 40
_MOST_PROPOSED = 8
_ROWS = r"(?i)(?:.*[/_.])?(?:ii?|rows?|row_?ind\w*|src|source|bin1_id)"
_COLS = r"(?i)(?:.*[/_.])?(?:jj?|cols?|columns?|col_?ind\w*|dst|target|bin2_id)"
_VALUES = r"(?i)data|val|weight|count"
_NO_INDICES = r"(?i)(?:.*[/_.])?(?:data|(?:nz)?val(?:ue)?s?|weights?)"
_SHAPE = r"(?i)(?:.*[/_.])?(?:shape|size|dims?)"
_SHAPE_NAMES = (
    *[(both,) for both in ("shape", "dense_shape", "h5sparse_shape", "size", "dims")],
    *[(f"{start}rows", f"{start}cols") for start in ("n", "n_", "num_")],
    *[("nrow", "ncol"), ("m", "n"), ("n_b", "n_a")],
    *[(nodes, nodes) for nodes in ("num_nodes", "num_nodes_list")],
)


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


def dense_among(found: Iterable[StoredObject | Extra], source: Source) -> Arrays:
    return {
        each.name or "array": NamedArray(each.header.shape, each.header.dtype, partial(_read, each, source))
        for each in found
        if isinstance(each, StoredObject) and each.header.layout == "dense" and each.header.shape
    }


def _read(stored: StoredObject, source: Source) -> Array:
    header = stored.header
    assert header.shape
    source.context.budget.require(4 * header.dtype.itemsize * (header.stored or 0), f"the array {stored.name}")
    array = np.zeros(header.shape, header.dtype)
    for part in stored.scan(Reading(source.context, limit=_AT_ONCE)):
        rows, cols, values = part.data.triplets()
        array[rows, cols] = values
    return array.ravel()


def declared_shape(others: Arrays, beside: str) -> Shape | None:
    """Under a usual name, with the prefix of the array `beside` or in its group."""
    for prefix in (re.sub(r"[^/._]*$", "", beside), group_of(beside)):
        for names in _SHAPE_NAMES:
            found = [whole_numbers(others[prefix + name]) if prefix + name in others else [] for name in names]
            if all(len(numbers) == 2 // len(names) for numbers in found):
                return found[0][0], found[-1][-1]
    return None


def group_of(name: str) -> str:
    return re.sub(r"[^/.]*$", "", name)


def whole_numbers(array: NamedArray) -> list[int]:
    """None unless it is one or two of them. MATLAB keeps them in doubles."""
    if not (0 < array.size <= 2 and len(array.shape) <= 2 and array.dtype.kind in "iuf"):
        return []
    numbers = array.opened()[:].tolist()
    are_sides = all(0 <= number <= limits.DIMENSION and number == int(number) for number in numbers)
    return list(map(int, numbers)) if are_sides else []


def refusal(cause: str, arrays: Arrays) -> UndecidedError:
    """It lists the arrays, and proposes what their lengths and pointers allow."""
    listed = [f"{name} ({' × '.join(map(str, each.shape)) or 1} {each.dtype})" for name, each in arrays.items()]
    shown = ", ".join([*listed[:_MOST_LISTED], *["…"] * (len(listed) > _MOST_LISTED)])
    error = UndecidedError(f"{cause}; its arrays are {shown or 'none'}", proposals(arrays))
    error.hint = error.hint or "--input-arrays csr:POINTERS,INDICES,VALUES, csc:… or coo:ROWS,COLS,VALUES names them"
    return error


def proposals(arrays: Arrays, *, in_floats: bool = False) -> list[Alternative]:
    """`in_floats` also looks for indices there, as MATLAB keeps them, which takes a look into every array."""
    return [Alternative({"input_arrays": told}) for told in islice(_proposed(arrays, in_floats), _MOST_PROPOSED)]


def _starts_like_indices(array: NamedArray) -> bool:
    head = array.opened()[:1000]
    return array.dtype.kind == "f" and bool((np.isfinite(head) & (head >= 0) & (head == np.floor(head))).all())


def _nearest(names: list[str], beside: str) -> list[str]:
    """Those that share the most of its group and prefix, as adj_data does with adj_indptr."""
    prefixes = [beside[: joint.end()] for joint in re.finditer(r"[/._]", beside)]
    shared = {name: sum(map(name.startswith, prefixes)) for name in names}
    return [name for name in names if shared[name] == max(shared.values())]


def _proposed(arrays: Arrays, in_floats: bool) -> Iterator[str]:
    lists = (name for name, each in arrays.items() if each.is_flat and each.size > 1)
    no_shapes = (name for name in lists if arrays[name].size > 2 or not re.fullmatch(_SHAPE, name))
    flat = {name: arrays[name] for name in islice(no_shapes, _MOST_COMBINED)}
    integers = [
        name
        for name, each in flat.items()
        if not re.fullmatch(_NO_INDICES, name)
        and (each.dtype.kind in "iu" or (in_floats and _starts_like_indices(each)))
    ]

    def with_values(*indices: str, size: int) -> str:
        fitting = _nearest(
            [name for name, each in flat.items() if each.size == size and name not in indices], indices[-1]
        )
        return ",".join(
            [*indices, *sorted(fitting, key=lambda name: (not re.search(_VALUES, name), name in integers))[:1]]
        )

    for first in (name for name in integers if re.fullmatch(_ROWS, name)):
        size = flat[first].size
        cols = [name for name in integers if flat[name].size == size and re.fullmatch(_COLS, name)]
        yield from ("coo:" + with_values(first, second, size=size) for second in _nearest(cols, first))
    for first in integers if len(integers) > 1 else ():
        pointers = flat[first].opened()
        start, end = pointers[:1][0].item(), pointers[len(pointers) - 1 :][0].item()
        head = pointers[:1000]
        if start not in (0, 1) or (head[1:] < head[:-1]).any():
            continue
        shape = declared_shape(arrays, first)
        kinds = [kind for axis, kind in enumerate(("csr", "csc")) if not shape or shape[axis] == len(pointers) - 1]
        indices = [name for name in integers if flat[name].size == end - start and not name.endswith("ptr")]
        for second in _nearest([name for name in indices if name != first], first):
            yield from (f"{kind}:{with_values(first, second, size=end - start)}" for kind in kinds or ("csr", "csc"))
    for name, each in arrays.items():
        if len(each.shape) == 2 and 2 in each.shape and each.dtype.kind in "iu" and re.search("edge|ind", name):
            yield "coo:" + with_values(name, size=each.size // 2)
