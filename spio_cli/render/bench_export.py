"""The results of `bench` as CSV and as a chart."""

import sys
from typing import Any

from spio_cli.bench.report import Report
from spio_cli.render.bench_table import format_seconds
from spio_cli.render.figures import save_figure
from spio_cli.render.plain import printable
from spio_cli.render.records import as_data
from spio_cli.render.tables import write_csv

_INCHES_A_ROW, _INCHES_A_PANEL, _MOST_INCHES = 0.26, 1.1, 200


def show_csv(reports: list[Report]) -> None:
    """Each line stands alone, with its matrix, device and versions."""
    lines = []
    for report in reports:
        matrix = {name: getattr(report, name) for name in ("file", "rows", "cols", "nnz", "dtype", "operation")}
        devices = {device.name: device for device in report.devices}
        for row in report.results:
            hardware = {"threads": devices[row.device].threads, "bandwidth": devices[row.device].gbytes_per_second}
            lines.append(matrix | as_data(row) | hardware | {"versions": report.versions})
    if lines:
        write_csv(lines, sys.stdout)


def save_plot(reports: list[Report], path: str) -> None:
    """A panel for each file and device, with bars of speed as in the table."""
    panels = [
        (f"{report.file}: {report.operation['op']}, {report.dtype}, {device.name}", rows)
        for report in reports
        for device in report.devices
        if (rows := [row for row in report.results if row.device == device.name and row.seconds])
    ]
    heights = [_INCHES_A_PANEL + _INCHES_A_ROW * len(rows) for _, rows in panels]

    def draw(figure: Any) -> None:
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for (axes,), (title, rows) in zip(grid, panels, strict=True):
            backends = list(dict.fromkeys(row.backend for row in rows))
            colours = [f"C{backends.index(row.backend)}" for row in rows]
            speeds = [row.gflops or 1 / (row.seconds or 1) for row in rows]
            bars = axes.barh(range(len(rows)), speeds, color=colours, tick_label=[printable(r.label) for r in rows])
            axes.bar_label(bars, [format_seconds(row.seconds or 0) for row in rows], padding=3, fontsize="small")
            axes.set_title(printable(title), loc="left", fontsize="medium")
            axes.set_xlabel("GFLOP/s" if rows[0].gflops else "runs a second")
            axes.margins(x=0.12, y=0.02)
            axes.invert_yaxis()
            axes.spines[["top", "right"]].set_visible(False)

    if panels:
        save_figure(path, (8, min(sum(heights), _MOST_INCHES)), draw)
