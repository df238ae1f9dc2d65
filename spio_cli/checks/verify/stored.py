"""One object as it is stored. Its scan reports most faults; here are those that need its entries side by side."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.assembly.assemble import assemble, stored_entry_bytes
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import PLACES_KEPT, Finding, Findings, Severity
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Entries, Reading, first_places
from spio_cli.matrix.matrix import Matrix


class Checked(NamedTuple):
    matrix: Matrix | None  # unless it is damaged
    findings: list[Finding]


def check_stored(stored: StoredObject, context: Context, *, any_order: bool) -> Checked:
    """With `any_order`, the format allows disorder and repeats."""
    findings = Findings(thorough=True)
    matrix = None

    def watched(reading: Reading) -> Iterator[Entries]:
        for part in stored.scan(reading):
            if not stored.holds_bounds:
                _check_finite(part, findings)
            yield part

    try:
        matrix = assemble(replace(stored, scan=watched), context.with_findings(findings))
    except InputError as error:
        findings.fail_with(error)
    found: list[Finding] = []
    for finding in findings.all():
        repeats_position = finding.rule == Rule.DUPLICATE_ENTRY and finding.places and finding.places[0].row is not None
        if repeats_position:
            if not any(earlier.rule == finding.rule for earlier in found):  # as a repeated block
                found += _duplicates(finding, stored, "warning" if any_order else "error", context)
        elif any_order and finding.rule == Rule.INVALID_SORTING:
            found.append(replace(finding, severity="warning"))
        else:
            found.append(finding)
    return Checked(None if findings.damaged else matrix, found)


def _check_finite(part: Entries, findings: Findings) -> None:
    values = part.data.values
    if values.dtype.kind not in "fc" or np.isfinite(values).all():
        return
    is_nan = np.isnan(values)
    for rule, what, mask in ((Rule.NAN, "NaN", is_nan), (Rule.INF, "infinite", np.isinf(values) & ~is_nan)):
        if len(bad := np.flatnonzero(mask)):
            findings.warn(rule, f"a value is {what}", first_places(bad, part.locate), len(bad))


def _duplicates(finding: Finding, stored: StoredObject, severity: Severity, context: Context) -> list[Finding]:
    """Assembly knows the positions that repeat; a second scan finds where the file stores them."""
    copies = _stored_places(stored, finding.places, context)
    across_arrays = [places for places in copies if len({place.array for place in places}) > 1]
    overlap = finding.count - _repeats_within_halves(stored, context) if stored.header.layout == "hyb" else 0
    within_array = [places for places in copies if not (overlap and places in across_arrays)]
    later_copies = [place for places in within_array for place in places[1:]]
    repeats = replace(
        finding,
        severity=severity,
        message="a position is stored more than once",
        count=finding.count - overlap,
        places=later_copies[:PLACES_KEPT] or finding.places,
    )
    overlaps = Finding(
        rule=Rule.HYB_OVERLAP.value,
        severity="error",
        message="an entry is in both the ELL and the COO",
        count=overlap,
        places=[places[-1] for places in across_arrays],
    )
    return [each for each in (repeats, overlaps) if each.count]


def _stored_places(stored: StoredObject, positions: list[Place], context: Context) -> list[list[Place]]:
    copies: dict[Place, list[Place]] = {position: [] for position in positions}
    limit = context.budget.band_entries(stored_entry_bytes(stored.header))
    with suppress(InputError):  # the first scan has reported it
        for part in stored.scan(Reading(context.with_findings(Findings(thorough=True)), limit)):
            entries = part.data.triplets()
            for position, places in copies.items():
                row, col = ((index or 0) - (position.base or 0) for index in (position.row, position.col))
                for place in first_places(np.flatnonzero((entries.rows == row) & (entries.cols == col)), part.locate):
                    places.append(place._replace(row=position.row, col=position.col, base=position.base))
    return list(copies.values())


def _repeats_within_halves(stored: StoredObject, context: Context) -> int:
    def scan_half(prefix: str, reading: Reading) -> Iterator[Entries]:
        return (part for part in stored.scan(reading) if part.data.nnz and str(part.locate(0).array).startswith(prefix))

    findings = Findings(thorough=True)
    for prefix in ("ell_", "coo_"):
        assemble(replace(stored, scan=partial(scan_half, prefix)), context.with_findings(findings))
    return sum(finding.count for finding in findings.all() if finding.rule == Rule.DUPLICATE_ENTRY)
