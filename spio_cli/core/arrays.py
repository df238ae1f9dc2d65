"""Short names for NumPy's types."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]


@cache
def type_name(dtype: DType) -> str:
    """`dtype.name`, which NumPy works out anew each time. That shows in a batch of small files."""
    return dtype.name


DTypeLike: TypeAlias = DType | str | type[Any]
