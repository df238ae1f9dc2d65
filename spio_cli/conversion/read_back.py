"""`convert --verify`: read the finished output under its temporary name, and compare it with what was meant."""

from spio_cli.assembly.assemble import assemble
from spio_cli.checks.compare.entries import Tolerance, compare
from spio_cli.checks.compare.node_names import numbered_like
from spio_cli.codecs.contract import Output
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.conversion.request import Request
from spio_cli.core.errors import CheckError, InputError, entry_place
from spio_cli.core.findings import Findings
from spio_cli.core.names import PATTERN
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.matrix import Matrix


def read_back(temporary: str, *, request: Request, outputs: list[Output], objects_before: int) -> None:
    context = outputs[0].matrix.context.with_findings(Findings())
    try:
        with open_input(temporary, _told_to_reader(request, outputs[0].plan), context) as contents:
            objects = contents.objects[objects_before:]
            if request.codec.adds_objects:
                objects = objects[: len(outputs)]
            if len(objects) != len(outputs):
                raise _failure(request, f"it has {len(objects)} objects, not {len(outputs)}")
            for output, stored in zip(outputs, objects, strict=True):
                _require_same(assemble(stored, context, duplicates="keep"), output, request)
    except InputError as error:
        raise _failure(request, error.message) from error


def _told_to_reader(request: Request, plan: Plan) -> ReadOptions:
    """What a file may not say of itself."""
    codec = request.codec
    facts = {"input_base": plan.base, "input_shape": plan.shape, "input_dtype": plan.dtype.name}
    told = {name: facts[name] for name in codec.unrecorded if facts[name] != PATTERN}
    if request.layout.dialect in codec.dialects:
        told["input_dialect"] = request.layout.dialect
    return ReadOptions(from_codec=codec.name, **told)


def _require_same(found: Matrix, output: Output, request: Request) -> None:
    if request.codec.labels == "nodes":
        found = numbered_like(found, output.matrix)
    if found.shape != output.plan.shape:
        raise _failure(request, f"its shape is {found.shape}, not {output.plan.shape}")
    # Asking for a symmetry by name accepts, after a warning, that a mirrored zero changes its sign.
    is_asked = output.symmetry != "general" and request.changes.given.get("symmetry") == output.symmetry
    tolerance = Tolerance(atol=0) if is_asked else Tolerance()
    for difference in compare(found, output.full, tolerance).first:
        place = entry_place(difference.row, difference.col, output.plan.base)
        raise _failure(request, f"{place} is {difference.left}, not {difference.right}")


def _failure(request: Request, cause: str) -> CheckError:
    return CheckError(f"the output does not read back: {cause}", file=request.path, hint="it was discarded")
