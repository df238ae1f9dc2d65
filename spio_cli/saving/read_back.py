"""`convert --verify`: read the finished output before it takes its name, and compare it with what was meant."""

import re
from collections.abc import Sequence

from spio_cli.checks.compare.entries import Tolerance, compare
from spio_cli.checks.compare.label_columns import first_label_difference
from spio_cli.checks.compare.losses import NOUNS
from spio_cli.checks.compare.node_names import numbered_like
from spio_cli.codecs.beside import Extra
from spio_cli.codecs.contract import Output
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.errors import CheckError, InputError, entry_place
from spio_cli.core.findings import Findings
from spio_cli.core.names import PATTERN
from spio_cli.core.units import listed
from spio_cli.dataset.loading import load
from spio_cli.dataset.model import Member
from spio_cli.matrix.matrix import Matrix
from spio_cli.saving.target import Target


def read_back(
    staged: str, target: Target, outputs: list[Output], extras: Sequence[Extra], *, objects_before: int
) -> None:
    context = outputs[0].matrix.context.with_findings(Findings())
    try:
        with load(staged, _told_to_reader(target, outputs[0]), context, duplicates="keep") as found:
            members = sorted(found.members, key=lambda member: member.position)[objects_before:]
            copies = {extra.name for extra in extras if extra.original is not None and extra.value is None}
            present = {extra.name for extra in found.extras} | {member.label for member in found.members}
            members = [member for member in members if member.name not in copies]
            if target.codec.adds_objects or target.codec.by_rank:
                members = members[: len(outputs)]
            if len(members) != len(outputs):
                raise _failure(staged, f"it has {len(members)} objects, not {len(outputs)}")
            # What describes the raw matrix or a category of AnnData goes when that goes.
            if lost := sorted(name for name in copies - present if not re.fullmatch("raw/.*|uns/.*_colors", name)):
                raise _failure(staged, f"it lacks {listed(lost)}")
            for output, member in zip(outputs, _in_order_of(outputs, members), strict=True):
                if cause := _difference(member.read(), output, target):
                    raise _failure(staged, cause)
    except InputError as error:
        raise _failure(staged, error.message) from error


def _in_order_of(outputs: list[Output], members: list[Member]) -> list[Member]:
    """By name where the file has kept it, since what a codec copies may stand in another order."""
    left = list(members)
    namesakes = []
    for output in outputs:
        namesake = next((member for member in left if output.name and member.name == output.name), None)
        namesakes.append(namesake)
        if namesake:
            left.remove(namesake)
    return [namesake or left.pop(0) for namesake in namesakes]


def _told_to_reader(target: Target, output: Output) -> ReadOptions:
    """What a file may not say of itself."""
    codec = target.codec
    plan = output.plan
    facts = {"input_base": plan.base, "input_shape": plan.shape, "input_dtype": plan.dtype.name}
    told = {name: facts[name] for name in codec.unrecorded if facts[name] != PATTERN}
    if target.layout.dialect in codec.dialects:
        told["input_dialect"] = target.layout.dialect
    if codec.takes("input_skip"):  # whatever its first line and column look like, they are what was written
        told["input_skip"] = 0
    if codec.takes("input_label_columns") and "dense" in codec.layouts:
        told["input_label_columns"] = int(any(output.matrix.notes.labels))
    return ReadOptions(from_codec=codec.name, **told)


def _difference(found: Matrix, output: Output, target: Target) -> str | None:
    if found.shape != output.plan.shape:
        return f"its shape is {found.shape}, not {output.plan.shape}"
    if target.codec.labels == "nodes":
        found = numbered_like(found, output.matrix)
        if found.shape != output.plan.shape:  # a name that has changed counts as a further node
            return "its nodes have other names"
    else:
        for noun, meant, read in zip(NOUNS, output.matrix.notes.labels, found.notes.labels, strict=True):
            if meant and (read is None or first_label_difference(meant, read)):
                return f"its {noun} labels are not those that were written"
    # Asking for a symmetry by name accepts, after a warning, that a mirrored zero changes its sign.
    is_asked = output.symmetry != "general" and target.changes.given.get("symmetry") == output.symmetry
    tolerance = Tolerance(atol=0) if is_asked else Tolerance()
    for difference in compare(found, output.full, tolerance).first:
        place = entry_place(difference.row, difference.col, output.plan.base)
        return f"{place} is {difference.left}, not {difference.right}"
    return None


def _failure(staged: str, cause: str) -> CheckError:
    return CheckError(f"the output does not read back: {cause}", file=staged, hint="it was discarded")
