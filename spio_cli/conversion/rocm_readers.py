"""What ROCm's own libraries make of a rocsparseio file that is valid, but that they misread or reject."""

from collections.abc import Iterator
from typing import NamedTuple

from spio_cli.codecs import registry
from spio_cli.conversion.request import Request
from spio_cli.core.findings import Findings
from spio_cli.layouts.shared.plan import Plan

_ROCALUTION_LAYOUTS = ("csr", "coo", "ell", "hyb", "dia", "bsr", "mcsr", "dense")
_IN_VECTORS = ("hell", "sell", "bell", "coo-aos")  # they have no record, so no reader of matrices sees them


class _Trouble(NamedTuple):
    what: str
    way_out: str


def report_troubles(plan: Plan, request: Request, findings: Findings) -> None:
    dialect = request.layout.dialect
    has_rocalutions_name = registry.for_path(request.path) is registry.CODECS["rocalution"]
    troubles: list[_Trouble] = []
    if has_rocalutions_name and dialect is None:
        troubles += _unknown_to_rocalution(plan)
    if has_rocalutions_name or dialect == "rocalution":
        troubles += _mishandled_by_rocalution(plan)
    for trouble in troubles:
        findings.alert("rocalution_trouble", f"{request.path}: rocALUTION {trouble.what}", hint=trouble.way_out)
    if dialect != "rocalution" and plan.layout not in _IN_VECTORS:
        _warn_of_rocsparse(plan, findings)


def _mishandled_by_rocalution(plan: Plan) -> Iterator[_Trouble]:
    rows, cols = plan.shape
    block = (plan.parameters.get("block_rows"), plan.parameters.get("block_cols"))
    if plan.dtype.kind == "i":
        yield _Trouble("computes y = 0 from integer values", "pass --dtype float64")
    if plan.layout == "hyb" and plan.parameters["width"] == 0:
        yield _Trouble("never clears y for a HYB of width 0", "pass --ell-width 1, or --format coo")
    if plan.layout == "dense" and rows != cols:
        yield _Trouble("crashes or fails on a dense matrix that is not square", "pass --format csr")
    if plan.layout == "dia" and rows < cols:
        yield _Trouble("crashes or fails on a DIA with more columns than rows", "pass --format csr")
    if plan.layout == "bsr" and block == (1, 1):
        yield _Trouble("crashes or fails on 1 × 1 blocks", "pass --format csr, or a larger --block")


def _unknown_to_rocalution(plan: Plan) -> Iterator[_Trouble]:
    """What --dialect rocalution would refuse, or write in another way."""
    parameters = plan.parameters
    if plan.layout not in _ROCALUTION_LAYOUTS:
        yield _Trouble(f"does not know the layout {plan.layout}", f"it reads {', '.join(_ROCALUTION_LAYOUTS)}")
        return
    if "pitch" in parameters:
        yield _Trouble("does not know ELL with a pitch", "leave out --pitch-align")
    if plan.base:
        yield _Trouble("does not read base 1", "leave out --base")
    if parameters.get("block_rows") != parameters.get("block_cols"):
        yield _Trouble("does not read blocks that are not square", "pass a square --block and --dialect rocalution")
    elif parameters.get("order") == "row":
        part = "each block" if plan.layout == "bsr" else "this dense matrix"
        yield _Trouble(f"would read {part} transposed", "pass --dialect rocalution")
    elif parameters.get("order") == "column":
        yield _Trouble("does not read a record that is labelled column-major", "pass --dialect rocalution")


def _warn_of_rocsparse(plan: Plan, findings: Findings) -> None:
    if plan.base:
        findings.caution("rocsparse_base", "rocSPARSE's own reader rejects base 1", hint="for it, pass --base 0")
    if plan.dtype.name == "int8":
        message = "rocSPARSE's own reader rejects int8 values"
        findings.caution("rocsparse_dtype", message, hint="for it, pass --dtype float32 or float64")
