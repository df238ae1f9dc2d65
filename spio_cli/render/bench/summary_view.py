"""The summary of `bench` over several matrices, for a terminal or as the cells of a table."""

import os
from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from spio_cli.bench.summary import DeviceSummary, MethodSummary, Summary
from spio_cli.core.units import counted
from spio_cli.render.bench.table import (
    COLUMN_GAP,
    PIPED_WIDTH,
    Cells,
    format_seconds,
    noise_words,
    operation_words,
    show_legend,
)
from spio_cli.render.console import console, table
from spio_cli.render.plain import printable

_MEANINGS = {
    "speed-up": "the geometric mean, with each matrix's best parameters",
    "wins, ties": "matrices where it is fastest: alone, or level within the noise",
    "timed": "matrices that it ran on; its figures cover only those",
}


def show(summary: Summary, *, is_last: bool) -> None:
    out = console(PIPED_WIDTH)
    out.print()
    out.print(Text(title(summary), "bold"))
    for device in summary.devices:
        out.print()
        out.print(Text(printable(f"{device_words(device)}, against {device.relative_to}"), "bold"))
        columns = _columns(device.methods, summary)
        listing = table(*columns)
        for cells in zip(*columns.values(), strict=True):
            listing.add_row(*map(printable, cells))
        out.print(listing)
        for line in _remarks(device, len(summary.matrices)):
            out.print(printable(line))
    if is_last:
        show_legend(out, _MEANINGS)


def show_by_matrix(summary: Summary) -> None:
    out = console(PIPED_WIDTH)
    for device in summary.devices:
        out.print()
        out.print(Text(printable(f"{operation_words(summary.operation)} on {device_words(device)}"), "bold"))
        columns = by_matrix(replace(summary, devices=[device]))
        listing = table(*map(printable, columns))
        for cells in zip(*columns.values(), strict=True):
            listing.add_row(*map(printable, cells))
        # No figure may be cut to fit, so the table is as wide as it needs.
        out.width = max(out.width, sum(max(map(len, [title, *cells])) + COLUMN_GAP for title, cells in columns.items()))
        out.print(listing)


def by_matrix(summary: Summary) -> Cells:
    """A line for each matrix, and a column of times for each method."""
    folder = _shared_folder([matrix.file for matrix in summary.matrices])
    columns = {
        "matrix": [matrix.file.removeprefix(folder) for matrix in summary.matrices],
        ">entries": [f"{matrix.nnz:,}" for matrix in summary.matrices],
    }
    methods = [(device, method) for device in summary.devices for method in device.methods if method.timed]
    is_ambiguous = len({method.method for _, method in methods}) < len(methods)
    for device, method in methods:
        title = f">{method.method} on {device.name}" if is_ambiguous else f">{method.method}"
        figures = zip(method.seconds, method.spreads, strict=True)
        columns[title] = [
            f"{format_seconds(time)} {noise_words(spread or 0)}" if time else "-" for time, spread in figures
        ]
    return columns


def as_columns(summary: Summary) -> Cells:
    """All devices in one table, which says by itself what the speed-ups are against."""
    devices = [device for device in summary.devices for _ in device.methods]
    columns = _columns([method for device in summary.devices for method in device.methods], summary)
    if len(summary.devices) > 1:
        columns = {"device": [device.name for device in devices]} | columns
    references = [device.relative_to for device in devices]
    if len(set(references)) > 1:
        return columns | {"against": references}
    renamed = {">speed-up": f">speed-up over {references[0]}"}
    return {renamed.get(heading, heading): cells for heading, cells in columns.items()}


def title(summary: Summary) -> str:
    left_out = f" ({len(summary.failed):,} more failed)" if summary.failed else ""
    matrices = counted(len(summary.matrices), "matrix", "matrices")
    return f"Summary of {matrices}{left_out}: {operation_words(summary.operation)}"


def device_words(device: DeviceSummary) -> str:
    return f"{device.name}, {counted(device.threads, 'thread')}" if device.threads else device.name


def _columns(methods: Sequence[MethodSummary], summary: Summary) -> Cells:
    folder = _shared_folder([matrix.file for matrix in summary.matrices])  # it would only take room
    return {
        "method": [method.method for method in methods],
        ">speed-up": [_times(method.speedup) for method in methods],
        ">wins": [f"{method.wins:,}" for method in methods],
        ">ties": [f"{method.ties:,}" for method in methods],
        ">timed": [f"{method.timed}/{len(summary.matrices)}" for method in methods],
        ">worst": [_times(method.worst_speedup) for method in methods],
        "worst on": [(method.worst_file or "").removeprefix(folder) for method in methods],
    }


def _shared_folder(files: list[str]) -> str:
    """With its closing slash; or nothing."""
    folder, slash, _ = files[0].rstrip(os.sep).rpartition(os.sep)
    while slash and not all(file.startswith(folder + slash) for file in files):
        folder, slash, _ = folder.rpartition(os.sep)
    return folder + slash


def _remarks(device: DeviceSummary, matrices: int) -> list[str]:
    remarks = []
    if device.best_speedup:
        remarks.append(f"the fastest method for each matrix gives {_times(device.best_speedup)}")
    if device.compared < matrices:
        lacking = counted(matrices - device.compared, "matrix", "matrices")
        remarks.append(f"the speed-ups leave out {lacking}, where {device.relative_to} was not timed")
    return remarks


def _times(speedup: float | None) -> str:
    if speedup is None:
        return "-"
    return f"{speedup:.2f}×" if speedup >= 0.1 else f"{speedup:.2g}×"
