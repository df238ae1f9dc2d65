"""`--manifest`: hold each object of a file to the fingerprint that its line gives."""

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.checks.compare import partners
from spio_cli.checks.verify.inspected import Inspected
from spio_cli.checks.verify.manifest import Pinned
from spio_cli.core.context import Context
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.rules import Rule
from spio_cli.matrix.matrix import Matrix


def check_fingerprint(matrix: Matrix, expected: str, findings: Findings) -> None:
    if (actual := fingerprint(matrix)) != expected:
        findings.error(Rule.FINGERPRINT_DIFFERS, f"the fingerprint is {actual}, not {expected}")


def check_pinned(own: Inspected, pin: Pinned, context: Context) -> list[Finding]:
    assert own.picked
    objects = own.contents.objects
    outlines = partners.outlines(own.contents)
    picked = objects.index(own.picked)
    expected: dict[int, str | None] = {picked: pin.fingerprint}
    if pin.covers_several:
        expected = _expected(own, pin, outlines, context.findings)
    elif len(objects) > 1:
        expected |= {position: None for position in range(len(objects)) if position != picked}
    if uncovered := [position for position, value in expected.items() if value is None]:
        message = f"the manifest has no fingerprint for {partners.labels(outlines, uncovered)}"
        context.findings.note("not_compared", message, hint="`spio info --json` without --object gives one for each")
    found = []
    for position, value in expected.items():
        if value and (matrix := own.matrix_of(objects[position], context)):
            findings = Findings()
            check_fingerprint(matrix, value, findings)
            found += own.labelled(findings.all(), objects[position])
    return found


def _expected(
    own: Inspected, pin: Pinned, outlines: list[partners.Outline], findings: Findings
) -> dict[int, str | None]:
    """The fingerprints that the line has, by the positions of the file's objects."""
    assert own.picked
    pairs = partners.partners(outlines, pin.outlines)
    if own.is_narrowed:
        picked = own.contents.objects.index(own.picked)
        return {picked: pin.fingerprints[pairs[picked]] if picked in pairs else pin.fingerprint}
    partners.note_unpaired(outlines, pin.outlines, pairs, "the manifest", findings)
    if partners.main_of(pin.outlines) not in pairs.values():
        findings.error(Rule.FINGERPRINT_DIFFERS, "no object has the name or the shape of the manifest's main matrix")
    return {left: pin.fingerprints[right] for left, right in pairs.items()}
