"""Two files side by side, for `verify --against` and `diff`: which objects are compared, and in what orientation."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from spio_cli.checks.compare import partners
from spio_cli.checks.compare.entries import Tolerance
from spio_cli.checks.compare.losses import Party, compare_labels, report_missing, report_missing_extras
from spio_cli.checks.compare.node_names import numbered_like
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.findings import Findings, Severity
from spio_cli.core.names import IN_MEMORY
from spio_cli.dataset.loading import Input, load, location_of, name_of
from spio_cli.dataset.model import Dataset, Member
from spio_cli.dataset.orienting import is_swapped, oriented
from spio_cli.files.paths import is_stream
from spio_cli.matrix.matrix import Matrix

_PICK_ONE = "pick one with --against-object"


class Pair(NamedTuple):
    own: Member
    other: Member


class Pairing(NamedTuple):
    own: Dataset
    other: Dataset  # with the axes of the first
    is_mutual: bool  # if not, the other is a reference, and need not hold all that the first holds

    def pairs(self, findings: Findings, tolerance: Tolerance, *, is_narrowed: bool, has_other_pick: bool) -> list[Pair]:
        """That of the main matrix comes first. After --object or --against-object, it is the only one."""
        own, other, _ = self
        if has_other_pick:
            return [Pair(own.require_main(), _main_of(other))]
        lefts = partners.listing(own)
        rights = partners.listing(other)
        left, right = self._parties()
        pairs = partners.partners(lefts, rights, by_name_only=left.shares_names_with(right.codec))
        if is_narrowed:
            main = own.require_main()
            partner = partners.by_name(lefts, rights).get(main.position, pairs.get(main.position))
            return [Pair(main, _main_of(other) if partner is None else other.at(partner))]
        if not _is_unambiguous(lefts, rights, pairs):
            if own.main is None:
                message = f"its objects cannot be paired with those of {own.name}"
                raise UsageError(message, hint="pick a pair with --object and --against-object")
            pairs = {own.main.position: _main_of(other).position}
        report_missing(
            partners.unpaired(rights, pairs.values()), lefts[own.lead.position], _beside(left, right), findings
        )
        report_missing(partners.unpaired(lefts, pairs), rights[other.lead.position], _beside(right, left), findings)
        report_missing_extras(other, own, left, findings)
        report_missing_extras(own, other, right, findings)
        if own.extras and other.extras:
            from spio_cli.checks.compare.extras import compare_extras

            compare_extras(own, other, tolerance, findings)
        found = [Pair(own.at(left), other.at(right)) for left, right in pairs.items()]
        return sorted(found, key=lambda pair: pair.own is not own.main)

    def partner_matrix(self, pair: Pair, tolerance: Tolerance, *, beside: Matrix, findings: Findings) -> Matrix:
        """The other's matrix, numbered as the one `beside` it is. Their labels are compared."""
        matrix = pair.other.read()
        left, right = self._parties()
        parties = left.holding(pair.own), right.holding(pair.other)
        codecs = [member.origin.codec for member in pair if member.origin]
        has_nodes = any(codec and codec.labels == "nodes" for codec in codecs)
        if has_nodes or self.own.is_numbered_by_spio or self.other.is_numbered_by_spio:
            renumbered = numbered_like(matrix, beside)
            if renumbered is not matrix and not all(renumbered.notes.labels):
                return renumbered  # a name that differs shows in the entries or the shape
            matrix = renumbered
        compare_labels(beside, matrix, parties, tolerance, findings)
        return matrix

    def _parties(self) -> tuple[Party, Party]:
        return _party(self.own, must_be_whole=True), _party(self.other, must_be_whole=self.is_mutual)


@contextmanager
def load_other(
    source: Input, wanted: str | int | None, options: ReadOptions, own: Dataset, context: Context
) -> Iterator[Dataset]:
    """Its faults are not those of the file that is checked, so they become notes."""
    reading = context.with_findings(Findings())
    try:
        with load(source, _options_for(source, wanted, options, context), reading) as other:
            yield oriented(other, own.axis_names)
    except UsageError as error:
        if error.file == name_of(source) and error.hint and error.hint.startswith("--object takes"):
            error.hint = _PICK_ONE
        raise
    for finding in reading.findings.all():
        severity: Severity = "detail" if finding.severity == "detail" else "note"
        context.findings.add(severity, finding.rule, f"{name_of(source)}: {finding.message}")


def _party(dataset: Dataset, *, must_be_whole: bool) -> Party:
    assert dataset.contents
    lead = dataset.lead.origin
    axes = lead.codec.axes if lead and lead.codec else None
    return Party(dataset.name or IN_MEMORY, dataset.contents.codec, must_be_whole, is_swapped(dataset, axes))


def _beside(lacking: Party, having: Party) -> Party:
    """What another format adds by itself, such as libsvm's targets, may be no part of what was put in."""
    return (
        lacking._replace(must_be_whole=False)
        if having.codec and having.codec.adds_objects and having.codec is not lacking.codec
        else lacking
    )


def _options_for(source: Input, wanted: str | int | None, options: ReadOptions, context: Context) -> ReadOptions:
    """The reading options apply only as far as the other file's codec leaves those things unsaid."""
    path = location_of(source)
    codec = recognise_path(path, context.aside()) if isinstance(path, str) and not is_stream(path) else None
    names = codec.unrecorded if codec else ()
    if codec and codec.last_resort:
        names += ("input_base", "input_shape", "input_dialect")
    return ReadOptions(object=wanted, **{name: options.given.get(name) for name in names})


def _is_unambiguous(own: list[partners.Listed], other: list[partners.Listed], pairs: dict[int, int]) -> bool:
    """No main matrix may be left over. Where a file has none, names or a complete match must bear the pairs out."""
    own_main = partners.main_of(own)
    other_main = partners.main_of(other)
    if own_main is not None and other_main is not None:
        return True
    are_mains_paired = own_main in (None, *pairs) and other_main in (None, *pairs.values())
    is_complete = len(pairs) == len(own) == len(other)
    return are_mains_paired and (is_complete or bool(partners.by_name(own, other)))


def _main_of(other: Dataset) -> Member:
    try:
        return other.require_main()
    except UsageError as error:
        error.hint = _PICK_ONE
        raise
