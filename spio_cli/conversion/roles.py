"""What an object beside the main matrix is to that matrix. Names tell, since they outlive a change of codec."""

import re
from enum import Enum, auto

from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix


class Role(Enum):
    RHS = auto()
    GUESS = auto()
    SOLUTION = auto()
    ROW_FACTS = auto()  # something about each row, such as its class, which no scaling may touch
    LAYER = auto()  # other values for the same rows and columns
    UNKNOWN_VECTOR = auto()
    UNRELATED = auto()


_ROW_FACTS = ("targets", "query_ids", "vertex_sizes", "vertex_weights", "raw/X")
_BY_LAST_WORD = {
    "b": Role.RHS,
    "rhs": Role.RHS,
    "x0": Role.GUESS,
    "guess": Role.GUESS,
    "x": Role.SOLUTION,
    "solution": Role.SOLUTION,
}


def lies_on_its_side(shape: Shape, main_shape: Shape) -> bool:
    """A vector as one row, which is how `scipy.io.savemat` saves it."""
    rows, length = shape
    return rows == 1 and length in main_shape and 1 not in main_shape


def role_of(other: Matrix, main_shape: Shape, *, is_dense: bool) -> Role:
    """Without a telling name, a vector whose length fits the rows alone is a right-hand side."""
    name = other.notes.name or ""
    if name in _ROW_FACTS:
        return Role.ROW_FACTS
    if name.startswith("layers/"):
        return Role.LAYER
    length, count = other.shape
    is_sparse_matrix = count > 1 and not is_dense
    has_same_shape = count > 1 and other.shape == main_shape
    if is_sparse_matrix and has_same_shape:  # such as the B of A x = λ B x
        return Role.UNRELATED
    last_word = re.split(r"[._/ ]", name.lower())[-1]
    if last_word in _BY_LAST_WORD:
        return _BY_LAST_WORD[last_word]
    if is_sparse_matrix or has_same_shape or length not in main_shape:
        return Role.UNRELATED
    return Role.UNKNOWN_VECTOR if length == main_shape[1] else Role.RHS
