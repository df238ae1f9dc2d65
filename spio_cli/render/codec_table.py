"""What each codec holds, from the registry."""

from collections.abc import Iterable, Iterator
from typing import Any

from spio_cli.codecs.registry import EVERY_LAYOUT
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.names import PATTERN, VALUE_TYPES
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.render.console import console, table

_SEVERAL = {"objects": "several objects", "vectors": "right-hand sides"}


def record(codec: CodecSpec) -> dict[str, Any]:
    writes = bool(codec.layouts)
    return {
        "codec": codec.name,
        "summary": codec.summary,
        "extensions": codec.extensions,
        "reads": codec.reads,
        "writes": writes,
        "layouts": codec.layouts,
        "dtypes": codec.dtypes,
        "index_types": codec.index_types if writes else (),
        "bases": codec.bases if writes else (),
        "symmetries": codec.symmetries if writes else (),
        "several": codec.several or None,
        "banded": codec.piecewise,
    }


def show(codecs: Iterable[CodecSpec]) -> None:
    listing = table("codec", "what it is, and what it holds")
    listing.columns[0].style = "bold"
    listing.columns[0].no_wrap = True
    for codec in codecs:
        flag = "--to" if codec.layouts else "--from"
        chosen_by = " ".join(codec.extensions) or f"{flag} {codec.name}"
        lines = [f"{codec.summary} ({chosen_by}); {_direction(codec)}"]
        if codec.layouts:
            lines.append(" · ".join(_traits(codec)))
        listing.add_row(codec.name, "\n".join(lines) + "\n")
    piecewise = ", ".join(spec.name for spec in LAYOUTS.values() if spec.piecewise)
    remark = f"A matrix that is larger than memory can be written where the table says so, as one of: {piecewise}."
    console().print(listing, remark, sep="\n")


def _direction(codec: CodecSpec) -> str:
    if not codec.layouts:
        return "read only"
    return "read and write" if codec.reads else "write only"


def _traits(codec: CodecSpec) -> Iterator[str]:
    yield f"layouts: {'all' if codec.layouts == EVERY_LAYOUT else ' '.join(codec.layouts)}"
    values = [name for name in codec.dtypes if name != PATTERN]
    if set(values) == set(VALUE_TYPES):
        values = ["all"]
    if PATTERN in codec.dtypes:
        values.append("pattern")
    yield f"values: {', '.join(values)}"
    yield f"indices: {' '.join(codec.index_types)} from {' or '.join(map(str, codec.bases))}"
    if len(codec.symmetries) > 1:
        yield "marks symmetry"
    if codec.several:
        yield _SEVERAL[codec.several]
    if codec.piecewise:
        yield "larger than memory"
