"""From a path to the report of `verify`: every object as stored, and then what was asked of the matrix."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from spio_cli.checks.verify.inspected import Inspected
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.checks.verify.report import Verification, verdict
from spio_cli.checks.verify.stored import check_stored
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.opening import Input, open_input, rereadable_path
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.lookup import with_lookups
from spio_cli.core.rules import Rule
from spio_cli.matrix.matrix import Matrix

if TYPE_CHECKING:
    from spio_cli.checks.verify.manifest import Pinned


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
                contents = opening.enter_context(open_input(path, options, reading, rereadable=True))
                codec = contents.codec.name
                picked = _picked(contents, options.object, wanted, pin)
                own = _check_objects(contents, picked, is_narrowed=options.object is not None, found=of_objects)
                # It stays open for the comparisons, but later errors are not about it and must not get its name.
                stack.callback(opening.pop_all().close)
        except InputError as error:
            of_file.fail_with(error)
        if own and own.contents.objects and (own.matrix or not own.picked):
            if own.matrix and own.picked:
                details = _judge(own.matrix, own.picked.header.base, wanted, context)
                if wanted.solution and wanted.rhs:
                    from spio_cli.checks.verify.residual import check_residual

                    details["residual"] = check_residual(
                        own.matrix,
                        own.contents,
                        solution=wanted.solution,
                        rhs=wanted.rhs,
                        tolerance=wanted.residual_tol,
                        base=own.picked.header.base,
                        findings=context.findings,
                    )
            if pin:
                from spio_cli.checks.verify.pinned_objects import check_pinned

                of_partners += check_pinned(own, pin, context)
            if wanted.against:
                from spio_cli.checks.verify.against import compare_files

                details["comparison"], differences = compare_files(own, wanted, options, context)
                of_partners += differences
        elif wanted.judges_matrix or pin:
            context.findings.error(Rule.NOT_CHECKED, "the file is too damaged for its matrix to be judged")
    of_matrix = context.findings.all() + of_partners
    if (readable := rereadable_path(path)) and own:
        of_matrix = with_lookups(of_matrix, readable, options.words())
    found = of_file.all() + of_objects + of_matrix
    return verdict(str(path), codec, found, wanted.ignore, wanted.strict, **details)


def _picked(
    contents: Contents, name: str | int | None, wanted: VerifyOptions, pin: Pinned | None
) -> StoredObject | None:
    """The object that the options judge. A comparison of all objects needs none."""
    if not contents.objects:
        return None
    if name is not None:
        return contents.pick(name)
    if pin and pin.covers_several:
        matrices = (stored for stored in contents.objects if not stored.header.is_vector)
        return contents.main_matrix() or next(matrices, contents.objects[0])  # the one that `info` describes
    needs_one = pin or wanted.require or wanted.fingerprint or wanted.operations or wanted.solution
    if needs_one or wanted.against_object is not None:
        return contents.pick(None)
    return contents.main_matrix() if wanted.against else None


def _check_objects(
    contents: Contents, picked: StoredObject | None, *, is_narrowed: bool, found: list[Finding]
) -> Inspected:
    """Adds to `found`, so that an error on the way loses nothing."""
    picked_matrix = None
    sound = set()
    for stored in [picked] if picked and is_narrowed else contents.objects:
        matrix, faults = check_stored(stored, contents.source.context, any_order=contents.codec_of(stored).any_order)
        label = contents.label(stored) if len(contents.objects) > 1 and faults else None
        found += [replace(fault, object=label) for fault in faults]
        if matrix:
            sound.add(stored)
        if stored is picked:
            picked_matrix = matrix
    return Inspected(contents, picked, picked_matrix, sound=sound, is_narrowed=is_narrowed)


def _judge(matrix: Matrix, base: int, wanted: VerifyOptions, context: Context) -> dict[str, Any]:
    """The findings count from `base`."""
    from spio_cli.checks.verify.requirements import check_requirement

    findings = context.findings
    details: dict[str, Any] = {}
    for name in dict.fromkeys([*wanted.require, "square"] if wanted.operations else wanted.require):
        check_requirement(name, matrix, wanted, base, findings)
    if wanted.fingerprint:
        from spio_cli.checks.verify.pinned_objects import check_fingerprint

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
