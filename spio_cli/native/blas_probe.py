"""Before it compiles anything, numba imports `scipy.linalg` to learn whether there is a BLAS. That takes 0.2 s.

spio requires SciPy, so the answer is yes. Numba still loads and checks the BLAS when it compiles a call of it.
"""

import importlib
from contextlib import suppress
from functools import cache


@cache
def skip_blas_probe() -> None:
    with suppress(ImportError, AttributeError):  # a numba that asks in another way is left to ask
        from numba.np import linalg

        ensure_blas = linalg.ensure_blas
        linalg.ensure_blas = lambda: None
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            linalg.ensure_blas = ensure_blas
