"""The report of `info` as one screen."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from spio_cli.analysis.costs import Cost
from spio_cli.analysis.lengths import Lengths
from spio_cli.analysis.report import Info
from spio_cli.analysis.structure import Structure
from spio_cli.analysis.value_statistics import Values
from spio_cli.core.units import counted, format_size
from spio_cli.render.console import console, table
from spio_cli.render.plain import describe_layout, printable
from spio_cli.render.spy_plot import spy_lines

_LINES_SHOWN = 4
_COSTS_WIDTH = 44


def show(info: Info, verbose: bool) -> None:
    screen = console()
    screen.print(Text(printable(info.file), "bold"), soft_wrap=True)
    facts = list(_file_facts(info, verbose))
    if info.structure and info.values:
        facts += [*_structure_facts(info.structure, _is_unicode(screen)), *_value_facts(info.values)]
    _show_facts(screen, facts)
    if info.costs and info.advice:
        width = min(screen.width - _COSTS_WIDTH - 2, 64)
        plot = spy_lines(info._spy, max(width, 26), 16, _is_unicode(screen)) if info._spy else []
        parts: list[Any] = [Text("\n".join(plot)), _cost_table(info.costs, info.advice.name, _entries(info))]
        if width >= 26:
            side_by_side = Table.grid(padding=(0, 2))
            side_by_side.add_row(*parts)
            parts = [side_by_side]
        for part in parts:
            screen.print(part)
        reason = (
            f"{info.advice.name}, because {info.advice.reason}. This is a model of GPU SpMV; `spio bench` measures."
        )
        _show_facts(screen, [("advice", reason), *([("left out", ", ".join(info.left_out))] if info.left_out else [])])
        # These two get copied, so no line break may be put into them.
        screen.print(Text.assemble(" " * 12, (printable(info.advice.command), "bold")), soft_wrap=True)
        screen.print(Text.assemble(("fingerprint ", "cyan"), str(info.fingerprint)), soft_wrap=True)


def show_table(reports: list[Info]) -> None:
    screen = console(piped_width=10_000)
    columns = ["file", "codec", "layout", ">rows", ">cols", ">entries", "type", "symmetry", ">longest row", "advice"]
    columns = columns if screen.width >= 110 else columns[:7]
    listing = table(*columns)
    for info in reports:
        longest = info.structure.row_lengths.max if info.structure else None
        sizes = map(_number, (info.rows, info.cols, info.nnz))
        cells = [
            printable(info.file),
            info.codec,
            info.layout,
            *sizes,
            _type(info.dtype),
            info.symmetry,
            _number(longest),
        ]
        listing.add_row(*[*cells, info.advice.name if info.advice else "?"][: len(columns)])
    screen.print(listing)


def _entries(info: Info) -> int:
    """Those that a sparse layout would hold."""
    return int(info._spy.counts.sum()) if info._spy else 0


def _is_unicode(screen: Console) -> bool:
    return screen.encoding.startswith("utf")


def _show_facts(screen: Console, facts: list[tuple[str, str]]) -> None:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="cyan", width=11, no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in facts:
        grid.add_row(label, Text(printable(text)))
    screen.print(grid)


def _number(value: Any) -> str:
    return "?" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


def _percent(share: float) -> str:
    """Only all is 100%."""
    return "100%" if share == 1 else f"{min(100 * share, 99.9):.3g}%"


def _type(dtype: str | None) -> str:
    return "pattern" if dtype == "bool" else dtype or "?"


def _joined(*parts: Any) -> str:
    return " · ".join(filter(None, parts))


def _file_facts(info: Info, verbose: bool) -> Iterator[tuple[str, str]]:
    entries = f"{_number(info.nnz)} {'entry' if info.nnz == 1 else 'entries'}"
    density = info.structure and f"density {_percent(info.structure.density)}"
    yield "matrix", _joined(f"{_number(info.rows)} × {_number(info.cols)}", entries, _type(info.dtype), density)
    size = info.file_bytes is not None and format_size(info.file_bytes)
    stored = info.stored not in (None, info.nnz) and f"{info.stored:,} stored"
    yield (
        "file",
        _joined(
            f"{info.member_codec} in {info.codec}" if info.member_codec else info.codec,
            info.compression,
            size,
            describe_layout(info.layout, info.parameters),
            info.index_type and f"{info.index_type} indices",
            info.pointer_type and f"{info.pointer_type} pointers",
            info.layout != "dense" and f"base {info.base}",
            f"{info.symmetry}, {stored or 'one triangle stored'}" if info.symmetry != "general" else stored,
        ),
    )
    if len(info.objects) > 1 or info.objects[0].name:
        names = [
            f"{k}: {one.name or 'unnamed'} ({one.layout} {_number(one.rows)} × {_number(one.cols)})"
            + (" ← this" if k == info.object and len(info.objects) > 1 else "")
            for k, one in enumerate(info.objects)
        ]
        yield "objects", _joined(*_shortened(names, 0 if verbose else 2 * _LINES_SHOWN))
    if info.metadata and not verbose:
        yield "about", _joined(*(info.metadata.get(key) for key in ("name", "kind", "author", "date", "title")))
    else:
        comments = [text.strip() if verbose else text.strip()[:200] for text in info.comments if text.strip("-=% \t")]
        for line, comment in enumerate(_shortened(comments, 0 if verbose else _LINES_SHOWN)):
            yield "" if line else "comments", comment


def _shortened(lines: list[str], most: int) -> list[str]:
    return [*lines[:most], f"and {len(lines) - most:,} more, which -v shows"] if 0 < most < len(lines) - 1 else lines


def _lengths(lengths: Lengths, is_unicode: bool) -> str:
    bars, tallest = (
        "_▁▂▃▄▅▆▇█" if is_unicode else "_.:-=+*#@",
        max((count for *_, count in lengths.histogram), default=1),
    )
    histogram = "".join(bars[-(-8 * count // tallest)] for *_, count in lengths.histogram)
    if lengths.min == lengths.max:
        return f"all of length {lengths.max:,}"
    return _joined(
        f"{lengths.min:,} {histogram} {lengths.max:,}",
        f"median {_number(lengths.median)}",
        f"mean {lengths.mean:,.3g} ± {lengths.deviation:,.3g}"
        if lengths.mean < 999
        else f"mean {lengths.mean:,.0f} ± {lengths.deviation:,.0f}",
        f"{lengths.empty:,} empty",
    )


def _structure_facts(shape: Structure, is_unicode: bool) -> Iterator[tuple[str, str]]:
    yield "row lengths", _lengths(shape.row_lengths, is_unicode)
    yield "col lengths", _lengths(shape.col_lengths, is_unicode)
    triangular = {None: "not triangular", "diagonal": "diagonal"}.get(
        shape.triangular, f"{shape.triangular} triangular"
    )
    band = f"{shape.lower_bandwidth:,} below, {shape.upper_bandwidth:,} above"
    yield "bandwidth", _joined(band, counted(shape.diagonals, "diagonal"), triangular)
    kinds = {
        "pattern": shape.pattern_symmetry,
        "values": shape.numerical_symmetry,
        "hermitian": shape.hermitian_symmetry,
    }
    shares = ", ".join(f"{kind} {_percent(share)}" for kind, share in kinds.items() if share is not None)
    blocks = f"natural blocks {shape.block_size}×{shape.block_size}" if shape.block_size > 1 else "no natural blocks"
    yield "symmetry", _joined(shares or "not square", blocks)
    yield "diagonal", f"{shape.missing_diagonal:,} missing, {shape.zero_diagonal:,} zero"


def _value_facts(values: Values) -> Iterator[tuple[str, str]]:
    span = values.min is not None and f"{_number(values.min)} to {_number(values.max)}"
    sizes = (
        values.min_magnitude is not None
        and f"magnitudes {_number(values.min_magnitude)} to {_number(values.max_magnitude)}"
    )
    yield "values", _joined(span, sizes) or "none"
    special = f"{values.zeros:,} zero, {values.nans:,} NaN, {values.infinities:,} infinite"
    yield "", _joined(special, f"narrowest exact type: {_type(values.narrowest_dtype)}")
    norms = {"1": values.norm_1, "infinity": values.norm_inf, "Frobenius": values.norm_frobenius}
    yield "norms", _joined(*(f"{name}: {_number(norm)}" for name, norm in norms.items()))
    if values.dominance:
        rows = f"not diagonally dominant; dominant rows: {values.dominant_rows:,}"
        yield "dominance", rows if values.dominance == "none" else f"{values.dominance}ly diagonally dominant by rows"


def _cost_table(costs: list[Cost], advised: str, nnz: int) -> Table:
    listing, csr = table("layout", ">size", ">×csr", ">padding"), costs[0].bytes
    for cost in costs:
        label = cost.name + {
            "hyb": f" ({cost.parameters.get('width', 0):,})",
            "bsr": " {0}×{0}".format(cost.parameters.get("block_rows", "?")),
        }.get(cost.layout, "")
        cells = ["-"] * 3
        if cost.bytes is not None and cost.padding is not None:
            slots = cost.padding + nnz
            ratio = cost.bytes / csr if csr else None
            cells = [
                format_size(cost.bytes),
                "-"
                if ratio is None
                else f"{ratio:.2f}"
                if ratio < 100
                else f"{ratio:.0f}"
                if ratio < 1e5
                else f"{ratio:.0e}",
                _percent(cost.padding / slots) if cost.padding else "0%",
            ]
        listing.add_row(label, *cells, style="bold green" if cost.name == advised else None)
    return listing
