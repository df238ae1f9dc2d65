"""The lines of `info --solver`."""

from collections.abc import Iterator

from spio_cli.analysis.solver.report import Solver
from spio_cli.core.units import counted

_ANSWERS = {True: "yes", False: "no", None: "not known"}


def solver_facts(solver: Solver) -> Iterator[tuple[str, str]]:
    if solver.components is not None:
        yield (
            "pieces",
            f"{solver.components:,} · {solver.strong_components:,} strong · {solver.floating_components:,} floating",
        )
    zeros = f"{counted(solver.zero_rows, 'zero row')} · {counted(solver.zero_cols, 'zero column')}"
    yield "structure", f"rank {solver.structural_rank:,} · {zeros}"
    yield "balance", f"row scale {_number(solver.row_scale)} · asymmetry {_number(solver.asymmetry)}"
    if solver.fill is not None:
        yield "fill", f"{solver.fill:,} entries in the Cholesky factor, in this order"
        answers = f"positive definite: {_ANSWERS[solver.positive_definite]} · singular: {_ANSWERS[solver.singular]}"
        yield "factors", f"{answers} · condition: {_number(solver.condition)}"
    for line, sentence in enumerate(solver.diagnosis):
        yield "" if line else "diagnosis", sentence


def _number(value: float | None) -> str:
    return "not known" if value is None else f"{value:.3g}"
