"""Every layout with its options, declared without importing NumPy so that help and completion can list them."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.limits import INT32_MAX
from spio_cli.core.names import INDEX_TYPES, VALUE_TYPES
from spio_cli.core.options.declaring import Option, Options
from spio_cli.core.options.kinds import OneOf, Sides, Switch, ValueType, Whole

_SECTION = "Layouts"

SAME_LAYOUT = "same"
"""For --format: whichever layout the input has. It is replaced by that one as soon as the header is read."""


class LayoutModule(Protocol):
    """What the module of a layout has besides its class. `shared.plan` and `shared.base` call these."""

    plan: Callable[..., Any]
    """`plan(matrix, types, **options) -> Plan` sizes the layout, and can then emit it in pieces."""

    scan: Callable[..., Any]
    """`scan(layout, reading) -> Iterator[Entries]` validates arrays as stored, and yields their entries."""


class LayoutSpec(NamedTuple):
    name: str
    summary: str
    options: tuple[Option[Any], ...] = ()
    padded: bool = False  # has slots that hold no entry
    fills: bool = False  # cannot tell a stored zero from fill, nor hold an entry twice
    signed: bool = False  # needs negative indices, for padding or offsets
    piecewise: bool = True  # can be built band by band, so it may be larger than memory
    streams: bool = False  # its sizes follow from the shape and the count, so it needs no pass of its own
    check: Callable[[Mapping[str, Any]], None] | None = None  # the given options among themselves
    renamed: Callable[[Mapping[str, Any]], dict[str, Any]] | None = None  # options that no parameter is named after

    @property
    def class_name(self) -> str:
        return self.name.title().replace("-", "")

    @property
    def module_name(self) -> str:
        return f"spio_cli.layouts.{self.name.replace('-', '_')}"

    @property
    def module(self) -> LayoutModule:
        return cast(LayoutModule, import_module(self.module_name))

    @property
    def layout_class(self) -> Any:
        return getattr(self.module, self.class_name)

    def takes(self, option: str) -> bool:
        return any(own.name == option for own in self.options)

    def options_for(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """The options that give a stored layout with these parameters again."""
        alike = {name: value for name, value in parameters.items() if self.takes(name)}
        return alike | (self.renamed(parameters) if self.renamed else {})


def _check_partition(given: Mapping[str, Any]) -> None:
    if "partition" in given and (given["partition"] == "user") != ("ell_width" in given):
        hint = "give --ell-width N, or auto or max alone"
        raise UsageError("--partition user and --ell-width go together", hint=hint)


def _check_sorting(given: Mapping[str, Any]) -> None:
    if "reorder_rows" in given and "sort_window" in given:
        hint = "--reorder-rows sorts all rows by length, and --sort-window N sorts inside windows; give one"
        raise UsageError("--reorder-rows and --sort-window do not go together", hint=hint)


def _stored_block(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {"block": (parameters["block_rows"], parameters["block_cols"])}


_BLOCK = Sides[tuple[int, int]](
    "The block of BSR, BSC and Blocked ELL.",
    name="block",
    bounds=(1, INT32_MAX),
    default=(2, 2),
    shown_default="the input's, or 2x2",
)
_ORDER = OneOf[str]("The order inside a block or a dense matrix.", ("row", "column"), name="order", default="row")
_FILLED: dict[str, Any] = {"padded": True, "fills": True, "piecewise": False}

_SPECS = (
    LayoutSpec("csr", "compressed rows", streams=True),
    LayoutSpec("csc", "compressed columns", streams=True),
    LayoutSpec("coo", "coordinates, sorted by row", streams=True),
    LayoutSpec("coo-aos", "coordinates, row and column interleaved", streams=True),
    LayoutSpec(
        "ell",
        "every row padded to the longest",
        options=(Whole("ELL as spGPU has it (N = 32), with pitch and row lengths.", name="pitch_align", least=1),),
        padded=True,
        signed=True,
        renamed=lambda parameters: {"pitch_align": parameters.get("pitch") or None},
    ),
    LayoutSpec(
        "hell",
        "spGPU's hacked ELL",
        options=(
            Whole("HELL's rows in a hack, a multiple of 32.", name="hack_size", least=32, multiple_of=32, default=32),
            Switch("HELL: store the longest rows first, and the row order.", name="reorder_rows"),
            Whole("HELL: as --reorder-rows, but only inside each window of N rows.", name="sort_window", least=1),
        ),
        check=_check_sorting,
        padded=True,
        signed=True,
    ),
    LayoutSpec(
        "hyb",
        "ELL, with the overflow as COO",
        options=(
            OneOf(
                "HYB's ELL width: the mean row length (auto, the default), as given, or the longest row.",
                ("auto", "user", "max"),
                name="partition",
            ),
            Whole("HYB's ELL width; implies --partition user.", name="ell_width", least=0),
        ),
        padded=True,
        signed=True,
        check=_check_partition,
        renamed=lambda parameters: {"ell_width": parameters["width"]},
    ),
    LayoutSpec(
        "sell",
        "cuSPARSE's sliced ELL",
        options=(Whole("Sliced ELL's rows in a slice.", name="slice_size", least=1, default=32),),
        padded=True,
        signed=True,
    ),
    LayoutSpec("dia", "diagonals", signed=True, **_FILLED),
    LayoutSpec("bsr", "compressed rows of blocks", options=(_BLOCK, _ORDER), renamed=_stored_block, **_FILLED),
    LayoutSpec("bsc", "compressed columns of blocks", options=(_BLOCK, _ORDER), renamed=_stored_block, **_FILLED),
    LayoutSpec(
        "bell",
        "ELL over square blocks",
        options=(_BLOCK, _ORDER),
        signed=True,
        renamed=lambda parameters: {"block": (parameters["block_size"],) * 2, "dialect": parameters["dialect"]},
        **_FILLED,
    ),
    LayoutSpec("mcsr", "CSR with the diagonal in front", **_FILLED),
    LayoutSpec("dense", "every position", options=(_ORDER,), **_FILLED),
)
LAYOUTS = {spec.name: spec for spec in _SPECS}
LAYOUT_PARAMETERS = {option.name: option.under(_SECTION) for spec in _SPECS for option in spec.options}


class LayoutOptions(Options, further=LAYOUT_PARAMETERS.values()):
    """Which layout to build, and what every layout is told."""

    layout = OneOf[str | None](
        f"The layout of the arrays: {', '.join(LAYOUTS)}; or {SAME_LAYOUT}, which keeps the input's.",
        (*LAYOUTS, SAME_LAYOUT),
        noun="layout",
        flags=("--format", "--layout"),
        metavar="LAYOUT",
        shown_default="csr, if the file format has it",
        section="Output",
    )
    dialect = OneOf[str | None](
        "The library that will read blocks, dense matrices or smtx: rocsparse, rocalution or cusparse.",
        ("rocsparse", "rocalution", "cusparse"),
        metavar="NAME",
        shown_default="rocalution for a .csr name, cusparse for bell, else rocsparse",
        section="Output",
    )
    pad = Switch("Add empty rows and columns where the block does not divide the shape.", section=_SECTION)
    dtype = ValueType(f"The value type: {', '.join(VALUE_TYPES)}.", VALUE_TYPES, section="Types")
    index_type = OneOf[str | None](
        "Index width.", INDEX_TYPES, shown_default="i32 unless the shape needs i64", section="Types"
    )
    pointer_type = OneOf[str | None](
        "Pointer width.", ("i32", "i64"), shown_default="as the indices, or i64 if the entries need it", section="Types"
    )
    base = OneOf[int | None](
        "What stored indices count from.", (0, 1), shown_default="0, or the file format's own", section="Types"
    )

    def check(self, default_layout: str = "csr") -> None:
        """The options among themselves."""
        spec = LAYOUTS[self.layout or default_layout]
        self.require_parameters_of([spec])
        if self.dialect == "cusparse" and spec.name != "bell":
            raise UsageError("--dialect cusparse applies to --format bell only")
        if self.index_type == "u16" and spec.signed:
            hint = "use i32, or --format csr"
            raise RequestError(f"{spec.name} needs signed indices, so it cannot have u16", hint=hint)

    def require_parameters_of(self, specs: Sequence[LayoutSpec]) -> None:
        """Each parameter that is given must belong to one of these layouts."""
        for name, option in LAYOUT_PARAMETERS.items():
            if name in self.given and not any(spec.takes(name) for spec in specs):
                asked = ", ".join(spec.name for spec in specs)
                owners = " or ".join(spec.name for spec in LAYOUTS.values() if spec.takes(name))
                raise UsageError(f"{option.flag} does not apply to {asked}", hint=f"it goes with --format {owners}")
        for spec in specs:
            if spec.check:
                spec.check(self.given)
