"""From a path to the report of `verify`: every object as stored, and then what was asked of the matrix."""

import os
from dataclasses import replace
from typing import Any, NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.assembly.matrix import Matrix
from spio_cli.checks.report import Verification, verdict
from spio_cli.checks.rules import OPERATIONS, REQUIREMENTS, RULES
from spio_cli.checks.stored import check_stored
from spio_cli.codecs.opening import Opened, open_input, recognise_path
from spio_cli.codecs.registry import CODECS
from spio_cli.core.budget import Budget
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.options import ReadOptions, flag, unknown_name
from spio_cli.files.sinks import is_stream


class VerifyOptions(NamedTuple):
    require: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    against: str | None = None
    against_object: str | int | None = None
    rtol: float | None = None
    atol: float | None = None
    ignore_values: bool = False
    fingerprint: str | None = None
    operations: tuple[str, ...] = ()
    triangle: str | None = None
    assume_unit_diagonal: bool = False
    pivot_tol: float | None = None
    dtype: str | None = None

    @property
    def judges_matrix(self) -> bool:
        return bool(self.require or self.against or self.fingerprint is not None or self.operations)


def checked_options(wanted: VerifyOptions) -> VerifyOptions:
    """With the lists split at commas, and every name known."""
    for field, what, known in (
        ("require", "requirement", REQUIREMENTS),
        ("ignore", "rule", RULES),
        ("operations", "operation", OPERATIONS),
    ):
        given = getattr(wanted, field)
        names = [name.strip() for words in ([given] if isinstance(given, str) else given) for name in words.split(",")]
        if unknown := [name for name in names if name not in known]:
            raise unknown_name(what, unknown[0], tuple(known))
        wanted = wanted._replace(**{field: tuple(dict.fromkeys(names))})  # type: ignore[arg-type]
    for owner, dependents in (
        ("against", ("against_object", "rtol", "atol", "ignore_values")),
        ("operations", ("triangle", "assume_unit_diagonal", "pivot_tol", "dtype")),
    ):
        for name in dependents:
            if getattr(wanted, name) is not VerifyOptions._field_defaults[name] and not getattr(wanted, owner):
                raise UsageError(f"{flag(name)} goes with {flag(owner)}")
    for name in ("rtol", "atol", "pivot_tol"):
        if not (getattr(wanted, name) or 0) >= 0:
            raise UsageError(f"{flag(name)} must be 0 or more")
    if wanted.fingerprint is not None:
        from spio_cli.analysis.fingerprint import normalised

        wanted = wanted._replace(fingerprint=normalised(wanted.fingerprint))
    return wanted


def verify_file(path: str, options: ReadOptions, wanted: VerifyOptions, budget: Budget) -> Verification:
    wanted, findings, codec = checked_options(wanted), Findings(thorough=True), None
    found: list[Finding] = []
    details: dict[str, Any] = {}
    judged = Findings()
    matrix, base = None, 0
    try:
        with open_input(path, options, findings, budget, rereadable=True) as opened:
            codec = opened.codec.name
            matrix, base = _check_objects(opened, options.object, wanted.judges_matrix, found, budget)
    except InputError as error:
        findings.fail_with(error)
    if matrix:
        details = _judge(matrix, base, wanted, options, judged)
    elif wanted.judges_matrix:
        judged.add("error", "not_checked", "the file is too damaged for its matrix to be judged")
    return verdict(path, codec, findings.all() + found + judged.all(), wanted.ignore, wanted.strict, **details)


def _check_objects(
    opened: Opened, wanted: str | int | None, keeps_matrix: bool, found: list[Finding], budget: Budget
) -> tuple[Matrix | None, int]:
    chosen = opened.pick(wanted) if opened.items and (keeps_matrix or wanted is not None) else None
    result: tuple[Matrix | None, int] = (None, 0)
    for item in [chosen] if chosen and wanted is not None else opened.items:
        matrix, faults = check_stored(item, CODECS[item.header.codec or opened.codec.name].any_order, budget)
        found += (replace(fault, object=opened.label(item)) if len(opened.items) > 1 else fault for fault in faults)
        result = (matrix, item.header.base) if item is chosen else result
    return result


def _judge(
    matrix: Matrix, base: int, wanted: VerifyOptions, options: ReadOptions, findings: Findings
) -> dict[str, Any]:
    from spio_cli.analysis.fingerprint import fingerprint
    from spio_cli.checks.against import check_against
    from spio_cli.checks.compare import Tolerance
    from spio_cli.checks.requirements import check_requirement

    details: dict[str, Any] = {}
    for name in dict.fromkeys([*wanted.require, *(["square"] if wanted.operations else [])]):
        check_requirement(name, matrix, base, findings)
    if wanted.fingerprint and (actual := fingerprint(matrix)) != wanted.fingerprint:
        findings.add("error", "fingerprint_differs", f"the fingerprint is {actual}, not {wanted.fingerprint}")
    if wanted.against:
        path = os.fspath(wanted.against)
        other = _other_matrix(
            path, options._replace(from_codec=None, object=wanted.against_object), matrix.budget, findings
        )
        tolerance = Tolerance(wanted.rtol, wanted.atol, wanted.ignore_values)
        details["comparison"] = check_against(matrix, other, path, tolerance, base, findings)
    if wanted.operations and matrix.shape[0] == matrix.shape[1]:
        from spio_cli.checks.pivots import check_pivots

        if not matrix.in_memory:
            raise matrix.budget.refusal_to_hold(matrix.nnz, matrix.entry_bytes, "--for")
        settings = {"triangle": wanted.triangle, "pivot_tol": wanted.pivot_tol, "dtype": wanted.dtype, "base": base}
        details["pivots"] = [
            check_pivots(matrix, operation, findings, unit_diagonal=wanted.assume_unit_diagonal, **settings)  # type: ignore[arg-type]
            for operation in wanted.operations
        ]
    return details


def _other_matrix(path: str, options: ReadOptions, budget: Budget, findings: Findings) -> Matrix:
    """The reading options apply only as far as the other file's codec leaves those things unsaid."""
    other_codec, own = None if is_stream(path) else recognise_path(path, budget), Findings()
    names = other_codec.unrecorded if other_codec else ()
    names += ("input_base", "input_shape", "input_dialect") if other_codec and other_codec.last_resort else ()
    unsaid = {name: getattr(options, name) for name in names}
    with open_input(path, ReadOptions(object=options.object, **unsaid), own, budget) as opened:
        try:
            item = opened.pick(options.object)
        except UsageError as error:
            error.hint = "pick one with --against-object"
            raise
        matrix = assemble(item, own, budget)
    for finding in own.all():
        findings.note(finding.rule, f"{path}: {finding.message}")
    return matrix
