"""The report of `info` as one screen."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from spio_cli.analysis.advice import Advice
from spio_cli.analysis.costs import Cost
from spio_cli.analysis.lengths import Lengths
from spio_cli.analysis.report import Info
from spio_cli.analysis.spy import Spy
from spio_cli.analysis.structure import Structure
from spio_cli.analysis.value_statistics import Values
from spio_cli.core.integers import ceil_div
from spio_cli.core.units import counted, format_size
from spio_cli.render.console import console, table
from spio_cli.render.plain import describe_layout, printable
from spio_cli.render.solver_view import solver_facts
from spio_cli.render.spy_plot import spy_lines

_LINES_SHOWN = 4
_OBJECTS_SHOWN = 8
_COMMENT_WIDTH = 200
_LABEL_WIDTH = 11
_COSTS_WIDTH = 44
_GAP = 2
_NARROWEST_PLOT = 26
_WIDEST_PLOT = 64
_PLOT_HEIGHT = 16
_WIDE_TABLE = 110  # the least width for every column of `show_table`


def show(info: Info, verbose: bool) -> None:
    screen = console()
    screen.print(Text(printable(info.file), "bold"), soft_wrap=True)
    facts = list(_file_facts(info, verbose))
    if info.structure and info.values:
        facts += _structure_facts(info.structure, _is_unicode(screen))
        facts += _value_facts(info.values)
    _show_facts(screen, facts)
    if info.solver:
        _show_facts(screen, list(solver_facts(info.solver)))
    elif info.costs and info.advice:
        _show_plot_and_costs(screen, info._spy, _cost_table(info.costs, info.advice.name, _entries(info)))
        _show_advice(screen, info.advice, info.left_out)
        # These two get copied, so no line break may be put into them.
        indent = " " * (_LABEL_WIDTH + 1)
        screen.print(Text.assemble(indent, (printable(info.advice.command), "bold")), soft_wrap=True)
        screen.print(Text.assemble(("fingerprint ", "cyan"), str(info.fingerprint)), soft_wrap=True)


def show_table(reports: list[Info]) -> None:
    screen = console(piped_width=10_000)
    is_wide = screen.width >= _WIDE_TABLE
    columns = ["file", "codec", "layout", ">rows", ">cols", ">entries", "type"]
    if is_wide:
        columns += ["symmetry", ">longest row", "advice"]
    listing = table(*columns)
    for info in reports:
        sizes = [_number(info.rows), _number(info.cols), _number(info.nnz)]
        cells = [printable(info.file), info.codec, info.layout, *sizes, _type(info.dtype)]
        if is_wide:
            longest = info.structure.row_lengths.max if info.structure else None
            advised = info.advice.layout if info.advice else "?"
            cells += [info.symmetry, _number(longest), advised]
        listing.add_row(*cells)
    screen.print(listing)


def _show_plot_and_costs(screen: Console, spy: Spy | None, costs: Table) -> None:
    room = min(screen.width - _COSTS_WIDTH - _GAP, _WIDEST_PLOT)
    lines = []
    if spy:
        lines = spy_lines(spy, width=max(room, _NARROWEST_PLOT), height=_PLOT_HEIGHT, is_unicode=_is_unicode(screen))
    plot = Text("\n".join(lines))
    if room >= _NARROWEST_PLOT:
        side_by_side = Table.grid(padding=(0, _GAP))
        side_by_side.add_row(plot, costs)
        screen.print(side_by_side)
    else:
        screen.print(plot)
        screen.print(costs)


def _show_advice(screen: Console, advice: Advice, left_out: list[str]) -> None:
    reason = f"{' '.join(advice.options)}, because {advice.reason}. This is a model of GPU SpMV; `spio bench` measures."
    facts = [("advice", reason)]
    if left_out:
        facts.append(("left out", ", ".join(left_out)))
    _show_facts(screen, facts)


def _entries(info: Info) -> int:
    """Those that a sparse layout would hold."""
    return int(info._spy.counts.sum()) if info._spy else 0


def _is_unicode(screen: Console) -> bool:
    return screen.encoding.startswith("utf")


def _show_facts(screen: Console, facts: list[tuple[str, str]]) -> None:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="cyan", width=_LABEL_WIDTH, no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in facts:
        grid.add_row(label, Text(printable(text)))
    screen.print(grid)


def _number(value: Any) -> str:
    if value is None:
        return "?"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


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
    yield "file", _storage(info)
    if len(info.objects) > 1 or info.objects[0].name:
        yield "objects", _objects(info, verbose)
    for title, labels in (("row labels", info.row_labels), ("col labels", info.col_labels)):
        if labels:
            further = labels.columns and f"with {', '.join(labels.columns)}"
            yield title, _joined(f"{labels.first[:_COMMENT_WIDTH]} … {labels.last[:_COMMENT_WIDTH]}", further)
    if info.metadata and not verbose:
        about = [info.metadata.get(key) for key in ("name", "kind", "author", "date", "title")]
        yield "about", _joined(*about)
    else:
        for line, comment in enumerate(_comments(info, verbose)):
            label = "comments" if line == 0 else ""
            yield label, comment


def _storage(info: Info) -> str:
    parts = [f"{info.member_codec} in {info.codec}" if info.member_codec else info.codec, info.compression]
    if info.file_bytes is not None:
        parts.append(format_size(info.file_bytes))
    parts.append(describe_layout(info.layout, info.parameters))
    if info.index_type:
        parts.append(f"{info.index_type} indices")
    if info.pointer_type:
        parts.append(f"{info.pointer_type} pointers")
    if info.layout != "dense":
        parts.append(f"base {info.base}")
    stored = None if info.stored in (None, info.nnz) else f"{info.stored:,} stored"
    if info.symmetry == "general":
        parts.append(stored)
    else:
        parts.append(f"{info.symmetry}, {stored or 'one triangle stored'}")
    return _joined(*parts)


def _objects(info: Info, verbose: bool) -> str:
    names = []
    for position, one in enumerate(info.objects):
        name = f"{position}: {one.name or 'unnamed'} ({one.layout} {_number(one.rows)} × {_number(one.cols)})"
        if position == info.object and len(info.objects) > 1:
            name += " ← this"
        names.append(name)
    if not verbose:
        names = _shortened(names, _OBJECTS_SHOWN)
    return _joined(*names)


def _comments(info: Info, verbose: bool) -> list[str]:
    """Without the lines that are only a rule."""
    comments = [text.strip() for text in info.comments if text.strip("-=% \t")]
    if verbose:
        return comments
    return _shortened([text[:_COMMENT_WIDTH] for text in comments], _LINES_SHOWN)


def _shortened(lines: list[str], most: int) -> list[str]:
    hidden = len(lines) - most
    if hidden <= 1:  # saying so would take the line that it saves
        return lines
    return [*lines[:most], f"and {hidden:,} more, which -v shows"]


def _lengths(lengths: Lengths, is_unicode: bool) -> str:
    if lengths.min == lengths.max:
        return f"all of length {lengths.max:,}"
    bars = "_▁▂▃▄▅▆▇█" if is_unicode else "_.:-=+*#@"
    full_height = len(bars) - 1
    counts = [count for _, _, count in lengths.histogram]
    tallest = max(counts)
    histogram = "".join(bars[ceil_div(full_height * count, tallest)] for count in counts)
    digits = ",.3g" if lengths.mean < 999 else ",.0f"
    return _joined(
        f"{lengths.min:,} {histogram} {lengths.max:,}",
        f"median {_number(lengths.median)}",
        f"mean {lengths.mean:{digits}} ± {lengths.deviation:{digits}}",
        f"{lengths.empty:,} empty",
    )


def _structure_facts(shape: Structure, is_unicode: bool) -> Iterator[tuple[str, str]]:
    yield "row lengths", _lengths(shape.row_lengths, is_unicode)
    yield "col lengths", _lengths(shape.col_lengths, is_unicode)
    triangular = "diagonal" if shape.triangular == "diagonal" else f"{shape.triangular or 'not'} triangular"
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
    ranges = []
    if values.min is not None:
        ranges.append(f"{_number(values.min)} to {_number(values.max)}")
    if values.min_magnitude is not None:
        ranges.append(f"magnitudes {_number(values.min_magnitude)} to {_number(values.max_magnitude)}")
    yield "values", _joined(*ranges) or "none"
    special = f"{values.zeros:,} zero, {values.nans:,} NaN, {values.infinities:,} infinite"
    yield "", _joined(special, f"narrowest exact type: {_type(values.narrowest_dtype)}")
    norms = {"1": values.norm_1, "infinity": values.norm_inf, "Frobenius": values.norm_frobenius}
    yield "norms", _joined(*(f"{name}: {_number(norm)}" for name, norm in norms.items()))
    if values.dominance == "none":
        yield "dominance", f"not diagonally dominant; dominant rows: {values.dominant_rows:,}"
    elif values.dominance:
        yield "dominance", f"{values.dominance}ly diagonally dominant by rows"


def _cost_table(costs: list[Cost], advised: str, nnz: int) -> Table:
    listing = table("layout", ">size", ">×csr", ">padding")
    csr_bytes = costs[0].bytes
    for cost in costs:
        cells = ["-", "-", "-"]
        if cost.bytes is not None and cost.padding is not None:
            ratio = _ratio(cost.bytes / csr_bytes) if csr_bytes else "-"
            padding = _percent(cost.padding / (cost.padding + nnz)) if cost.padding else "0%"
            cells = [format_size(cost.bytes), ratio, padding]
        listing.add_row(_cost_label(cost), *cells, style="bold green" if cost.name == advised else None)
    return listing


def _cost_label(cost: Cost) -> str:
    if cost.layout == "hyb":
        return f"{cost.name} ({cost.parameters.get('width', 0):,})"
    if cost.layout == "bsr":
        side = cost.parameters.get("block_rows", "?")
        return f"{cost.name} {side}×{side}"
    return cost.name


def _ratio(ratio: float) -> str:
    if ratio < 100:
        return f"{ratio:.2f}"
    if ratio < 1e5:
        return f"{ratio:.0f}"
    return f"{ratio:.0e}"
