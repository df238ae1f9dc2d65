"""A preconditioner for SciPy's solvers."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.solving import preconditioners
from spio_cli.solving.report import GivenUp
from spio_cli.solving.setting import Setting


def as_linear_operator(setting: Setting, name: str) -> Any:
    dtype = setting.system.dtype
    try:
        with np.errstate(all="ignore"):
            apply = getattr(preconditioners, name)(setting)
    except GivenUp as failure:
        raise RequestError(f"{name} fails: {failure.status}; {failure}", hint="`solve` tries the others") from failure

    def matvec(r: Array) -> Array:
        if r.dtype.kind == "c" and dtype.kind != "c":
            return matvec(r.real) + 1j * matvec(r.imag)
        r = np.array(r, dtype).ravel()
        if apply is None:
            return r
        z = np.empty_like(r)
        apply(setting.signed(r), z)
        return z

    return LinearOperator(setting.system.shape, matvec=matvec, dtype=dtype)
