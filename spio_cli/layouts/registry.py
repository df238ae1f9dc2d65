"""Every layout, declared without importing NumPy so that help and completion can list them."""

from importlib import import_module
from typing import Any, NamedTuple


class LayoutSpec(NamedTuple):
    name: str
    class_name: str
    summary: str
    options: tuple[str, ...] = ()  # the fields of LayoutOptions that belong to it
    padded: bool = False  # has slots that hold no entry
    fills: bool = False  # cannot tell a stored zero from fill, nor hold an entry twice
    signed: bool = False  # needs negative indices, for padding or offsets
    banded: bool = True  # can be built band by band

    @property
    def module(self) -> Any:
        return import_module(f"spio_cli.layouts.{self.name.replace('-', '_')}")

    @property
    def layout_class(self) -> Any:
        return getattr(self.module, self.class_name)


_FILLED: dict[str, Any] = {"padded": True, "fills": True, "banded": False}

LAYOUTS = {
    spec.name: spec
    for spec in (
        LayoutSpec("csr", "Csr", "compressed rows"),
        LayoutSpec("csc", "Csc", "compressed columns"),
        LayoutSpec("coo", "Coo", "coordinates, sorted by row"),
        LayoutSpec("coo-aos", "CooAos", "coordinates, row and column interleaved"),
        LayoutSpec("ell", "Ell", "every row padded to the longest", ("pitch_align",), padded=True, signed=True),
        LayoutSpec("hell", "Hell", "spGPU's hacked ELL", ("hack_size", "reorder_rows"), padded=True, signed=True),
        LayoutSpec("hyb", "Hyb", "ELL, with the overflow as COO", ("partition", "ell_width"), padded=True, signed=True),
        LayoutSpec("sell", "Sell", "cuSPARSE's sliced ELL", ("slice_size",), padded=True, signed=True),
        LayoutSpec("dia", "Dia", "diagonals", signed=True, **_FILLED),
        LayoutSpec("bsr", "Bsr", "compressed rows of blocks", ("block", "order"), **_FILLED),
        LayoutSpec("bsc", "Bsc", "compressed columns of blocks", ("block", "order"), **_FILLED),
        LayoutSpec("bell", "Bell", "ELL over square blocks", ("block", "order"), signed=True, **_FILLED),
        LayoutSpec("mcsr", "Mcsr", "CSR with the diagonal in front", **_FILLED),
        LayoutSpec("dense", "Dense", "every position", ("order",), **_FILLED),
    )
}
