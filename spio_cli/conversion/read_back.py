"""`convert --verify`: read the finished output under its temporary name, and compare it with what was meant."""

from spio_cli.assembly.assemble import assemble
from spio_cli.assembly.changes import triangle
from spio_cli.checks.compare import Tolerance, compare
from spio_cli.codecs.objects import Output
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.registry import Codec
from spio_cli.core.errors import CheckError, InputError, entry_place
from spio_cli.core.findings import Findings
from spio_cli.core.options import ReadOptions


def read_back(
    name: str, codec: Codec, outputs: list[Output], objects_before: int, dialect: str | None, temporary: str
) -> None:
    plan, budget, findings = outputs[0].plan, outputs[0].matrix.budget, Findings()
    # What a file may not say of itself, its reader is told.
    told = {"input_base": plan.base, "input_shape": plan.shape, "input_dtype": plan.dtype.name}
    options = ReadOptions(
        from_codec=codec.name,
        input_dialect=dialect if dialect in codec.dialects else None,
        **{key: told[key] for key in codec.unrecorded if told[key] != "bool"},  # type: ignore[arg-type]
    )
    try:
        with open_input(temporary, options, findings, budget) as opened:
            items = opened.items[objects_before:]
            if len(items) != len(outputs):
                raise _failure(name, f"it has {len(items)} objects, not {len(outputs)}")
            for output, item in zip(outputs, items, strict=True):
                found = assemble(item, findings, budget, "keep")
                if found.shape != output.plan.shape:
                    raise _failure(name, f"its shape is {found.shape}, not {output.plan.shape}")
                # A triangle is compared as stored: a mirror may differ from the input's in the sign of a zero.
                found = found if output.symmetry == "general" else triangle(found, "lower")
                for row, col, written, meant, _ in compare(found, output.matrix, Tolerance()).first:
                    raise _failure(name, f"{entry_place(row, col)} is {written}, not {meant}")
    except InputError as error:
        raise _failure(name, error.message) from error


def _failure(name: str, cause: str) -> CheckError:
    return CheckError(f"the output does not read back: {cause}", file=name, hint="it was discarded")
