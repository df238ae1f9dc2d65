"""The base and the shape of a list of entries, as far as its indices show them."""

from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.matrix.band import Shape

_BASES = {1: "indices from 1, as in MATLAB, R and Fortran", 0: "indices from 0, with an empty first row and column"}
_SHAPES = {"fit": "just large enough", "square": "a graph"}


class Extents:
    """`shape` is one that is known, or "square", or "fit"; None leaves it open. So does a `base` of None."""

    def __init__(self, shape: Shape | str | None, base: int | None) -> None:
        self.rule = shape
        self._is_base_open = base is None
        self._is_unbounded = base is None or not isinstance(shape, tuple)
        self._reach = (0, 0)

    def add(self, rows: Array, cols: Array) -> Shape:
        """The shape so far. The indices count from the base, or from 0 while that is open."""
        if len(rows):
            self._is_base_open = self._is_base_open and bool(rows.all() and cols.all())
            if self._is_unbounded:
                self._reach = (max(self._reach[0], int(rows.max()) + 1), max(self._reach[1], int(cols.max()) + 1))
        return self._shape(self.rule, 0)

    @property
    def fits(self) -> bool:
        """Whether the entries so far lie within a known shape, if they count from 0."""
        return not isinstance(self.rule, tuple) or all(map(int.__le__, self._reach, self.rule))

    def require_settled(self) -> None:
        """After the last entry."""
        is_shape_open = self.rule is None and self._reach[0] != self._reach[1]
        is_base_open = self._is_base_open and any(self._reach)
        if isinstance(self.rule, tuple) and any(
            map(int.__gt__, self._reach, (side + is_base_open for side in self.rule))
        ):
            message = "the indices need {:,} × {:,}, which is more than the shape given".format(
                *self._shape("fit", is_base_open)
            )
            raise InputError(message, rule=Rule.INVALID_INDEX, hint="check --input-shape")
        if not (is_base_open or is_shape_open):
            return
        bases = [Alternative({"input_base": base}, meaning) for base, meaning in _BASES.items()]
        rules = [Alternative({"input_shape": rule}, meaning) for rule, meaning in _SHAPES.items()]
        choices = [
            base.then(
                rule._replace(
                    shape=self._shape(rule.options.get("input_shape", self.rule), base.options.get("input_base", 0))
                )
            )
            for base in (bases if is_base_open else [Alternative({})])
            for rule in (rules if is_shape_open else [Alternative({})])
        ]
        if not self.fits:
            choices = choices[:1]
        if max(self._reach) > limits.INT32_MAX or self.rule == "fit":
            choices.append(Alternative({"input_dialect": "named"}, "ids, numbered as they first appear"))
        causes = ["no index is 0, so this list may count from 0 or from 1"] * is_base_open
        causes += ["the largest row and column differ, so the matrix may or may not be square"] * is_shape_open
        raise UndecidedError("; and ".join(causes), choices)

    def _shape(self, rule: Shape | str | None, base: int) -> Shape:
        if isinstance(rule, tuple):
            return rule
        rows, cols = (side - base for side in self._reach)
        return (rows, cols) if rule == "fit" else (max(rows, cols), max(rows, cols))
