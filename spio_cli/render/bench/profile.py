"""A collection on one page: for each device a performance profile, and speed-up against size."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from spio_cli.bench.discovery import BUILT_IN
from spio_cli.bench.summary import DeviceSummary, MethodSummary, Summary
from spio_cli.render.bench.export import error_bars
from spio_cli.render.bench.summary_view import device_words, title
from spio_cli.render.figures import save_figure
from spio_cli.render.plain import printable

_INCHES_WIDE = 11
_INCHES_A_DEVICE = 4.2
# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers do that on paper.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_MARKERS = "os^Dv<>PX"  # one more than the colours, so that further methods get new pairs
_NARROWEST_PROFILE = 2
_WIDEST_PROFILE = 8  # a method that is slower than this is out of the race anyway
_PROFILE_TICKS = (1, 1.5, 2, 3, 4, 6, 8)
_MARKERS_A_LINE = 8


def save_profile(summaries: Sequence[Summary], path: str) -> None:
    """A line of two charts for each width and device."""
    panels = [
        (each, device) for each in summaries for device in each.devices if any(own.timed for own in device.methods)
    ]

    def draw(figure: Any) -> None:
        for (summary, device), part in zip(panels, figure.subfigures(len(panels), squeeze=False)[:, 0], strict=True):
            part.suptitle(title(summary), fontweight="bold")
            left, right = part.subplots(1, 2)
            sizes = [matrix.nnz for matrix in summary.matrices]
            timed = [method for method in device.methods if method.timed]
            shown = leading(timed)
            lines = _draw_profile(left, device, shown)
            _draw_speedups(right, device, shown, sizes)
            right.legend(
                lines,
                [printable(method.method) for method in shown],
                title=f"{len(shown)} of {len(timed)} methods" if len(shown) < len(timed) else None,
                loc="upper left",
                bbox_to_anchor=(1.02, 1),
                frameon=False,
            )
            for axes in (left, right):
                axes.grid(alpha=0.25)
                axes.spines[["top", "right"]].set_visible(False)

    if panels:
        save_figure(path, (_INCHES_WIDE, _INCHES_A_DEVICE * len(panels)), draw)


def slowdowns(method: MethodSummary, device: DeviceSummary) -> list[float]:
    """Its time over the device's fastest, ascending, for each matrix that it ran on."""
    times_by_matrix = zip(*(each.seconds for each in device.methods), strict=True)
    pairs = zip(method.seconds, times_by_matrix, strict=True)
    return sorted(own / min(filter(None, times)) for own, times in pairs if own)


def leading(methods: list[MethodSummary]) -> list[MethodSummary]:
    """As many as there are colours, but never without a user's own backend.

    First comes the best method of each of those and the best of the rest, then the user's others, and then the rest.
    """
    by_wins = sorted(methods, key=lambda method: -method.wins)
    own = [method for method in by_wins if method.backend not in BUILT_IN]
    others = [method for method in by_wins if method.backend in BUILT_IN]
    needed = [*{method.backend: method for method in reversed(own)}.values(), *others[:1]]
    wanted = [method for method in (*own, *others) if method not in needed]
    chosen = needed + wanted[: max(len(_COLOURS) - len(needed), 0)]
    return [method for method in methods if method in chosen]


def _draw_profile(axes: Any, device: DeviceSummary, methods: list[MethodSummary]) -> list[Any]:
    """Dolan and Moré's profile. A method never reaches the top if it did not run on every matrix."""
    all_factors = [slowdowns(method, device) for method in methods]
    slowest = max(factors[-1] for factors in all_factors)
    end = min(max(1.1 * slowest, _NARROWEST_PROFILE), _WIDEST_PROFILE)
    lines = []
    for method, factors, colour, marker in zip(methods, all_factors, cycle(_COLOURS), cycle(_MARKERS), strict=False):
        shares = [100 * count / len(method.seconds) for count in range(len(factors) + 1)]
        lines += axes.step(
            [1, *factors, max(end, factors[-1])],
            [*shares, shares[-1]],
            where="post",
            color=colour,
            marker=marker,
            markersize=4,
            markevery=slice(1, -1, max(len(factors) // _MARKERS_A_LINE, 1)),
        )
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(_PROFILE_TICKS, [f"{tick:g}×" for tick in _PROFILE_TICKS])
    axes.set_xlim(0.98, end)
    axes.set_ylim(-2, 102)
    axes.set_xlabel("time over the fastest method's")
    axes.set_ylabel("% of the matrices within that")
    axes.set_title(printable(device_words(device)), loc="left", fontsize="medium")
    return lines


def _draw_speedups(axes: Any, device: DeviceSummary, methods: list[MethodSummary], sizes: list[int]) -> None:
    if not device.compared:
        axes.set_axis_off()
        axes.text(0.5, 0.5, printable(f"{device.relative_to} was never timed"), ha="center")
        return
    for method, colour, marker in zip(methods, cycle(_COLOURS), cycle(_MARKERS), strict=False):
        speedups = [speedup or math.nan for speedup in method.speedups]
        errors = error_bars(method.speedups, method.spreads)
        style = {"linestyle": "", "color": colour, "marker": marker, "markersize": 5, "elinewidth": 0.8, "alpha": 0.85}
        axes.errorbar(sizes, speedups, yerr=errors, **style)
    axes.axhline(1, color="grey", linewidth=1, zorder=0)
    axes.set_xscale("log")
    axes.set_yscale("log", base=2)
    # At least a power of ten across and a power of two each way, so that both axes have numbers.
    axes.set_xlim(min(sizes) / 3.2, max(sizes) * 3.2)
    lowest, highest = axes.get_ylim()
    axes.set_ylim(min(lowest, 0.48), max(highest, 2.1))
    axes.xaxis.set_major_formatter(_short_count)
    axes.yaxis.set_major_formatter(lambda speedup, _: f"{speedup:.3g}×")
    axes.minorticks_off()
    axes.set_xlabel("entries")
    axes.set_ylabel(printable(f"speed-up over {device.relative_to}"))


def _short_count(count: float, _position: object) -> str:
    for scale, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= scale:
            return f"{count / scale:g}{letter}"
    return f"{count:g}"
