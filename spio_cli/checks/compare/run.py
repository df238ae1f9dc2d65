"""From two paths to the report of `diff`."""

from dataclasses import replace

from spio_cli.checks.compare.differences import Surveyed, subtracted, survey_differences
from spio_cli.checks.compare.entries import Tolerance
from spio_cli.checks.compare.options import DiffOptions
from spio_cli.checks.compare.pairing import Pairing, load_other
from spio_cli.checks.compare.report import Diff, ObjectDiff
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from spio_cli.core.errors import Place, UsageError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.lookup import with_lookup
from spio_cli.dataset.loading import Input, load, location_of, name_of
from spio_cli.dataset.model import Dataset, Member


def diff_files(
    left: Input, right: Input, options: ReadOptions, wanted: DiffOptions, context: Context
) -> tuple[Diff, Dataset | None]:
    """The report; and for --output, A − B of the pair that it is about."""
    if location_of(left) == location_of(right) == "-":
        raise UsageError("only one of the two can be standard input")
    tolerance = Tolerance(rtol=wanted.rtol, atol=wanted.atol, ignore_values=wanted.ignore_values)
    context = context.share(3 if wanted.output else 2)
    beside = Findings()
    objects = []
    shown: Surveyed | None = None
    difference = None
    with load(left, options, context) as own, load_other(right, wanted.against_object, options, own, context) as other:
        assert own.contents
        pairing = Pairing(own, other, is_mutual=True)
        if wanted.against_object is not None:
            with naming(name_of(left)):
                own.require_main()
        pairs = pairing.pairs(
            beside, tolerance, is_narrowed=options.object is not None, has_other_pick=wanted.against_object is not None
        )
        for pair in pairs:
            matrix = pair.own.read()
            other_matrix = pairing.partner_matrix(pair, tolerance, beside=matrix, findings=beside)
            surveyed = survey_differences(
                matrix,
                other_matrix,
                tolerance,
                limit=wanted.limit,
                shade=wanted.shade or "density",
                right_name=name_of(right),
                base=pair.own.header.base if pair.own.header else 0,
            )
            figures = replace(surveyed.figures, object=pair.own.label if len(own.contents.objects) > 1 else None)
            objects.append(_with_lookup(figures, pair.own))
            if shown is None or (shown.figures.same and not figures.same):
                shown = surveyed._replace(figures=objects[-1])
                if wanted.output:
                    delta = Member.of(subtracted(matrix, other_matrix, tolerance), is_vector=pair.own.is_vector)
                    difference = Dataset(delta, context, paths=(*own.paths, *other.paths))
            del matrix, other_matrix
    assert shown
    notes = [finding for finding in beside.all() if finding.severity == "note"]
    found = [finding for finding in beside.all() if finding not in notes and finding.rule not in wanted.ignore]
    has_fault = any(wanted.strict or finding.severity == "error" for finding in found)
    report = Diff(
        **vars(replace(shown.figures, same=shown.figures.same and not has_fault)),
        left=name_of(left),
        right=name_of(right),
        objects=objects,
        output=wanted.output,
        notices=context.findings.all() + notes,
        findings=found,
        _spy=shown.spy,
    )
    return report, difference


def _with_lookup(figures: ObjectDiff, member: Member) -> ObjectDiff:
    if not (figures.row_ranges and member.origin and member.origin.path) or figures.hint:
        return figures
    first_row = Place(row=figures.row_ranges[0][0]).counted_from(figures.base)
    return replace(figures, hint=with_lookup(None, first_row, member.origin.path, member.origin.words))
