"""The residuals of each try of `solve`, by iteration."""

from typing import Any

from spio_cli.render.figures import save_figure
from spio_cli.render.plain import printable
from spio_cli.solving.report import Solution, Status

_INCHES = (7.0, 4.5)
_RANGE = (1e-17, 1e12)  # to which an exact or a diverged residual is moved


def save_histories(path: str, solution: Solution) -> None:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.set(xlabel="iteration", ylabel="relative residual", title=printable(solution.file or ""), yscale="log")
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
        axes.yaxis.set_minor_formatter("")
        axes.axhline(solution.rtol, color="grey", linewidth=0.8, label="--rtol")
        for each in solution.tries:
            is_solved = each.status == Status.SOLVED
            label = each.recipe.label if is_solved else f"{each.recipe.label} ({each.status})"
            residuals = [min(max(residual, _RANGE[0]), _RANGE[1]) for residual in each.history]
            axes.plot(residuals, linestyle="-" if is_solved else "--", label=label)
        figure.legend(loc="outside right upper", frameon=False)

    save_figure(path, _INCHES, draw)
