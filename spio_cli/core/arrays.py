"""Short names for NumPy's types."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = DType | str | type[Any]
