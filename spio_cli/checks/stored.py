"""One object as it is stored. Its scan reports most faults; here are those that need its entries side by side."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spio_cli.assembly.assemble import assemble, stored_entry_bytes
from spio_cli.assembly.matrix import Matrix
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.budget import Budget
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import PLACES_KEPT, Finding, Findings
from spio_cli.layouts.shared.reading import Entries, Reading, first_places


def check_stored(item: StoredObject, any_order: bool, budget: Budget) -> tuple[Matrix | None, list[Finding]]:
    """The findings, and the matrix unless it is damaged. With `any_order`, the format allows disorder and repeats."""
    findings, matrix = Findings(thorough=True), None

    def watched(reading: Reading) -> Iterator[Entries]:
        for part in item.scan(reading):
            _check_finite(part, findings)
            yield part

    try:
        matrix = assemble(item._replace(scan=watched), findings, budget)
    except InputError as error:
        findings.fail_with(error)
    found: list[Finding] = []
    for finding in findings.all():
        if finding.rule == "duplicate_entry" and finding.places and finding.places[0].row is not None:
            if not any(earlier.rule == finding.rule for earlier in found):  # as a repeated block
                found += _duplicates(finding, item, "warning" if any_order else "error", budget)
        else:
            found.append(
                replace(finding, severity="warning") if any_order and finding.rule == "invalid_sorting" else finding
            )
    return None if findings.damaged else matrix, found


def _check_finite(part: Entries, findings: Findings) -> None:
    values = part.data.values
    if values.dtype.kind in "fc" and not np.isfinite(values).all():
        is_nan = np.isnan(values)
        for rule, what, mask in (("nan", "NaN", is_nan), ("inf", "infinite", np.isinf(values) & ~is_nan)):
            if len(bad := np.flatnonzero(mask)):
                findings.warn(rule, f"a value is {what}", first_places(bad, part.locate), len(bad))


def _duplicates(finding: Finding, item: StoredObject, severity: str, budget: Budget) -> list[Finding]:
    """Assembly knows the positions that repeat; a second scan finds where the file stores them."""
    copies = _stored_places(item, finding.places, budget)
    finding = replace(finding, severity=severity, message="a position is stored more than once")  # type: ignore[arg-type]
    across = [places for places in copies if len({place.array for place in places}) > 1]
    overlap = finding.count - _repeats_within_halves(item, budget) if item.header.layout == "hyb" else 0
    within = [place for places in copies if not (overlap and places in across) for place in places[1:]]
    found = [
        replace(finding, count=finding.count - overlap, places=within[:PLACES_KEPT] or finding.places),
        Finding("hyb_overlap", "error", "an entry is in both the ELL and the COO", overlap, [p[-1] for p in across]),
    ]
    return [finding for finding in found if finding.count]


def _stored_places(item: StoredObject, positions: list[Place], budget: Budget) -> list[list[Place]]:
    copies: dict[Place, list[Place]] = {position: [] for position in positions}
    try:
        for data, locate, _ in item.scan(
            Reading(Findings(thorough=True), budget.band_entries(stored_entry_bytes(item.header)))
        ):
            rows, cols, _ = data.triplets()
            for position, places in copies.items():
                row, col = ((index or 0) - (position.base or 0) for index in (position.row, position.col))
                for place in first_places(np.flatnonzero((rows == row) & (cols == col)), locate):
                    places.append(place._replace(row=position.row, col=position.col, base=position.base))
    except InputError:
        pass  # the first scan has reported it
    return list(copies.values())


def _repeats_within_halves(item: StoredObject, budget: Budget) -> int:
    findings = Findings(thorough=True)
    for half in ("ell_", "coo_"):

        def scan_half(reading: Reading, half: str = half) -> Iterator[Entries]:
            return (part for part in item.scan(reading) if part.data.nnz and str(part.locate(0).array).startswith(half))

        assemble(item._replace(scan=scan_half), findings, budget)
    return sum(finding.count for finding in findings.all() if finding.rule == "duplicate_entry")
