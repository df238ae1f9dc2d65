"""`--format same`: the options that give a stored layout again."""

from spio_cli.codecs.objects import Header
from spio_cli.layouts.registry import LAYOUTS, SAME_LAYOUT, LayoutOptions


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
