"""Spy plots, in characters and as a picture."""

from typing import Any

import numpy as np

from spio_cli.analysis.spy import Spy
from spio_cli.render.figures import save_figure
from spio_cli.render.plain import printable


def spy_lines(spy: Spy, width: int, height: int, is_unicode: bool = True) -> list[str]:
    """A framed plot within `width` × `height` characters. Shades need no colour, so they suit any background."""
    shades = " ░▒▓█" if is_unicode else " .:*#"
    top_left, top_right, bottom_left, bottom_right, horizontal, vertical = "┌┐└┘─│" if is_unicode else "++++-|"
    rows, cols = spy.shape
    scale = min((height - 2) / rows, (width - 2) / (2 * cols))  # a character is twice as tall as it is wide
    if scale >= 1:
        scale = min(int(scale), 2)  # whole, so that every entry is drawn the same size
    down = max(round(rows * scale), min(rows, 3))
    across = max(round(2 * cols * scale), min(2 * cols, 6))
    densities = spy.densities(down, across)
    # A small matrix has fewer cells than the plot has characters, so cells repeat.
    cell_rows = np.arange(down) * densities.shape[0] // down
    cell_cols = np.arange(across) * densities.shape[1] // across
    densities = densities[np.ix_(cell_rows, cell_cols)]
    darkest = len(shades) - 1
    levels = np.ceil(darkest * np.sqrt(densities / (densities.max() or 1))).astype(int)
    body = [vertical + "".join(shades[level] for level in row) + vertical for row in levels]
    top = top_left + horizontal * across + top_right
    bottom = bottom_left + horizontal * across + bottom_right
    return [top, *body, bottom]


def save_spy(path: str, spy: Spy | None, title: str) -> None:
    def draw(figure: Any) -> None:
        from matplotlib.colors import LogNorm
        from matplotlib.ticker import FuncFormatter, MaxNLocator

        axes = figure.subplots()
        axes.set_title(printable(title), fontsize=10)
        if spy is None:
            return
        (rows, cols) = spy.shape
        densities = spy.densities(*spy.counts.shape)
        low = high = 1
        if densities.any():
            low = densities[densities > 0].min()
            high = densities.max()
        image = axes.imshow(
            np.ma.masked_equal(densities, 0),
            cmap="viridis_r",
            norm=LogNorm(low / 4, high),
            interpolation="none",
            extent=(-0.5, cols - 0.5, rows - 0.5, -0.5),
            aspect="equal" if 1 / 8 <= rows / cols <= 8 else "auto",
        )
        for axis, label in ((axes.xaxis, "column"), (axes.yaxis, "row")):
            axis.set_major_locator(MaxNLocator(5, integer=True))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
            axis.set_label_text(f"{label}, from 0")
        if low < high:
            bar = figure.colorbar(image, shrink=0.6, label="share of positions that hold an entry", format="%g")
            bar.minorticks_off()

    save_figure(path, (7, 6), draw)
