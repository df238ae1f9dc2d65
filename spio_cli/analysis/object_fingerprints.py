"""A fingerprint for each object of a file, so that a manifest covers a right-hand side as well as its matrix."""

from dataclasses import replace

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.report import Info
from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.contents import Contents
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.findings import Findings


def with_fingerprints(report: Info, contents: Contents, *, only_described: bool) -> Info:
    """An object that cannot be read gets a notice instead, since the report is about another."""
    context = contents.source.context
    summaries = []
    for position, (summary, stored) in enumerate(zip(report.objects, contents.objects, strict=True)):
        found = None
        if position == report.object:
            found = report.fingerprint
        elif not only_described:
            try:
                found = fingerprint(assemble(stored, context.with_findings(Findings())))
            except (InputError, RequestError) as error:
                context.findings.note("no_fingerprint", f"{contents.label(stored)} has no fingerprint: {error.message}")
        summaries.append(replace(summary, fingerprint=found))
    return replace(report, objects=summaries, notices=context.findings.all())
