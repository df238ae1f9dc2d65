"""What one side of a comparison has beside its matrix, and the other lacks or has otherwise."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from spio_cli.analysis.label_marks import are_mere_numbers, node_names
from spio_cli.checks.compare.entries import Tolerance
from spio_cli.checks.compare.label_columns import first_label_difference, has_room_for_column, missing_columns
from spio_cli.checks.compare.partners import Listed
from spio_cli.codecs.beside import Role
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.contract import Candidate
from spio_cli.codecs.siblings.tenx_files import is_named_as_table
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import listed
from spio_cli.dataset.model import Dataset, Member
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix

NOUNS = ("row", "column")


class Party(NamedTuple):
    """One of the two that are compared."""

    name: str
    codec: CodecSpec | None  # None for a manifest
    must_be_whole: bool  # if not, what it lacks was never its to keep
    is_swapped: bool = False  # its rows are its format's columns

    def holding(self, member: Member) -> "Party":
        """In an archive, the room for labels is that of the member's own format."""
        return self._replace(codec=member.origin.codec) if member.origin and member.origin.codec else self

    def has_format(self, codec: CodecSpec | None) -> bool:
        if self.codec is None or codec is None:
            return False
        return codec is self.codec or codec.family == self.codec.family != ""

    def shares_names_with(self, codec: CodecSpec | None) -> bool:
        """In AnnData a name says what an object is: layers/counts is not layers/spliced."""
        return self.has_format(codec) and codec is not None and codec.family == "AnnData"


def report_missing(missing: Sequence[Listed], main: Listed, lacking: Party, findings: Findings) -> None:
    lost = [each.label for each in missing if lacking.must_be_whole and _has_room(lacking.codec, main, each)]
    if lost:
        message = f"{lacking.name} lacks {listed(lost)}"
        findings.error(Rule.OBJECT_MISSING, message, count=len(lost), hint="--object compares one object alone")
    if others := [each.label for each in missing if each.label not in lost]:
        findings.warn(Rule.MATRIX_ONLY, f"not compared, since {lacking.name} has no partner for it: {listed(others)}")


def report_missing_extras(having: Dataset, other: Dataset, lacking: Party, findings: Findings) -> None:
    """Only their own format has room for extras."""
    assert having.contents and other.contents and lacking.codec
    names = [extra.name for extra in having.extras]
    others = [extra.name for extra in other.extras]
    if any(map(is_named_as_table, others)):  # 10x's table is no label, but an extra, where its fellow is lost
        names += having.contents.label_members
    present = _by_place([*others, *other.contents.label_members], other.contents)
    if not (missing := [name for place, name in _by_place(names, having.contents).items() if place not in present]):
        return
    if lacking.must_be_whole and lacking.has_format(having.contents.codec):
        message = f"{lacking.name} lacks {listed(missing)}"
        findings.error(Rule.OBJECT_MISSING, message, count=len(missing), hint="--object compares one object alone")
    else:
        findings.warn(Rule.MATRIX_ONLY, f"not compared, since {lacking.name} has no partner for it: {listed(missing)}")


def _by_place(names: Sequence[str], contents: Contents) -> dict[str, str]:
    """A member of an archive is known by where it lies from the matrices, whichever folder was packed."""
    if not contents.codec.is_archive:
        return {name: name for name in names}
    folders = [posixpath.dirname(f"/{stored.aliases[0]}") for stored in contents.objects if stored.aliases]
    top = posixpath.commonpath(folders or ["/"])
    return {posixpath.relpath(f"/{name}", top): name for name in names}


def report_no_labels(axis: int, lacking: Party, findings: Findings, *, are_of_a_graph: bool) -> None:
    holds = lacking.codec.labels if lacking.codec else ""
    if lacking.must_be_whole and holds and (holds != "nodes" or are_of_a_graph):
        findings.error(Rule.LABELS_DIFFER, f"{lacking.name} lacks the {NOUNS[axis]} labels")
    else:
        findings.warn(Rule.MATRIX_ONLY, f"the labels are not compared, since {lacking.name} has none")


def report_missing_columns(
    names: Sequence[str], axis: int, lacking: Party, findings: Findings, *, is_same_format: bool
) -> None:
    assert lacking.codec
    own_axis = 1 - axis if lacking.is_swapped else axis
    with_room = [name for name in names if is_same_format or has_room_for_column(lacking.codec, own_axis, name)]
    lost = with_room if lacking.must_be_whole else []
    whose = f"the {NOUNS[axis]} labels'"
    if lost:
        findings.error(Rule.LABELS_DIFFER, f"{lacking.name} lacks {whose} {listed(list(map(repr, lost)))}")
    if others := [repr(name) for name in names if name not in lost]:
        message = f"not compared, since {lacking.name} has no partner for it: {whose} {listed(others)}"
        findings.warn(Rule.MATRIX_ONLY, message)


def compare_labels(
    own: Matrix, other: Matrix, parties: tuple[Party, Party], tolerance: Tolerance, findings: Findings
) -> None:
    is_same_format = parties[0].has_format(parties[1].codec)
    for axis, (left, right) in enumerate(zip(own.notes.labels, other.notes.labels, strict=True)):
        if left is not None and right is not None:
            is_as_long = len(left) == len(right)
            difference = is_as_long and first_label_difference(left, right, tolerance, has_own_gaps=is_same_format)
            if difference:
                findings.error(Rule.LABELS_DIFFER, f"{NOUNS[axis]} {difference} in {parties[1].name}")
        elif (only := left or right) and not are_mere_numbers(only):
            is_graph = node_names(own if left else other) is not None
            report_no_labels(axis, parties[left is not None], findings, are_of_a_graph=is_graph)
            continue
        for having, lacking, party in ((right, left, parties[0]), (left, right, parties[1])):
            if having:
                names = missing_columns(having, lacking or Labels(having.ids), is_same_format=is_same_format)
                report_missing_columns(names, axis, party, findings, is_same_format=is_same_format)


def _has_room(codec: CodecSpec | None, main: Listed, other: Listed) -> bool:
    if codec is None or codec.is_archive:
        return True
    if not (codec.several == "objects" or (codec.several == "vectors" and other.is_dense)):
        return False
    return codec.code.can_follow(_candidate(main), _candidate(other), [])


def _candidate(listed: Listed) -> Candidate:
    return Candidate(listed.name, listed.role or Role.VECTOR, listed.shape, is_vector=(listed.shape or (0, 0))[1] == 1)
