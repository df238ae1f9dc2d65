"""The same number of entries in every row, in random columns, with values between -1 and 1."""

import numpy as np

from spio_cli.collection.generators.shared.hashing import hashed, signed_fractions
from spio_cli.collection.generators.shared.rows import Slots, generated, shape_of
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.matrix.matrix import Matrix

_FOR_COLUMNS = 0
_FOR_VALUES = 1


def generate(size: tuple[int, ...], context: Context, *, per_row: int, seed: int) -> Matrix:
    height, width = shape_of(size, "random")
    if per_row > width:
        raise UsageError(f"a row of {width:,} columns has no room for {per_row:,} entries", hint="lower --per-row")

    def compute(rows: Array) -> Slots:
        ranks = np.arange(per_row)
        draws = hashed(seed, _FOR_COLUMNS, rows[:, None], ranks) % (width - per_row + 1)
        # Adding its rank to each sorted draw keeps equal ones apart.
        cols = np.sort(draws.astype(np.int64), axis=1) + ranks
        values = signed_fractions(seed, _FOR_VALUES, rows[:, None], ranks)
        return Slots(cols=cols, values=values, is_used=np.ones(cols.shape, bool))

    return generated(compute, context, shape=(height, width), width=per_row, nnz=height * per_row)
