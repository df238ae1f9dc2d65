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
from spio_cli.codecs.beside import Axes
from spio_cli.core.integers import ceil_div
from spio_cli.core.units import counted, format_size
from spio_cli.render.console import LABEL_WIDTH, console, is_unicode, plot_height, show_facts, table
from spio_cli.render.info import slice_view
from spio_cli.render.info.solver_view import solver_facts
from spio_cli.render.plain import describe_layout, printable
from spio_cli.render.spy_text import spy_text

_LINES_SHOWN = 4
_ROLES = {"rhs": "right-hand side", "solution": "solution", "guess": "guess"}  # their axes go without saying
_AXES = {"rows": "rows", "cols": "columns"}
_OBJECTS_SHOWN = 8
_COMMENT_WIDTH = 200
_COSTS_WIDTH = 44
_GAP = 2
_NARROWEST_PLOT = 26


def show(info: Info, *, verbose: bool) -> None:
    screen = console()
    if info.slice:
        slice_view.show(screen, info.slice, info._spy)
        return
    screen.print(Text(printable(info.file), "bold"), soft_wrap=True)
    facts = list(_file_facts(info, verbose))
    if info.structure and not info.is_vector:
        facts += _structure_facts(info.structure, is_unicode(screen))
    if info.values:
        facts += _vector_facts(info, info.values) if info.is_vector else _value_facts(info.values)
    show_facts(screen, facts)
    if info.solver:
        if info._spy:
            screen.print(_plot(screen, info._spy, screen.width))
        show_facts(screen, list(solver_facts(info.solver)))
        return
    if info.costs and info.advice and not info.is_vector:
        _show_plot_and_costs(screen, info._spy, _cost_table(info.costs, info.advice.name, _entries(info)))
        _show_advice(screen, info.advice, info.left_out)
        # This and the fingerprint get copied, so no line break may be put into them.
        if command := printable(info.advice.command):
            screen.print(Text.assemble(" " * (LABEL_WIDTH + 1), (command, "bold")), soft_wrap=True)
    if info.fingerprint:
        screen.print(Text.assemble(("fingerprint ", "cyan"), info.fingerprint), soft_wrap=True)


def _plot(screen: Console, spy: Spy, width: int) -> Text:
    return spy_text(spy, width=width, height=plot_height(screen), is_unicode=is_unicode(screen))


def _show_plot_and_costs(screen: Console, spy: Spy | None, costs: Table) -> None:
    room = screen.width - _COSTS_WIDTH - _GAP
    if spy is None:
        screen.print(costs)
    elif room >= _NARROWEST_PLOT:
        side_by_side = Table.grid(padding=(0, _GAP))
        side_by_side.add_row(_plot(screen, spy, room), costs)
        screen.print(side_by_side)
    else:
        screen.print(_plot(screen, spy, screen.width))
        screen.print(costs)


def _show_advice(screen: Console, advice: Advice, left_out: list[str]) -> None:
    reason = f"{' '.join(advice.options)}, because {advice.reason}. This is a model of GPU SpMV; `spio bench` measures."
    facts = [("advice", reason)]
    if left_out:
        facts.append(("left out", ", ".join(left_out)))
    show_facts(screen, facts)


def _entries(info: Info) -> int:
    """Those that a sparse layout would hold."""
    return round(info.structure.row_lengths.mean * (info.rows or 0)) if info.structure else 0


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
    shape = f"{_number(info.rows)} × {_number(info.cols)}"
    entries = f"{_number(info.nnz)} {'entry' if info.nnz == 1 else 'entries'}"
    if info.is_vector:
        yield "vector", _joined(shape, info.layout != "dense" and entries, _type(info.dtype))
    else:
        density = info.structure and f"density {_percent(info.structure.density)}"
        yield "matrix", _joined(shape, entries, _type(info.dtype), density)
    yield "file", _storage(info)
    lists_all = verbose or info.values is None
    if len(info.objects) > 1 or info.objects[0].name:
        yield "objects", _objects(info, lists_all)
    if info.extras:
        extras = [f"{extra.name} ({extra.kind}{_along(extra.axes)})" for extra in info.extras]
        yield "extras", _joined(*(extras if lists_all else _shortened(extras, _OBJECTS_SHOWN)))
    for title, labels in (("row labels", info.row_labels), ("col labels", info.col_labels)):
        if labels:
            further = labels.columns and f"with {', '.join(labels.columns)}"
            yield title, _joined(f"{labels.first[:_COMMENT_WIDTH]} … {labels.last[:_COMMENT_WIDTH]}", further)
    for title, sums in (("row sums", info.row_sums), ("col sums", info.col_sums)):
        if sums:
            yield title, _joined(*(f"{name} {_number(figure)}" for name, figure in vars(sums).items()))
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
        elif one.role and position != info.object:
            name = f"{name.removesuffix(')')}, {_ROLES.get(one.role) or one.role + _along(one.axes)})"
        names.append(name)
    if not verbose:
        names = _shortened(names, _OBJECTS_SHOWN)
    return _joined(*names)


def _along(axes: Axes | None) -> str:
    names = [_AXES[axis] for axis in axes or () if axis]
    return f" along the {' and '.join(names)}" if names else ""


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


def _lengths(lengths: Lengths, has_blocks: bool) -> str:
    if lengths.min == lengths.max:
        return f"all of length {lengths.max:,}"
    bars = "_▁▂▃▄▅▆▇█" if has_blocks else "_.:-=+*#@"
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


def _structure_facts(shape: Structure, has_blocks: bool) -> Iterator[tuple[str, str]]:
    yield "row lengths", _lengths(shape.row_lengths, has_blocks)
    yield "col lengths", _lengths(shape.col_lengths, has_blocks)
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


def _vector_facts(info: Info, values: Values) -> Iterator[tuple[str, str]]:
    yield from _range_facts(values)
    # As a matrix, a row has its two norms the other way round.
    total, greatest = (values.norm_1, values.norm_inf) if info.cols == 1 else (values.norm_inf, values.norm_1)
    yield "norms", _norms({"1": total, "2": values.norm_frobenius, "infinity": greatest})


def _norms(norms: dict[str, float]) -> str:
    return _joined(*(f"{name}: {_number(norm)}" for name, norm in norms.items()))


def _range_facts(values: Values) -> Iterator[tuple[str, str]]:
    ranges = []
    if values.min is not None:
        ranges.append(f"{_number(values.min)} to {_number(values.max)}")
    if values.min_magnitude is not None:
        ranges.append(f"magnitudes {_number(values.min_magnitude)} to {_number(values.max_magnitude)}")
    yield "values", _joined(*ranges) or "none"
    special = f"{values.zeros:,} zero, {values.nans:,} NaN, {values.infinities:,} infinite"
    yield "", _joined(special, f"narrowest exact type: {_type(values.narrowest_dtype)}")


def _value_facts(values: Values) -> Iterator[tuple[str, str]]:
    yield from _range_facts(values)
    yield "norms", _norms({"1": values.norm_1, "infinity": values.norm_inf, "Frobenius": values.norm_frobenius})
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
