"""The ranking of `bench` for a terminal, and the list of backends."""

import sys
from typing import Any

from rich.text import Text

from spio_cli.bench import discovery
from spio_cli.bench.options import OPERATIONS
from spio_cli.bench.ranking import set_up_seconds
from spio_cli.bench.report import DeviceReport, Report, Row
from spio_cli.core.errors import RequestError
from spio_cli.core.units import counted, entries
from spio_cli.render.console import console, table
from spio_cli.render.plain import printable
from spio_cli.render.records import json_line

_PIPED_WIDTH = 120
_LONGEST_BAR = 24
_SHORTEST_BAR = 6
_COLUMN_GAP = 2


def format_seconds(seconds: float) -> str:
    for scale, unit in ((1e6, "µs"), (1e3, "ms")):
        if seconds * scale < 999.5:  # more would round to four digits
            return f"{_figure(seconds * scale)} {unit}"
    return f"{_figure(seconds)} s"


def show(report: Report, verbosity: int, is_first: bool) -> None:
    out = console(_PIPED_WIDTH)

    def say(text: str, style: str = "") -> None:
        out.print(Text(printable(text), style), soft_wrap=True)

    if not is_first:
        say("")
    op = report.operation["op"]
    if report.operation["transpose"]:
        op += " with the transpose"
    say(f"{report.file}: {report.rows:,} × {report.cols:,}, {entries(report.nnz)}, {report.dtype}, {op}", "bold")
    for device in report.devices:
        rows = [row for row in report.results if row.device == device.name]
        threads = f", {counted(device.threads, 'thread')}" if device.threads else ""
        say("")
        say(f"{device.name}{threads}, {_figure(device.gbytes_per_second)} GB/s measured", "bold")
        if timed := [row for row in rows if row.seconds]:
            out.print(_ranking(timed, out.width, verbosity))
        for row in rows:
            if not row.seconds:
                say(f"{row.label}: {row.status}: {row.reason}", "dim" if row.status == "skipped" else "red")
        for line in _verdict(report, device):
            say(line)


def show_backends(as_json: bool) -> None:
    listing = table("backend", "device", "operations")
    for name in discovery.declared():
        record: dict[str, Any] = {"backend": name, "available": False, "device": None, "operations": {}}
        try:
            loaded = discovery.load(name)
            methods = {op: list(loaded.backend.methods(op, False)) for op in OPERATIONS}
            record |= {"available": True, "device": loaded.device.name, "versions": dict(loaded.device.versions)}
            record["operations"] = {op: found for op, found in methods.items() if found}
            device = loaded.device.name
            details = " ".join(record["operations"])
        except Exception as error:  # a plugin may raise anything
            reason = repr(error)
            hint = None
            if isinstance(error, RequestError):
                reason = error.message
                hint = error.hint
            record |= {"reason": reason, "hint": hint}
            device = "none"
            details = "; ".join(filter(None, [reason.removeprefix(f"the backend {name} "), hint]))
        if as_json:
            print(json_line(record))
        listing.add_row(printable(name), printable(device), printable(details))
    if not as_json:
        console().print(listing)


def _ranking(rows: list[Row], width: int, verbosity: int) -> Any:
    def cells(cell: Any) -> list[str]:
        texts = [cell(row) for row in rows]
        return ["" if text is None else printable(text) for text in texts]

    def label(row: Row) -> str:
        return row.label.removeprefix(f"{row.backend} ") if is_one_backend else row.label

    is_one_backend = len({row.backend for row in rows}) == 1
    columns = {
        "layout": cells(label),
        ">time": cells(lambda row: format_seconds(row.seconds)),
        ">±": cells(lambda row: f"{row.spread:.0%}"),
        ">change": cells(lambda row: None if row.slowdown is None else f"{row.slowdown:+.0%}"),
        ">GFLOP/s": cells(lambda row: row.gflops and _figure(row.gflops)),
        ">GB/s": cells(lambda row: _figure(row.gbytes_per_second)),
        ">share": cells(lambda row: f"{row.bandwidth_share:.0%}"),
        ">padding": cells(lambda row: f"{row.padding:.0%}"),
        ">set-up": cells(lambda row: format_seconds(set_up_seconds(row))),
        ">repaid": cells(lambda row: row.break_even and f"{row.break_even:,}"),
        ">transfer": cells(lambda row: format_seconds(row.transfer_seconds) if verbosity > 0 else None),
    }
    columns = {title: texts for title, texts in columns.items() if any(texts)}

    def room() -> int:
        taken = 0
        for title, texts in columns.items():
            taken += max(len(text) for text in [title.removeprefix(">"), *texts]) + _COLUMN_GAP
        return width - taken

    # A narrow terminal keeps the bars, and loses the figures that follow from others.
    for title in (">GFLOP/s", ">GB/s", ">padding"):
        if room() < _SHORTEST_BAR:
            columns.pop(title, None)
    length = max(min(room(), _LONGEST_BAR), 1)
    best = rows[0].seconds or 0
    label_title, *figure_titles = columns
    listing = table(label_title, "speed"[:length], *figure_titles)
    for rank, row in enumerate(rows):
        bar = Text(_bar(length * best / (row.seconds or 1)), "green" if rank == 0 else "cyan")
        figures = [columns[title][rank] for title in figure_titles]
        listing.add_row(columns[label_title][rank], bar, *figures)
    return listing


def _bar(length: float) -> str:
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * max(round(length), 1)
    whole, eighths = divmod(max(round(8 * length), 1), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def _verdict(report: Report, device: DeviceReport) -> list[str]:
    if device.best is None:
        return []
    lines = [f"fastest: {report.results[device.best].label}"]
    if report.results[device.best].repacks:
        lines[0] += ", which repacks its input at set-up"
        if device.best_stored is not None:
            lines.append(f"fastest that convert can write: {report.results[device.best_stored].label}")
    if device.convert_command:
        lines.append(f"  {device.convert_command}")
    return lines


def _figure(number: float) -> str:
    """About three digits. The bounds are where rounding adds one."""
    if number >= 99.95:
        return f"{number:,.0f}"
    if number >= 9.995:
        return f"{number:.1f}"
    return f"{number:.2f}"
