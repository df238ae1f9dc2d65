"""The results of `bench` as CSV or a table for a document, and the chart of one matrix."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from spio_cli.bench.report import Ranking, Trial
from spio_cli.render.bench.table import Cells, format_seconds, operation_words
from spio_cli.render.figures import save_figure
from spio_cli.render.markup import TABLES
from spio_cli.render.plain import printable
from spio_cli.render.records import as_data
from spio_cli.render.tables import write_csv

_INCHES_A_ROW = 0.26
_INCHES_A_PANEL = 1.1
_MOST_INCHES = 200
_INCHES_WIDE = 8


class _Panel(NamedTuple):
    title: str
    rows: list[Trial]


def show_csv(reports: Sequence[Ranking]) -> None:
    """Each line stands alone, with its matrix, device and versions."""
    lines = []
    for report in reports:
        matrix = {name: getattr(report, name) for name in ("file", "rows", "cols", "nnz", "dtype", "operation")}
        devices = {device.name: device for device in report.devices}
        for row in report.results:
            device = devices[row.device]
            hardware = {"threads": device.threads, "bandwidth": device.gbytes_per_second}
            lines.append(matrix | as_data(row) | hardware | {"versions": report.versions})
    if lines:
        write_csv(lines, sys.stdout)


def show_markup(columns: Cells, markup: str) -> None:
    headings = [title.removeprefix(">") for title in columns]
    rows = list(zip(*columns.values(), strict=True))
    if rows:
        print(TABLES[markup](headings, rows, is_numeric=[title.startswith(">") for title in columns]))


def save_plot(reports: Sequence[Ranking], path: str) -> None:
    """A panel for each width and device, with bars of speed as in the table."""
    panels = []
    for report in reports:
        for device in report.devices:
            timed = [row for row in report.results if row.device == device.name and row.seconds]
            if timed:
                title = f"{report.file}: {operation_words(report.operation)}, {report.dtype}, {device.name}"
                panels.append(_Panel(title=title, rows=timed))
    heights = [_INCHES_A_PANEL + _INCHES_A_ROW * len(panel.rows) for panel in panels]

    def draw(figure: Any) -> None:
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, panel in zip(grid[:, 0], panels, strict=True):
            _draw_panel(axes, panel)

    if panels:
        save_figure(path, (_INCHES_WIDE, min(sum(heights), _MOST_INCHES)), draw)


def error_bars(speeds: Sequence[float | None], spreads: Sequence[float | None]) -> list[list[float]]:
    """How far below and above each speed a time reaches that is longer or shorter by a factor of 1 + its noise."""
    pairs = [(speed or 0, spread or 0) for speed, spread in zip(speeds, spreads, strict=True)]
    below = [speed * spread / (1 + spread) for speed, spread in pairs]
    above = [speed * min(spread, 1) for speed, spread in pairs]  # a wild row must not squeeze all the others
    return [below, above]


def _draw_panel(axes: Any, panel: _Panel) -> None:
    rows = panel.rows
    backends = list(dict.fromkeys(row.backend for row in rows))
    colours = [f"C{backends.index(row.backend)}" for row in rows]
    speeds = [row.gflops or 1 / (row.seconds or 1) for row in rows]
    labels = [printable(row.label) for row in rows]
    times = [format_seconds(row.seconds or 0) + (", too noisy" if row.too_noisy else "") for row in rows]
    errors = error_bars(speeds, [row.spread for row in rows])
    bars = axes.barh(range(len(rows)), speeds, xerr=errors, color=colours, tick_label=labels, error_kw={"linewidth": 1})
    axes.bar_label(bars, times, padding=3, fontsize="small")
    axes.set_title(printable(panel.title), loc="left", fontsize="medium")
    axes.set_xlabel("GFLOP/s" if rows[0].gflops else "runs a second")
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
