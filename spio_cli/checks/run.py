"""From a path to the report of `verify`: every object as stored, and then what was asked of the matrix."""

from dataclasses import replace
from typing import Any, NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.checks.options import VerifyOptions
from spio_cli.checks.report import Verification, verdict
from spio_cli.checks.stored import check_stored
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Finding, Findings, Severity
from spio_cli.core.rules import Rule
from spio_cli.files.sinks import is_stream
from spio_cli.matrix.matrix import Matrix


class _Chosen(NamedTuple):
    """The matrix that the options judge, and the base that its findings count from."""

    matrix: Matrix
    base: int
    codec: CodecSpec


def verify_file(path: str, options: ReadOptions, wanted: VerifyOptions, context: Context) -> Verification:
    of_file = Findings(thorough=True)
    of_objects: list[Finding] = []
    codec = None
    chosen = None
    try:
        with open_input(path, options, context.with_findings(of_file), rereadable=True) as contents:
            codec = contents.codec.name
            chosen = _check_objects(contents, options.object, wanted.judges_matrix, of_objects)
    except InputError as error:
        of_file.fail_with(error)
    details = {}
    if chosen:
        details = _judge(chosen, wanted, options, context)
    elif wanted.judges_matrix:
        context.findings.error(Rule.NOT_CHECKED, "the file is too damaged for its matrix to be judged")
    found = of_file.all() + of_objects + context.findings.all()
    return verdict(path, codec, found, wanted.ignore, wanted.strict, **details)


def _check_objects(
    contents: Contents, wanted: str | int | None, keeps_matrix: bool, found: list[Finding]
) -> _Chosen | None:
    """Adds to `found`, so that an error on the way loses nothing."""
    picked = contents.pick(wanted) if contents.objects and (keeps_matrix or wanted is not None) else None
    chosen = None
    for stored in [picked] if picked and wanted is not None else contents.objects:
        matrix, faults = check_stored(stored, contents.source.context, any_order=contents.codec_of(stored).any_order)
        label = contents.label(stored) if len(contents.objects) > 1 and faults else None
        found += [replace(fault, object=label) for fault in faults]
        if matrix and stored is picked:
            chosen = _Chosen(matrix, stored.header.base, contents.codec_of(stored))
    return chosen


def _judge(chosen: _Chosen, wanted: VerifyOptions, options: ReadOptions, context: Context) -> dict[str, Any]:
    from spio_cli.analysis.fingerprint import fingerprint
    from spio_cli.checks.against import check_against
    from spio_cli.checks.compare import Tolerance
    from spio_cli.checks.requirements import check_requirement

    matrix, base, codec = chosen
    findings = context.findings
    details: dict[str, Any] = {}
    for name in dict.fromkeys([*wanted.require, "square"] if wanted.operations else wanted.require):
        check_requirement(name, matrix, base, findings)
    if wanted.fingerprint and (actual := fingerprint(matrix)) != wanted.fingerprint:
        findings.error(Rule.FINGERPRINT_DIFFERS, f"the fingerprint is {actual}, not {wanted.fingerprint}")
    if wanted.against:
        other = _other_matrix(wanted.against, wanted.against_object, options, context, beside=codec)
        tolerance = Tolerance(rtol=wanted.rtol, atol=wanted.atol, ignore_values=wanted.ignore_values)
        details["comparison"] = check_against(matrix, other, wanted.against, tolerance, base, findings)
    if wanted.operations and matrix.shape[0] == matrix.shape[1]:
        from spio_cli.checks.pivots import check_pivots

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


def _other_matrix(
    path: str, wanted: str | int | None, options: ReadOptions, context: Context, *, beside: CodecSpec
) -> Matrix:
    """The reading options apply only as far as the other file's codec leaves those things unsaid."""
    codec = None if is_stream(path) else recognise_path(path, context)
    names = codec.unrecorded if codec else ()
    if codec and codec.last_resort:
        names += ("input_base", "input_shape", "input_dialect")
    unsaid = {name: options.given.get(name) for name in names}
    own = context.with_findings(Findings())
    with open_input(path, ReadOptions(object=wanted, **unsaid), own) as contents:
        try:
            stored = contents.pick(wanted)
        except UsageError as error:
            error.hint = "pick one with --against-object"
            raise
        if contents.codec_of(stored).swaps_with(beside):
            own.findings.note("axes_swapped", contents.codec_of(stored).swap_notice(beside))
            stored = stored.transposed()
        matrix = assemble(stored, own)
    for finding in own.findings.all():
        severity: Severity = "alert" if finding.severity == "alert" else "note"
        context.findings.add(severity, finding.rule, f"{path}: {finding.message}")
    return matrix
