"""Whether incomplete factors are fit to precondition with. Their pivots can all be fine, and they still be useless."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spio_cli.core.arrays import Array, DType

UNSTABLE = 1e10
"""An amplification from which rounding swamps a Krylov method."""


def amplification(matrix: Any, solve: Callable[[Array], Array], dtype: DType) -> float:
    """How much longer M⁻¹Av is than a random v. Good factors M give about 1, whatever the rows' scale."""
    probe = np.random.default_rng(0).uniform(-1, 1, matrix.shape[0]).astype(dtype)
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.abs(solve(matrix @ probe)).max(initial=0), nan=np.inf, posinf=np.inf))
