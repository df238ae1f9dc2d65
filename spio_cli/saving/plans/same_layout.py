"""`--format same`, and saying so when a conversion without it changes a layout's parameters."""

from spio_cli.codecs.objects import Header
from spio_cli.core.findings import Findings
from spio_cli.layouts.registry import LAYOUTS, SAME_LAYOUT, LayoutOptions
from spio_cli.layouts.shared.plan import Plan

# The stored parameter that another option decides, when that is given.
_SETTLED_BY = {"ell_width": "partition", "order": "dialect"}


def own_options(header: Header) -> LayoutOptions:
    """The options that give a stored object its own layout again."""
    return LayoutOptions(layout=header.layout, **LAYOUTS[header.layout].options_for(header.parameters))


def resolved(options: LayoutOptions, header: Header | None) -> LayoutOptions:
    """With `same`, the stored layout and its parameters, apart from those that were given."""
    if options.layout != SAME_LAYOUT:
        return options
    if header is None:  # it was never stored
        return options.replace(layout="csr")
    stored = own_options(header).given
    if "partition" in options.given:
        stored.pop("ell_width", None)
    if "sort_window" in options.given:
        stored.pop("reorder_rows", None)
    if options.dialect not in (None, "rocsparse"):  # the other two have one order each
        stored.pop("order", None)
    return LayoutOptions(**(stored | options.given | {"layout": header.layout}))


def report_replaced(header: Header | None, asked: LayoutOptions, plan: Plan, findings: Findings) -> None:
    if header is None or plan.layout != header.layout or plan.layout == "dense" or not header.parameters:
        return
    spec = LAYOUTS[plan.layout]
    before = LayoutOptions(**spec.options_for(header.parameters)).given
    after = spec.options_for({**plan.parameters, "reorder_rows": "row_order" in plan.arrays})
    replaced = {
        name: value
        for name, value in before.items()
        if after.get(name) != value and name not in asked.given and _SETTLED_BY.get(name) not in asked.given
    }
    if replaced:
        words = " ".join(LayoutOptions(**replaced).words())
        message = f"the input's {plan.layout} has {words}, which the defaults replace; --format same keeps that"
        findings.note("parameters_replaced", message)
