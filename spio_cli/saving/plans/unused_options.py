"""Options that turn out to change nothing in the result."""

from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.findings import Findings
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import index_types
from spio_cli.layouts.shared.plan import Plan
from spio_cli.transforms.registry import Changes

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
