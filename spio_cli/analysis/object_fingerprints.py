"""A fingerprint for each object of a file, so that a manifest covers a right-hand side as well as its matrix."""

from dataclasses import replace

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.report import Info
from spio_cli.assembly.assemble import assemble
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.findings import Findings
from spio_cli.dataset.model import Dataset


def with_fingerprints(report: Info, dataset: Dataset) -> Info:
    """An object that cannot be read gets a notice instead, since the report is about another."""
    context = dataset.context
    found = {report.object: report.fingerprint}
    for member in dataset.members:
        if member.origin and member.position < len(report.objects) and member.position not in found:
            try:
                found[member.position] = fingerprint(assemble(member.origin.stored, context.with_findings(Findings())))
            except (InputError, RequestError) as error:
                context.findings.note("no_fingerprint", f"{member.label} has no fingerprint: {error.message}")
    summaries = [replace(summary, fingerprint=found.get(position)) for position, summary in enumerate(report.objects)]
    return replace(report, objects=summaries, notices=context.findings.all())
