"""Whether a layout can and should be built, and what building it changes."""

from contextlib import suppress

import numpy as np

from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.budget import Budget
from spio_cli.core.errors import RequestError
from spio_cli.core.units import entries, format_size
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.layouts.shared.plan import Plan, plan_layout
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import is_not_fill

# A layout is a blow-up if it takes this many times the bytes of the entries themselves.
_BLOW_UP = 16
_ABSURD_BLOW_UP = 256
_HARMLESS_BYTES = 1 << 28
_ALTERNATIVES = ("hyb", "hell", "csr", "coo")


def checked_plan(matrix: Matrix, options: LayoutOptions) -> Plan:
    """The plan, with a notice of all that the layout changes; refused if it cannot or should not be built."""
    findings = matrix.context.findings
    spec = LAYOUTS[options.layout or "csr"]
    if spec.fills and matrix.has_duplicates:
        raise RequestError(f"{spec.name} cannot hold duplicate entries", hint="leave out --duplicates keep")
    plan = plan_layout(matrix, options)
    _refuse_blow_up(matrix, plan, options)
    for topic, message in plan.cautions.items():
        findings.caution(topic, message)
    if plan.shape != matrix.shape and not options.pad:
        message = "the block does not divide {:,} × {:,}, so the matrix would grow to {:,} × {:,}"
        hint = "pick a --block that divides both sides; or pass --pad, which adds empty rows and columns"
        raise RequestError(message.format(*matrix.shape, *plan.shape), hint=hint)
    if spec.fills and (zeros := _zeros_that_become_fill(matrix, spec.name)):
        findings.caution("zeros_become_fill", f"{spec.name} cannot tell stored zeros from its fill", count=zeros)
    return plan


def require_piecewise(codec: CodecSpec, layout: str, budget: Budget, nnz: int, entry_bytes: int) -> None:
    """For a matrix that is larger than memory."""
    if not codec.piecewise:
        obstacle = f"{codec.name} cannot be written in pieces, so it"
    elif not LAYOUTS[layout].piecewise:
        obstacle = f"{layout} cannot be built in pieces, so it"
    else:
        return
    hint = "raise --memory-limit, or pick a file format and a layout that `spio codecs` marks as larger than memory"
    raise budget.refusal_to_hold(nnz, entry_bytes, obstacle, hint)


def _zeros_that_become_fill(matrix: Matrix, layout: str) -> int:
    count = 0
    for band in matrix.small_bands():
        is_lost = ~is_not_fill(band.values)
        if layout == "mcsr":  # it fills its diagonal alone
            is_lost &= band.on_diagonal()
        count += int(np.count_nonzero(is_lost))
    return count


def _refuse_blow_up(matrix: Matrix, plan: Plan, options: LayoutOptions) -> None:
    """A layout may pass the memory limit by being built in bands, but not by being mostly padding."""
    budget = matrix.context.budget
    size = plan.nbytes
    size_of_entries = matrix.nnz * matrix.entry_bytes
    is_blow_up = size > max(_BLOW_UP * size_of_entries, _HARMLESS_BYTES)
    is_absurd = not budget.is_given and size > max(_ABSURD_BLOW_UP * size_of_entries, 4 * _HARMLESS_BYTES)
    exceeds_limit = size > budget.usable and (is_blow_up or not LAYOUTS[plan.layout].piecewise)
    if not (exceeds_limit or is_absurd):
        return
    alternatives = []
    for layout in _ALTERNATIVES:
        with suppress(RequestError):
            other = plan_layout(matrix, LayoutOptions(layout=layout, index_type=options.index_type))
            alternatives.append(f"--format {layout} takes {format_size(other.nbytes)}")
    beyond = f", and the memory limit is {format_size(budget.limit)}" if exceeds_limit else ""
    raise RequestError(
        f"{plan.layout.upper()} would take {format_size(size)} for {entries(matrix.nnz)}{beyond}",
        hint=f"{'; '.join(alternatives)}. To go ahead anyway, pass --memory-limit {size // 2**30 + 2}G",
    )
