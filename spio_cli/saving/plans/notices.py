"""Options that turn out to change nothing, and what a new layout changes without being asked."""

import numpy as np

from spio_cli.codecs.objects import Header
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.findings import Findings
from spio_cli.core.units import entries
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.layouts.shared.base import index_types
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.registry import Changes

# The stored parameter that another option decides, when that is given.
_SETTLED_BY = {"ell_width": "partition", "order": "dialect"}
_WITH_ONE_DENSE_ORDER = ("mtx", "mat", "petsc")
_WITH_SIZES_OF_INDEX_TYPE = ("petsc",)


def report_unused(asked: LayoutOptions, plan: Plan, codec: CodecSpec | None, findings: Findings) -> None:
    """`codec` is None for a layout in memory."""
    for name, subject in _not_applying(asked, plan, codec).items():
        if name in asked.given:
            flag = LayoutOptions.declared[name].flag
            findings.note("option_unused", f"{flag} does not apply to {subject}, and is ignored")


def report_unused_seed(changes: Changes, findings: Findings) -> None:
    if changes.has_unused_seed:
        findings.note("option_unused", "--seed is ignored, because nothing here is random")


def _not_applying(asked: LayoutOptions, plan: Plan, codec: CodecSpec | None) -> dict[str, str]:
    """What each such option does not apply to."""
    layout = f"the layout {plan.layout}"
    in_codec = f"{plan.layout} in {codec.name} files" if codec else layout
    codec_name = codec.name if codec else None
    _, pointer_type = index_types(plan.arrays)
    unused = {}
    if pointer_type is None:
        unused["pointer_type"] = layout
    if plan.layout == "dense":
        unused["base"] = layout
        if codec_name not in _WITH_SIZES_OF_INDEX_TYPE:
            unused["index_type"] = layout
        if codec_name in _WITH_ONE_DENSE_ORDER:
            unused["order"] = in_codec
    if codec and codec.signature is None:  # text, whose numbers have no width
        unused["index_type"] = unused["pointer_type"] = f"{codec.name} files"
    if plan.layout != "bell" and not (codec and asked.dialect in codec.dialects):
        unused["dialect"] = in_codec
    return unused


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


def report_negative_zeros(matrix: Matrix, header: Header | None, layout: str) -> None:
    """Pruning a dense array by multiplication leaves -0.0, which is not fill and so becomes an entry."""
    if header is None or not LAYOUTS[header.layout].fills or LAYOUTS[layout].fills or matrix.dtype.kind not in "fc":
        return
    count = 0
    for band in matrix.small_bands():
        zeros = band.values[band.values == 0]
        count += int(np.count_nonzero(np.signbit(zeros.real) | np.signbit(zeros.imag)))
    if count:
        message = f"-0.0 is kept as a value, in {entries(count)} of the {header.layout} input; --drop-zeros drops them"
        matrix.context.findings.note("negative_zeros", message)
