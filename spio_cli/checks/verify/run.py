"""From a path to the report of `verify`: every object as stored, and then what was asked of the matrix."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from spio_cli.checks.verify.against import compare_files
from spio_cli.checks.verify.inspected import Inspected
from spio_cli.checks.verify.manifest import Pinned
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.checks.verify.pinned_objects import check_fingerprint, check_pinned
from spio_cli.checks.verify.report import Verification, verdict
from spio_cli.checks.verify.requirements import check_requirement
from spio_cli.checks.verify.residual import check_residual
from spio_cli.checks.verify.stored import check_stored
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.siblings import tenx_files
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.lookup import with_lookups
from spio_cli.core.rules import Rule
from spio_cli.dataset.loading import Input, load, name_of
from spio_cli.dataset.model import Dataset, Member
from spio_cli.files.input_folders import InputFolder
from spio_cli.files.sources import packing_damage
from spio_cli.matrix.matrix import Matrix


def verify_file(
    path: Input, options: ReadOptions, wanted: VerifyOptions, context: Context, pin: Pinned | None = None
) -> Verification:
    """`pin` is the file's line in a manifest."""
    of_file = Findings(thorough=True)
    of_objects: list[Finding] = []
    of_partners: list[Finding] = []
    details: dict[str, Any] = {}
    codec = None
    own = None
    with ExitStack() as stack:
        try:
            with ExitStack() as opening:
                reading = context.with_findings(of_file)
                dataset = opening.enter_context(load(path, options, reading, rereadable=True))
                assert dataset.contents
                codec = dataset.contents.codec.name
                picked = _picked(dataset, wanted, pin)
                own = _check_objects(dataset, picked, is_narrowed=options.object is not None, found=of_objects)
                if len(own.sound) < len(dataset.members) and (damage := packing_damage(dataset.contents.source)):
                    of_objects.clear()  # they are about bytes that nobody wrote
                    of_file.fail_with(damage)
                # It stays open for the comparisons, but later errors are not about it and must not get its name.
                stack.callback(opening.pop_all().close)
        except InputError as error:
            of_file.fail_with(error)
        if own and own.objects and (own.matrix or not own.picked):
            if own.matrix and own.picked and own.picked.header:
                base = own.picked.header.base
                details = _judge(own.matrix, base, wanted, context)
                if wanted.solution is not None:
                    details["residual"] = check_residual(own.matrix, own.dataset, wanted, base, context.findings)
            if pin:
                of_partners += check_pinned(own, pin, context)
            if wanted.against is not None:
                details["comparison"], differences = compare_files(own, wanted, options, context)
                of_partners += differences
        elif wanted.judges_matrix or pin:
            context.findings.error(Rule.NOT_CHECKED, "the file is too damaged for its matrix to be judged")
    of_matrix = context.findings.all() + of_partners
    if own and own.objects and (origin := own.dataset.lead.origin) and origin.path:
        of_matrix = with_lookups(of_matrix, origin.path, options.words())
    found = _in_parts(of_file.all() + of_objects, name_of(path)) + of_matrix
    return verdict(name_of(path), codec, found, wanted.ignore, wanted.strict, **details)


def _in_parts(findings: list[Finding], name: str) -> list[Finding]:
    """A finding names a file only if that is a part of the input. In a 10x folder, the usual one is the matrix."""
    folder = InputFolder.at(name) if findings else None
    matrix = tenx_files.only_matrix_in(folder) if folder else None
    usual = folder.path_of(matrix) if folder and matrix else None
    own_names = (None, name, "<stdin>")
    return [replace(finding, file=usual) if finding.file in own_names else finding for finding in findings]


def _picked(dataset: Dataset, wanted: VerifyOptions, pin: Pinned | None) -> Member | None:
    """The object that the options judge. A comparison of all objects needs none."""
    if not dataset.members:
        return None
    if pin and pin.covers_several:
        return dataset.first_matrix
    needs_one = pin or wanted.require or wanted.fingerprint or wanted.operations or wanted.solution is not None
    if needs_one or wanted.against_object is not None:
        return dataset.require_main()
    return dataset.main if wanted.against is not None else None


def _check_objects(dataset: Dataset, picked: Member | None, *, is_narrowed: bool, found: list[Finding]) -> Inspected:
    """Adds to `found`, so that an error on the way loses nothing."""
    assert dataset.contents
    picked_matrix = None
    sound = set()
    for member in sorted(dataset.members, key=lambda member: member.position):
        assert member.origin and member.origin.codec
        matrix, faults = check_stored(member.origin.stored, dataset.context, any_order=member.origin.codec.any_order)
        label = member.label if len(dataset.contents.objects) > 1 else None
        stored = member.origin.stored
        part = f"{dataset.name}:{stored.aliases[0]}" if stored.member_codec and stored.aliases else None
        found += [replace(fault, object=label, file=fault.file or part) for fault in faults]
        if matrix:
            sound.add(member.position)
        if member is picked:
            picked_matrix = matrix
    return Inspected(dataset, picked, picked_matrix, sound=sound, is_narrowed=is_narrowed)


def _judge(matrix: Matrix, base: int, wanted: VerifyOptions, context: Context) -> dict[str, Any]:
    """The findings count from `base`."""
    findings = context.findings
    details: dict[str, Any] = {}
    for name in dict.fromkeys([*wanted.require, "square"] if wanted.operations else wanted.require):
        check_requirement(name, matrix, wanted, base, findings)
    if wanted.fingerprint:
        check_fingerprint(matrix, wanted.fingerprint, findings)
    if wanted.operations and matrix.shape[0] == matrix.shape[1]:
        from spio_cli.checks.verify.pivots import check_pivots

        if not matrix.in_memory:
            raise context.budget.refusal_to_hold(matrix.nnz, matrix.entry_bytes, "--for")
        details["pivots"] = [
            check_pivots(
                matrix,
                operation,
                findings,
                base=base,
                triangle=wanted.triangle,
                unit_diagonal=wanted.assume_unit_diagonal,
                pivot_tol=wanted.pivot_tol,
                dtype=wanted.dtype,
            )
            for operation in wanted.operations
        ]
    return details
