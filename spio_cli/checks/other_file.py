"""`--against`: open the other file, and compare each object with its partner there."""

from typing import NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.checks import partners
from spio_cli.checks.against import check_against
from spio_cli.checks.compare import Comparison, Tolerance
from spio_cli.checks.inspected import Inspected
from spio_cli.checks.node_names import numbered_like
from spio_cli.checks.options import VerifyOptions
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.findings import Finding, Findings, Severity
from spio_cli.files.sinks import is_stream
from spio_cli.matrix.matrix import Matrix


class Compared(NamedTuple):
    comparison: Comparison | None  # of the first pair that differs, or else of the main one
    findings: list[Finding]


def compare_files(own: Inspected, wanted: VerifyOptions, options: ReadOptions, context: Context) -> Compared:
    path = wanted.against
    assert path
    tolerance = Tolerance(rtol=wanted.rtol, atol=wanted.atol, ignore_values=wanted.ignore_values)
    reading = context.with_findings(Findings())
    comparisons = []
    found: list[Finding] = []
    with open_input(path, _options_for(path, wanted.against_object, options, context), reading) as other:
        for stored, partner in _pairs(own, other, wanted, context.findings):
            matrix = own.matrix_of(stored, context)
            if matrix is None:
                continue  # its damage is an error already
            codec = own.contents.codec_of(stored)
            other_codec = other.codec_of(partner)
            other_matrix = _oriented(partner, other_codec, beside=codec, context=reading)
            if "nodes" in (codec.labels, other_codec.labels):
                other_matrix = numbered_like(other_matrix, matrix)
            findings = Findings()
            base = stored.header.base
            comparisons.append(check_against(matrix, other_matrix, path, tolerance, base, findings))
            found += own.labelled(findings.all(), stored)
    for finding in reading.findings.all():
        severity: Severity = "alert" if finding.severity == "alert" else "note"
        context.findings.add(severity, finding.rule, f"{path}: {finding.message}")
    differing = [comparison for comparison in comparisons if comparison.differing]
    return Compared(next(iter(differing or comparisons), None), found)


def _oriented(stored: StoredObject, codec: CodecSpec, *, beside: CodecSpec, context: Context) -> Matrix:
    if codec.swaps_with(beside):
        context.findings.note("axes_swapped", codec.swap_notice(beside))
        stored = stored.transposed()
    return assemble(stored, context)


def _options_for(path: str, wanted: str | int | None, options: ReadOptions, context: Context) -> ReadOptions:
    """The reading options apply only as far as the other file's codec leaves those things unsaid."""
    codec = None if is_stream(path) else recognise_path(path, context)
    names = codec.unrecorded if codec else ()
    if codec and codec.last_resort:
        names += ("input_base", "input_shape", "input_dialect")
    return ReadOptions(object=wanted, **{name: options.given.get(name) for name in names})


def _pairs(
    own: Inspected, other: Contents, wanted: VerifyOptions, findings: Findings
) -> list[tuple[StoredObject, StoredObject]]:
    """The main pair comes first."""
    objects = own.contents.objects
    if wanted.against_object is not None:
        assert own.picked
        return [(own.picked, _picked(other, wanted.against_object))]
    lefts = partners.outlines(own.contents)
    rights = partners.outlines(other)
    pairs = partners.partners(lefts, rights)
    if own.is_narrowed:
        assert own.picked
        position = objects.index(own.picked)
        partner = partners.by_name(lefts, rights).get(position, pairs.get(position))
        return [(own.picked, _picked(other, None) if partner is None else other.objects[partner])]
    if not _is_unambiguous(lefts, rights, pairs):
        if own.picked is None:
            message = "its objects cannot be paired with those of the file that is checked"
            raise UsageError(message, hint="pick a pair with --object and --against-object")
        return [(own.picked, _picked(other, None))]
    partners.note_unpaired(lefts, rights, pairs, str(wanted.against), findings)
    found = [(objects[left], other.objects[right]) for left, right in pairs.items()]
    return sorted(found, key=lambda pair: pair[0] is not own.picked)


def _is_unambiguous(own: list[partners.Outline], other: list[partners.Outline], pairs: dict[int, int]) -> bool:
    """No main matrix may be left over. Where a file has none, names or a complete match must bear the pairs out."""
    own_main = partners.main_of(own)
    other_main = partners.main_of(other)
    if own_main is not None and other_main is not None:
        return True
    are_mains_paired = own_main in (None, *pairs) and other_main in (None, *pairs.values())
    is_complete = len(pairs) == len(own) == len(other)
    return are_mains_paired and (is_complete or bool(partners.by_name(own, other)))


def _picked(other: Contents, wanted: str | int | None) -> StoredObject:
    try:
        return other.pick(wanted)
    except UsageError as error:
        error.hint = "pick one with --against-object"
        raise
