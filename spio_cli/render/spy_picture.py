"""Spy plots as a picture: one with its axes, or a contact sheet of several on one scale."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spio_cli.analysis.spy import INFINITE, NAN, NEGATIVE, POSITIVE, Spy
from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div
from spio_cli.render.figures import save_figure
from spio_cli.render.plain import printable

MOST_PANELS = 100
SHEET_SIDE = 120  # cells along a side of each plot on a sheet

_ALONE_INCHES = (7.0, 6.0)
_PANEL_INCHES = 2.5
_BAR_INCHES = 1.2
_LEAST_SHEET_INCHES = 3.6  # for the title of the colour bar
_MOST_STRETCH = 8  # a matrix of any other proportions is drawn to scale
_MOST_RULED = 64  # up to so many rows and columns, lines part the entries
_MARK_GRID = 60  # marks are thinned to such a grid, so that they do not hide each other
_FEW_CELLS = 200
_OUTLIER = 1e6  # times the median magnitude of the cells
_SIGNS = {"zero": "#b0b0b0", "positive": "#e08214", "negative": "#2166ac", "both": "#542788"}  # by their bits
_ALARM = "#e4002b"
_BAR_TITLES = {
    "density": "share of positions that hold an entry",
    "magnitude": "largest magnitude",
    "sign": "sign",
}


class Panel(NamedTuple):
    title: str
    spy: Spy | None  # None for a matrix without rows or columns


def save_spies(path: str, panels: Sequence[Panel]) -> None:
    save_figure(path, *drawing(panels))


def drawing(panels: Sequence[Panel]) -> tuple[tuple[float, float], Callable[[Any], None]]:
    """The figure's size in inches, and the function that draws on it."""
    across = math.ceil(math.sqrt(len(panels)))
    down = ceil_div(len(panels), across)
    size = (across * _PANEL_INCHES + _BAR_INCHES, max(down * _PANEL_INCHES, _LEAST_SHEET_INCHES))
    return _ALONE_INCHES if len(panels) == 1 else size, partial(_draw, panels=panels, down=down, across=across)


def _draw(figure: Any, *, panels: Sequence[Panel], down: int, across: int) -> None:
    is_sheet = len(panels) > 1
    panels = [Panel(title, spy and _visible(spy)) for title, spy in panels]
    spies = [panel.spy for panel in panels if panel.spy]
    grid = figure.subplots(down, across, squeeze=False).ravel()
    for unused in grid[len(panels) :]:
        unused.set_axis_off()
    colours = _colour_scale(spies) if spies else None
    marks: dict[str, Any] = {}
    for axes, (title, spy) in zip(grid, panels, strict=False):
        axes.set_title("\n".join(map(printable, title.split("\n", 1))), fontsize=8 if is_sheet else 10)
        if is_sheet or spy is None:
            axes.set(xticks=[], yticks=[])
        else:
            _label_axes(axes, spy)
        if spy:
            _draw_cells(axes, spy, colours)
            marks |= _draw_marks(axes, spy)
    if spies:
        _draw_bar(figure, grid, colours, spies[0].shade)
    if marks:
        figure.legend(marks.values(), marks.keys(), loc="outside lower center", ncols=len(marks), frameon=False)


def _visible(spy: Spy) -> Spy:
    """A few scattered cells of the finest grid would be specks."""
    return spy.no_finer_than(SHEET_SIDE) if np.count_nonzero(spy.counts) < _FEW_CELLS else spy


def _shaded(spy: Spy) -> Array:
    """What each cell is coloured by."""
    if spy.shade == "sign":
        return spy.kinds & (POSITIVE | NEGATIVE)
    return spy.largest if spy.shade == "magnitude" else spy.densities


def _colour_scale(spies: list[Spy]) -> Any:
    from matplotlib import colormaps
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, Normalize

    if spies[0].shade == "sign":
        return ScalarMappable(Normalize(-0.5, len(_SIGNS) - 0.5), ListedColormap(list(_SIGNS.values())))
    # The scale is over exponents, since matplotlib's own logarithmic one overflows near the ends of float64.
    exponents = np.log10(np.concatenate([cells[cells > 0] for cells in map(_shaded, spies)]))
    high = exponents.max() if len(exponents) else 0
    low = min(np.floor(exponents.min(initial=high)), np.floor(high) - 1)  # so that it has two powers of ten
    # Viridis without its yellow end, which is hard to see on white.
    palette = ListedColormap(colormaps["viridis"](np.linspace(0.85, 0, 256))).with_extremes(under=_SIGNS["zero"])
    return ScalarMappable(Normalize(low, high), palette)


def _draw_cells(axes: Any, spy: Spy, colours: Any) -> None:
    cells = _shaded(spy)
    if spy.shade != "sign":
        cells = np.log10(cells, where=cells > 0, out=np.full(cells.shape, colours.norm.vmin - 1.0))
    rows, cols = spy.shape
    axes.imshow(
        np.ma.masked_where(spy.counts == 0, cells),
        cmap=colours.cmap,
        norm=colours.norm,
        interpolation="none",
        extent=(spy.cols.start - 0.5, spy.cols.stop - 0.5, spy.rows.stop - 0.5, spy.rows.start - 0.5),
        aspect="equal" if 1 / _MOST_STRETCH <= rows / cols <= _MOST_STRETCH else "auto",
    )
    axes.set_autoscale_on(False)
    if max(rows, cols) <= _MOST_RULED:
        line = {"color": "white", "linewidth": 0.5, "zorder": 1}
        axes.hlines(np.array(spy.rows)[1:] - 0.5, *axes.get_xlim(), **line)
        axes.vlines(np.array(spy.cols)[1:] - 0.5, *axes.get_ylim(), **line)


def _draw_marks(axes: Any, spy: Spy) -> dict[str, Any]:
    """Marks of a fixed size, since one cell in 480 × 480 is easily missed. Returns them by their meaning."""
    height, width = spy.counts.shape
    row_centres = _centres(spy.rows, height)
    col_centres = _centres(spy.cols, width)
    style = {"color": _ALARM, "linestyle": "none", "clip_on": False, "zorder": 3}
    marked = {"infinite": ("o", spy.kinds & INFINITE != 0), "NaN": ("x", spy.kinds & NAN != 0)}
    if spy.shade == "magnitude" and spy.largest.any():
        usual = np.quantile(spy.largest[spy.largest > 0], 0.5)  # `median` overflows near the end of float64
        marked["over a million times the usual"] = ("D", spy.largest / _OUTLIER > usual)
    marks = {}
    for meaning, (marker, is_marked) in marked.items():
        rows, cols = _thinned(is_marked)
        if len(rows):
            (marks[meaning],) = axes.plot(
                col_centres[cols], row_centres[rows], marker=marker, fillstyle="none", markeredgewidth=1.5, **style
            )
    rows, _ = _thinned(spy.has_empty_row[:, np.newaxis])
    if len(rows):
        right_edge = np.full(len(rows), spy.cols.stop - 0.5)
        (marks["empty row"],) = axes.plot(right_edge, row_centres[rows], marker="<", markersize=5, **style)
    return marks


def _centres(extent: range, cells: int) -> Array:
    return extent.start - 0.5 + (np.arange(cells) + 0.5) * len(extent) / cells


def _thinned(is_marked: Array) -> tuple[Array, Array]:
    """The first marked cell of each neighbourhood."""
    height, width = is_marked.shape
    rows, cols = np.nonzero(is_marked)
    neighbourhoods = rows * _MARK_GRID // height * _MARK_GRID + cols * _MARK_GRID // width
    _, firsts = np.unique(neighbourhoods, return_index=True)
    return rows[firsts], cols[firsts]


def _label_axes(axes: Any, spy: Spy) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    for axis, label in ((axes.xaxis, "column"), (axes.yaxis, "row")):
        axis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        axis.set_label_text(f"{label}, from 0")


def _draw_bar(figure: Any, grid: Array, colours: Any, shade: str) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    bar = figure.colorbar(colours, ax=grid, shrink=0.6, panchor=False, label=_BAR_TITLES[shade])
    if shade == "sign":
        bar.set_ticks(range(len(_SIGNS)), labels=list(_SIGNS))
    else:
        bar.locator = MaxNLocator(6, integer=True, min_n_ticks=1)
        bar.formatter = FuncFormatter(lambda exponent, _: f"{float(f'1e{exponent:.0f}'):g}")
