"""A collection on one page: for each device a performance profile, and speed-up against size."""

from typing import Any

from spio_cli.bench.summary import DeviceSummary, MethodSummary, Summary
from spio_cli.render.bench.summary_view import device_words, title
from spio_cli.render.figures import save_figure
from spio_cli.render.plain import printable

_INCHES_WIDE = 11
_INCHES_A_DEVICE = 4.2
# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers do that on paper.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_MARKERS = "os^Dv<>P"
_NARROWEST_PROFILE = 2
_WIDEST_PROFILE = 8  # a method that is slower than this is out of the race anyway
_PROFILE_TICKS = (1, 1.5, 2, 3, 4, 6, 8)
_MARKERS_A_LINE = 8


def save_profile(summary: Summary, path: str) -> None:
    devices = [device for device in summary.devices if any(method.timed for method in device.methods)]
    sizes = [matrix.nnz for matrix in summary.matrices]

    def draw(figure: Any) -> None:
        figure.suptitle(title(summary), fontweight="bold")
        for device, (left, right) in zip(devices, figure.subplots(len(devices), 2, squeeze=False), strict=True):
            timed = [method for method in device.methods if method.timed]
            shown = _leading(timed)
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

    if devices:
        save_figure(path, (_INCHES_WIDE, _INCHES_A_DEVICE * len(devices)), draw)


def slowdowns(method: MethodSummary, device: DeviceSummary) -> list[float]:
    """Its time over the device's fastest, ascending, for each matrix that it ran on."""
    times_by_matrix = zip(*(each.seconds for each in device.methods), strict=True)
    pairs = zip(method.seconds, times_by_matrix, strict=True)
    return sorted(own / min(filter(None, times)) for own, times in pairs if own)


def _leading(methods: list[MethodSummary]) -> list[MethodSummary]:
    """As many as there are colours: those that won somewhere, and then the first of the table."""
    chosen = sorted(methods, key=lambda method: -method.wins)[: len(_COLOURS)]
    return [method for method in methods if method in chosen]


def _draw_profile(axes: Any, device: DeviceSummary, methods: list[MethodSummary]) -> list[Any]:
    """Dolan and Moré's profile. A method never reaches the top if it did not run on every matrix."""
    all_factors = [slowdowns(method, device) for method in methods]
    slowest = max(factors[-1] for factors in all_factors)
    end = min(max(1.1 * slowest, _NARROWEST_PROFILE), _WIDEST_PROFILE)
    lines = []
    for method, factors, colour, marker in zip(methods, all_factors, _COLOURS, _MARKERS, strict=False):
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
    for method, colour, marker in zip(methods, _COLOURS, _MARKERS, strict=False):
        axes.plot(sizes, method.speedups, linestyle="", color=colour, marker=marker, markersize=5, alpha=0.85)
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
