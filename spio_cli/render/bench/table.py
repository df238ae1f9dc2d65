"""The ranking of `bench` for a terminal, and the list of backends."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from rich.console import Console
from rich.text import Text

from spio_cli.bench import discovery
from spio_cli.bench.options import OPERATIONS
from spio_cli.bench.ranking import leaders, set_up_seconds
from spio_cli.bench.report import DeviceReport, Ranking, Trial, width_of
from spio_cli.bench.timing import UNJUDGEABLE_SPREAD
from spio_cli.core.errors import RequestError
from spio_cli.core.units import counted, entries
from spio_cli.render.console import console, table
from spio_cli.render.plain import printable
from spio_cli.render.records import json_line

Cells: TypeAlias = dict[str, list[str]]
"""Cells by their column's title, which starts with ">" if they are right-aligned."""

PIPED_WIDTH = 120
_LONGEST_BAR = 24
_SHORTEST_BAR = 6
COLUMN_GAP = 2
_TIES_NAMED = 3
# A narrow terminal keeps the bars, and loses first the figures that follow from others.
_DISPENSABLE = (">GFLOP/s", ">GB/s", ">padding", ">of peak")
_MEANINGS = {
    "noise": "how much the time varies; rows whose ranges overlap are a tie",
    "change": "in time, since the baseline",
    "of peak": "the bytes moved a second, over the device's measured peak",
    "padding": "the value slots that hold no entry",
    "narrowed": "the smaller form in which it keeps the values; none changes",
    "set-up": "any reordering, building the layout, and the backend's analysis",
    "pays after": "the runs that win back its extra set-up, against plain CSR",
}


def format_seconds(seconds: float) -> str:
    for scale, unit in ((1e6, "µs"), (1e3, "ms")):
        if seconds * scale < 999.5:  # more would round to four digits
            return f"{_figure(seconds * scale)} {unit}"
    return f"{_figure(seconds)} s"


def show(report: Ranking, verbosity: int, is_first: bool, explained: set[str]) -> None:
    """A column is explained under the first table that has it, and then joins `explained`."""
    out = console(PIPED_WIDTH)

    def say(text: str, style: str = "") -> None:
        out.print(Text(printable(text), style), soft_wrap=True)

    if not is_first:
        say("")
    op = operation_words(report.operation)
    titles: set[str] = set()
    say(f"{report.file}: {report.rows:,} × {report.cols:,}, {entries(report.nnz)}, {report.dtype}, {op}", "bold")
    for device in report.devices:
        rows = [row for row in report.results if row.device == device.name]
        threads = f", {counted(device.threads, 'thread')}" if device.threads else ""
        say("")
        say(f"{device.name}{threads}, {_figure(device.gbytes_per_second)} GB/s measured peak", "bold")
        if timed := [row for row in rows if row.seconds]:
            listing = _ranking(timed, out.width, verbosity)
            titles.update(column.header for column in listing.columns)
            out.print(listing)
        for row in rows:
            if not row.seconds:
                say(f"{row.label}: {row.status}: {row.reason}", "dim" if row.status == "skipped" else "red")
        for line in _verdict(report, device):
            say(line)
    if verbosity >= 0:
        show_legend(out, {title: meaning for title, meaning in _MEANINGS.items() if title in titles - explained})
    explained.update(titles)


def show_legend(out: Console, meanings: Mapping[str, str]) -> None:
    if meanings:
        out.print()
        width = max(map(len, meanings))
        for title, meaning in meanings.items():
            out.print(Text(f"{title:{width}}  {meaning}", "dim"))


def operation_words(operation: Mapping[str, Any]) -> str:
    words = [operation["op"]]
    if width := width_of(operation):
        words.append(f"of {counted(width, 'column')}")
    if operation.get("x_order") == "column":
        words.append("stored by columns")
    if operation["transpose"]:
        words.append("with the transpose")
    return " ".join(words)


def noise_words(spread: float) -> str:
    return f"±{spread:,.0%}{' too noisy' if spread > UNJUDGEABLE_SPREAD else ''}"


def stacked(tables: Sequence[Cells], operations: Sequence[Mapping[str, Any]]) -> Cells:
    """Tables one under the other. A first column names the operation, wherever there are several or it has a width."""
    is_named = len(tables) > 1 or width_of(operations[0])
    columns: Cells = {title: [] for each in tables for title in ("operation", *each)}
    for each, operation in zip(tables, operations, strict=True):
        height = len(next(iter(each.values()), []))
        named = each | {"operation": [operation_words(operation)] * height}
        for title, cells in columns.items():
            cells += named.get(title, [""] * height)
    return {title: cells for title, cells in columns.items() if is_named or title != "operation"}


def as_columns(report: Ranking, verbosity: int) -> Cells:
    """The timed rows of all devices, in one table."""
    rows = [row for row in report.results if row.seconds]
    columns = _columns(rows, verbosity)
    return {"device": [row.device for row in rows]} | columns if len(report.devices) > 1 else columns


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


def _columns(rows: list[Trial], verbosity: int) -> Cells:
    def cells(cell: Any) -> list[str]:
        texts = [cell(row) for row in rows]
        return ["" if text is None else printable(text) for text in texts]

    def label(row: Trial) -> str:
        return row.label.removeprefix(f"{row.backend} ") if is_one_backend else row.label

    is_one_backend = len({row.backend for row in rows}) == 1
    columns = {
        "layout": cells(label),
        ">time": cells(lambda row: format_seconds(row.seconds)),
        ">noise": cells(lambda row: noise_words(row.spread)),
        ">change": cells(lambda row: None if row.slowdown is None else f"{row.slowdown:+.0%}"),
        ">GFLOP/s": cells(lambda row: row.gflops and _figure(row.gflops)),
        ">GB/s": cells(lambda row: _figure(row.gbytes_per_second)),
        ">of peak": cells(lambda row: f"{row.bandwidth_share:.0%}"),
        ">padding": cells(lambda row: f"{row.padding:.0%}"),
        "narrowed": cells(lambda row: row.narrowed and row.narrowed.removesuffix(" codes")),
        ">set-up": cells(lambda row: format_seconds(set_up_seconds(row))),
        ">pays after": cells(lambda row: row.break_even and counted(row.break_even, "run")),
        ">transfer": cells(lambda row: format_seconds(row.transfer_seconds) if verbosity > 0 else None),
    }
    return {title: texts for title, texts in columns.items() if any(texts)}


def _ranking(rows: list[Trial], width: int, verbosity: int) -> Any:
    columns = _columns(rows, verbosity)

    def room() -> int:
        taken = 0
        for title, texts in columns.items():
            taken += max(len(text) for text in [title.removeprefix(">"), *texts]) + COLUMN_GAP
        return width - taken

    for title in _DISPENSABLE:
        if room() < _SHORTEST_BAR:
            columns.pop(title, None)
    length = max(min(room(), _LONGEST_BAR), 1)
    best = rows[0].seconds or 0
    first_place = leaders(rows)
    label_title, *figure_titles = columns
    listing = table(label_title, "speed"[:length], *figure_titles)
    for rank, row in enumerate(rows):
        bar = Text(_bar(length * best / (row.seconds or 1)), "green" if row in first_place else "cyan")
        figures = [columns[title][rank] for title in figure_titles]
        listing.add_row(columns[label_title][rank], bar, *figures)
    return listing


def _bar(length: float) -> str:
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * max(round(length), 1)
    whole, eighths = divmod(max(round(8 * length), 1), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def _verdict(report: Ranking, device: DeviceReport) -> list[str]:
    if device.best is None:
        return []
    timed = [row for row in report.results if row.device == device.name and row.seconds]
    lines = [f"fastest: {_first_place(timed)}"]
    if report.results[device.best].repacks:
        is_tie = len(leaders(timed)) > 1
        lines[0] += "; the first repacks its input" if is_tie else ", which repacks its input at set-up"
        if device.best_stored is not None:
            lines.append(f"fastest that convert can write: {_first_place([row for row in timed if not row.repacks])}")
    if device.convert_command:
        lines.append(f"  {device.convert_command}")
    return lines


def _first_place(ranked: list[Trial]) -> str:
    labels = [row.label for row in leaders(ranked)]
    if len(labels) == 1:
        return labels[0]
    if len(labels) > _TIES_NAMED:
        labels[_TIES_NAMED - 1 :] = [f"{len(labels) - _TIES_NAMED + 1} more"]
    return f"a tie of {', '.join(labels[:-1])} and {labels[-1]}"


def _figure(number: float) -> str:
    """About three digits. The bounds are where rounding adds one."""
    if number >= 99.95:
        return f"{number:,.0f}"
    if number >= 9.995:
        return f"{number:.1f}"
    return f"{number:.2f}"
