"""From two paths to the report of `diff`."""

from collections.abc import Callable
from dataclasses import replace

from spio_cli.assembly.assemble import assemble
from spio_cli.checks.compare.differences import Surveyed, subtracted, survey_differences
from spio_cli.checks.compare.entries import Tolerance
from spio_cli.checks.compare.options import DiffOptions
from spio_cli.checks.compare.pairing import open_other, paired, partner_matrix
from spio_cli.checks.compare.report import Diff
from spio_cli.codecs.objects import Header
from spio_cli.codecs.opening import Input, open_input, rereadable_path
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from spio_cli.core.errors import Place, UsageError, naming
from spio_cli.core.lookup import with_lookup
from spio_cli.matrix.matrix import Matrix


def diff_files(
    left: Input,
    right: Input,
    options: ReadOptions,
    wanted: DiffOptions,
    context: Context,
    write_delta: Callable[[Matrix, Header], None] | None,
) -> Diff:
    """`write_delta` gets A − B of the pair that the report is about, and A's header."""
    if left == right == "-":
        raise UsageError("only one of the two can be standard input")
    tolerance = Tolerance(rtol=wanted.rtol, atol=wanted.atol, ignore_values=wanted.ignore_values)
    context = context.share(3 if write_delta else 2)
    objects = []
    shown: Surveyed | None = None
    with open_input(left, options, context) as own, open_other(right, wanted.against_object, options, context) as other:
        with naming(str(left)):
            is_narrowed = options.object is not None
            picked = own.pick(options.object) if is_narrowed or wanted.against_object is not None else own.main_matrix()
        pairs = paired(
            own,
            other,
            picked=picked,
            is_narrowed=is_narrowed,
            against_object=wanted.against_object,
            findings=context.findings,
        )
        for stored, partner in pairs:
            with naming(str(left)):
                matrix = assemble(stored, context)
            other_matrix = partner_matrix(partner, other, beside=matrix, in_codec=own.codec_of(stored))
            surveyed = survey_differences(
                matrix,
                other_matrix,
                tolerance,
                limit=wanted.limit,
                shade=wanted.shade or "density",
                right_name=str(right),
                base=stored.header.base,
            )
            figures = replace(surveyed.figures, object=own.label(stored) if len(own.objects) > 1 else None)
            if figures.row_ranges and not figures.hint and (path := rereadable_path(left)):
                picking = options.replace(object=own.objects.index(stored)) if figures.object else options
                first_row = Place(row=figures.row_ranges[0][0]).counted_from(figures.base)
                figures = replace(figures, hint=with_lookup(None, first_row, path, picking.words()))
            objects.append(figures)
            if shown is None or (shown.figures.same and not figures.same):
                shown = surveyed._replace(figures=figures)
                header = stored.header
                delta = subtracted(matrix, other_matrix, tolerance) if write_delta else None
            del matrix, other_matrix
    assert shown
    if write_delta and delta:
        write_delta(delta, header)
    return Diff(
        **vars(shown.figures),
        left=str(left),
        right=str(right),
        objects=objects,
        output=wanted.output,
        notices=context.findings.all(),
        _spy=shown.spy,
    )
