"""What ROCm's own libraries make of a valid rocsparseio file. One that rocALUTION would misread is not written."""

from collections.abc import Iterator
from typing import NamedTuple

from spio_cli.codecs.objects import Header
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.layouts.registry import SAME_LAYOUT, LayoutOptions
from spio_cli.layouts.shared.plan import Plan

_ROCALUTION_LAYOUTS = ("csr", "coo", "ell", "hyb", "dia", "bsr", "mcsr", "dense")
_IN_VECTORS = ("hell", "sell", "bell", "coo-aos")  # they have no record, so no reader of matrices sees them


class _Trouble(NamedTuple):
    what: str
    way_out: str


def takes_rocalutions_order(asked: LayoutOptions, header: Header | None) -> bool:
    """For a file that is named for it. `header` fills in what was not asked for."""
    layout = header.layout if header and asked.layout in (None, SAME_LAYOUT) else asked.layout
    stored = header.parameters if header else {}
    rows, cols = asked.given.get("block") or (stored.get("block_rows"), stored.get("block_cols"))
    is_free = asked.dialect is None and asked.given.get("order") != "row" and not asked.base
    return is_free and (layout == "dense" or (layout == "bsr" and rows == cols))


def remark_for_rocalution(plan: Plan, *, dialect: str | None, is_asked: bool) -> str:
    """`is_asked` says that the user has named rocALUTION, and not just given the file its extension."""
    is_known = _is_known(plan, dialect)
    troubles = [*(_misreadings(plan) if is_known else ()), *(_failures(plan) if is_asked else ())]
    if troubles:
        what, way_out = troubles[0]
        other_way = "leave out --dialect" if is_asked else "name the file .rsio"
        raise RequestError(f"rocALUTION {what}", hint=f"{way_out}; for another program, {other_way}")
    return "load with ReadFileRSIO" if is_known and not any(_failures(plan)) else "not for rocALUTION"


def _is_known(plan: Plan, dialect: str | None) -> bool:
    """Whether it takes the record at all."""
    parameters = plan.parameters
    has_square_blocks = parameters.get("block_rows") == parameters.get("block_cols")
    is_labelled_by_columns = parameters.get("order") == "column" and dialect != "rocalution"
    is_plain = not (plan.base or "pitch" in parameters or is_labelled_by_columns)
    return plan.layout in _ROCALUTION_LAYOUTS and has_square_blocks and is_plain


def _misreadings(plan: Plan) -> Iterator[_Trouble]:
    if plan.dtype.kind == "i":
        yield _Trouble("computes y = 0 from integer values", "pass --dtype float64")
    if plan.layout == "hyb" and plan.parameters["width"] == 0:
        yield _Trouble("never clears y for a HYB of width 0", "pass --ell-width 1, or --format coo")
    if plan.parameters.get("order") == "row":
        part = "each block" if plan.layout == "bsr" else "this dense matrix"
        yield _Trouble(f"would read {part} transposed", "leave out --order and --dialect")


def _failures(plan: Plan) -> Iterator[_Trouble]:
    rows, cols = plan.shape
    if plan.layout == "dense" and rows != cols:
        yield _Trouble("crashes or fails on a dense matrix that is not square", "pass --format csr")
    if plan.layout == "dia" and rows < cols:
        yield _Trouble("crashes or fails on a DIA with more columns than rows", "pass --format csr")
    if plan.layout == "bsr" and plan.parameters["block_rows"] == 1:
        yield _Trouble("crashes or fails on 1 × 1 blocks", "pass --format csr, or a larger --block")


def warn_of_rocsparse(plan: Plan, findings: Findings) -> None:
    """Both come only on request, and its reader says so itself."""
    if plan.layout in _IN_VECTORS:
        return
    if plan.base:
        findings.caution("rocsparse_base", "rocSPARSE's own reader rejects base 1", hint="for it, pass --base 0")
    if plan.dtype.name == "int8":
        message = "rocSPARSE's own reader rejects int8 values"
        findings.caution("rocsparse_dtype", message, hint="for it, pass --dtype float32 or float64")
