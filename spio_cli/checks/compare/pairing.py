"""Two files side by side, for `verify --against` and `diff`: which objects are compared, and in what orientation."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.checks.compare import partners
from spio_cli.checks.compare.node_names import numbered_like
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.opening import Input, open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError, naming
from spio_cli.core.findings import Findings, Severity
from spio_cli.files.sinks import is_stream
from spio_cli.matrix.matrix import Matrix


class Pair(NamedTuple):
    own: StoredObject
    other: StoredObject


@contextmanager
def open_other(path: Input, wanted: str | int | None, options: ReadOptions, context: Context) -> Iterator[Contents]:
    """Its faults are not those of the file that is checked, so they become notes."""
    reading = context.with_findings(Findings())
    with open_input(path, _options_for(path, wanted, options, context), reading) as other:
        yield other
    for finding in reading.findings.all():
        severity: Severity = "alert" if finding.severity == "alert" else "note"
        context.findings.add(severity, finding.rule, f"{path}: {finding.message}")


def paired(
    own: Contents,
    other: Contents,
    *,
    picked: StoredObject | None,
    is_narrowed: bool,
    against_object: str | int | None,
    findings: Findings,
) -> list[Pair]:
    """The pair of the `picked` object comes first. With `is_narrowed`, it is the only one."""
    if against_object is not None:
        assert picked
        return [Pair(picked, _picked(other, against_object))]
    lefts = partners.outlines(own)
    rights = partners.outlines(other)
    pairs = partners.partners(lefts, rights)
    if is_narrowed:
        assert picked
        position = own.objects.index(picked)
        partner = partners.by_name(lefts, rights).get(position, pairs.get(position))
        return [Pair(picked, _picked(other, None) if partner is None else other.objects[partner])]
    if not _is_unambiguous(lefts, rights, pairs):
        if picked is None:
            message = f"its objects cannot be paired with those of {own.source.name}"
            raise UsageError(message, hint="pick a pair with --object and --against-object")
        return [Pair(picked, _picked(other, None))]
    partners.note_unpaired(lefts, rights, pairs, other.source.name, findings)
    found = [Pair(own.objects[left], other.objects[right]) for left, right in pairs.items()]
    return sorted(found, key=lambda pair: pair.own is not picked)


def partner_matrix(stored: StoredObject, other: Contents, *, beside: Matrix, in_codec: CodecSpec) -> Matrix:
    """The other file's matrix, with the axes and the numbering of the one `beside` it."""
    context = other.source.context
    codec = other.codec_of(stored)
    if codec.swaps_with(in_codec):
        context.findings.note("axes_swapped", codec.swap_notice(in_codec))
        stored = stored.transposed()
    with naming(other.source.name):
        matrix = assemble(stored, context)
    return numbered_like(matrix, beside) if "nodes" in (codec.labels, in_codec.labels) else matrix


def _options_for(path: Input, wanted: str | int | None, options: ReadOptions, context: Context) -> ReadOptions:
    """The reading options apply only as far as the other file's codec leaves those things unsaid."""
    codec = recognise_path(path, context) if isinstance(path, str) and not is_stream(path) else None
    names = codec.unrecorded if codec else ()
    if codec and codec.last_resort:
        names += ("input_base", "input_shape", "input_dialect")
    return ReadOptions(object=wanted, **{name: options.given.get(name) for name in names})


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
