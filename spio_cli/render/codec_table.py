"""What each codec holds, from the registry."""

from collections.abc import Iterable
from typing import Any

from spio_cli.codecs.registry import EVERY_LAYOUT, PATTERN, Codec
from spio_cli.core.options import VALUE_TYPES
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.render.console import console, table


def record(codec: Codec) -> dict[str, Any]:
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
        "banded": codec.banded,
    }


def show(codecs: Iterable[Codec]) -> None:
    listing = table("codec", "what it is, and what it holds")
    listing.columns[0].style, listing.columns[0].no_wrap = "bold", True
    for codec in codecs:
        direction = "read only" if not codec.layouts else "read and write" if codec.reads else "write only"
        lines = [f"{codec.summary} ({' '.join(codec.extensions)}); {direction}"]
        if codec.layouts:
            values = (
                ["all seven"] if set(VALUE_TYPES) <= set(codec.dtypes) else [t for t in codec.dtypes if t != PATTERN]
            )
            traits = [
                f"layouts: {'all' if codec.layouts == EVERY_LAYOUT else ' '.join(codec.layouts)}",
                f"values: {', '.join(values + ['pattern'] * (PATTERN in codec.dtypes))}",
                f"indices: {' '.join(codec.index_types)} from {' or '.join(map(str, codec.bases))}",
                *(["marks symmetry"] if len(codec.symmetries) > 1 else []),
                *(
                    [{"objects": "several objects", "vectors": "right-hand sides"}[codec.several]]
                    if codec.several
                    else []
                ),
                *(["banded"] if codec.banded else []),
            ]
            lines.append(" · ".join(traits))
        listing.add_row(codec.name, "\n".join(lines) + "\n")
    banded = ", ".join(spec.name for spec in LAYOUTS.values() if spec.banded)
    console().print(listing, f"A banded codec can be written beyond memory, in these layouts: {banded}.", sep="\n")
