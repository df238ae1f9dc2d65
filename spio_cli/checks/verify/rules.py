"""Every rule that `verify` can report, by its stable name. No NumPy here, so that help and completion can list them."""

from spio_cli.core.rules import Rule

REQUIREMENTS = {
    "square": "as many rows as columns",
    "symmetric": "equal to its transpose",
    "hermitian": "equal to its conjugate transpose",
    "skew": "equal to minus its transpose",
    "lower": "nothing stored above the diagonal",
    "upper": "nothing stored below the diagonal",
    "unit-diagonal": "a 1 stored at every diagonal position",
    "full-diagonal": "something stored at every diagonal position",
    "diagonally-dominant": "square, and no row's diagonal magnitude is below the sum of the others",
    "finite": "no NaN or infinity",
    "no-empty-rows": "something stored in every row",
    "no-zero-rows": "something other than zero in every row",
    "connected": "square, and in one piece",
    "structurally-nonsingular": "square, and nonsingular for some values at these positions",
    "nonsingular": "square, and not singular to working precision",
    "positive-definite": "symmetric or Hermitian within rounding, with only positive eigenvalues",
    "fits-i32": "rows, columns and entries each below 2³¹",
    "fits-float32": "no value that float32 would turn into infinity or zero",
}
OPERATIONS = ("spsv", "ilu0", "ic0")


def requirement_rule(name: str) -> str:
    return f"require_{name.replace('-', '_')}"


RULES = (*map(str, Rule), *map(requirement_rule, REQUIREMENTS))
