"""What an output has room for beside the matrix, and what becomes of the rest.

In place, or in another file of the input's format, nothing may be left. In any other format it is left with one note.
"""

from collections.abc import Sequence
from typing import NamedTuple

from spio_cli.codecs.beside import BOTH_AXES, Axes, Extra, HeldTable, Role
from spio_cli.codecs.contract import Candidate
from spio_cli.codecs.siblings.rank_files import RHS_NAMES
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.errors import RequestError
from spio_cli.core.names import RHS_NAME
from spio_cli.core.rules import Rule
from spio_cli.core.units import listed
from spio_cli.dataset.model import Dataset, Member, Stale
from spio_cli.saving.request import Request


class Room(NamedTuple):
    codec: CodecSpec
    positions: Sequence[int]  # of the companions that follow the matrix, in their order
    is_in_place: bool
    is_same_format: bool
    output_name: str | None
    copied: Sequence[object]  # the originals of the extras
    is_in_parts: bool
    changes_layers: bool  # the options ask for a form, which holds for the layers too

    def name_of(self, member: Member, dataset: Dataset) -> str | None:
        """In the output."""
        is_first = member.position == dataset.subjects[0].position
        if is_first and self.output_name is not None:
            return self.output_name
        if self.codec.by_rank and not is_first and (member.role is Role.RHS) != (member.name in RHS_NAMES):
            return RHS_NAMES[0] if member.role is Role.RHS else f"{member.name}_{member.position}"
        if member.role is not Role.RHS:
            return member.name
        is_free = all(each.name != RHS_NAME for each in dataset.members)
        return member.name or (RHS_NAME if self.codec.keeps_names and is_free and not self.is_same_format else None)

    def followers(self, dataset: Dataset) -> list[Member]:
        by_position = {member.position: member for member in dataset.companions}
        members = [by_position[position] for position in self.positions if position in by_position]
        return [member for member in members if not self._is_copied(member)]

    def names_of_followers(self, dataset: Dataset) -> list[str | None]:
        members = {
            member.position: member for member in (*dataset.companions, *(each.member for each in dataset.stale))
        }
        return [self.name_of(members[position], dataset) for position in self.positions]

    def extras(self, dataset: Dataset) -> list[Extra]:
        """Those that are copied. A step may have spoilt a copy that was possible when the target was settled."""
        if not self.is_same_format:
            return [extra for extra in dataset.extras if self.takes_value_of(extra)]
        if lost := [extra.name for extra in dataset.extras if not self._can_copy(extra.original, extra.axes)]:
            raise self.refusal(f"spio cannot write {listed(lost)} again", dataset)
        members = [
            member for member in dataset.companions if member.position in self.positions and self._is_copied(member)
        ]
        return [*dataset.extras, *(Extra(member.label, "object", member.axes, member.original) for member in members)]

    def takes_value_of(self, extra: Extra) -> bool:
        if isinstance(extra.original, HeldTable):
            return bool(self.codec.family) and not self.is_in_parts
        return self.codec.takes_values and extra.value is not None

    def _can_copy(self, original: object, axes: Axes) -> bool:
        return original is not None and not (self.is_in_parts and "rows" in axes)

    def _is_copied(self, member: Member) -> bool:
        """Then it is never read as a matrix, and keeps its type whatever that is."""
        is_free = not (self.changes_layers and member.axes == BOTH_AXES)
        return (
            bool(self.codec.family) and self.is_same_format and is_free and self._can_copy(member.original, member.axes)
        )

    def leave(self, stale: Stale, dataset: Dataset) -> None:
        """For a companion that there is room for, but that cannot go there as it is now."""
        message = f"{stale.member.label} would be lost: {stale.cause}"
        if self.is_in_place:
            raise RequestError(message, hint="; ".join(filter(None, ["name another output", stale.hint])))
        if stale.is_needed:
            raise RequestError(message, hint="; ".join(filter(None, [stale.hint, _alone(dataset)])))
        dataset.context.findings.warn(
            Rule.OBJECT_LEFT, f"{stale.member.label} is left out: {stale.cause}", hint=stale.hint
        )

    def refusal(self, cause: str, dataset: Dataset) -> RequestError:
        if self.is_in_place:
            hint = f"name another output; there {_alone(dataset)}"
            return RequestError(f"changing it in place would destroy data: {cause}", hint=hint)
        return RequestError(f"the new {self.codec.name} file would not be whole: {cause}", hint=_alone(dataset))


def room_for(dataset: Dataset, codec: CodecSpec, *, is_in_place: bool, request: Request) -> Room:
    write = request.write
    own = dataset.contents.codec if dataset.contents else None
    is_same_format = own is not None and (codec.name in (own.name, own.fallback) or own.family == codec.family != "")
    if codec.several != "objects" or (dataset.lead.is_placeholder and not is_same_format):
        dataset.require_main()
    others = dataset.members[len(dataset.subjects) :]
    following = _following(dataset.subjects[0], [*others, *(stale.member for stale in dataset.stale)], codec)
    room = Room(
        codec,
        [member.position for member in following],
        is_in_place,
        is_same_format,
        write.output_name,
        copied=[extra.original for extra in dataset.extras],
        is_in_parts=write.parts is not None,
        changes_layers=bool(request.layout.given),
    )
    room.extras(dataset)
    left = [member.label for member in others if member.position not in room.positions]
    if is_same_format and "fixture" in write.given:  # it makes its vectors anew
        left = []
    if not is_same_format:
        left += [extra.name for extra in dataset.extras if not room.takes_value_of(extra)]
    if is_in_place and (passed_over := dataset.passed_over):
        raise room.refusal(f"--object leaves out {listed(passed_over)}", dataset)
    if is_in_place and is_same_format and dataset.contents and (forms := dataset.contents.forms):
        raise room.refusal(f"spio does not write {listed(forms)}", dataset)
    added = [each for each in others if dataset.contents and each.position == len(dataset.contents.objects)]
    if added and added[0].position not in room.positions:
        hint = "leave out --rhs; or write a format that has room, such as petsc, mat or rsio"
        raise RequestError(f"{codec.name} has no room for the right-hand side", hint=hint)
    if left and (is_in_place or is_same_format):
        raise room.refusal(f"{codec.name} has no room for {listed(left)}", dataset)
    if left and dataset.contents is None and dataset.extras:
        dataset.context.findings.note("objects_left", f"the joined file is without {listed(left)}")
    elif left:
        taken = f"took {dataset.subjects[0].label}; " if len(dataset.members) > 1 else ""
        message = f"{taken}{codec.name} has no room for {listed(left)}"
        has_other_objects = len(others) > len(following)
        dataset.context.findings.note(
            "objects_left", message, hint="--object picks another" if has_other_objects else None
        )
    return room


def _following(main: Member, others: list[Member], codec: CodecSpec) -> list[Member]:
    if not codec.several:
        return []
    if codec.rhs_by_position:
        others = _with_rhs_first(others)
    following: list[Member] = []
    for member in others:
        is_vector = member.is_dense or member.role is Role.RHS
        if codec.several == "objects" or is_vector:
            candidates = list(map(_candidate, following))
            if codec.code.can_follow(_candidate(main), _candidate(member), candidates):
                following.append(member)
    return following


def _with_rhs_first(members: list[Member]) -> list[Member]:
    """Where objects have no names, readers take the first vector for the right-hand side."""
    rhs = [member for member in members if member.role is Role.RHS]
    first_vector = next((at for at, member in enumerate(members) if member.role is not Role.MATRIX), 0)
    others = [member for member in members if member.role is not Role.RHS]
    if not rhs:  # then a solution would pass for it
        return [member for member in others if member.role not in (Role.SOLUTION, Role.GUESS)]
    return [*others[:first_vector], *rhs, *others[first_vector:]]


def _candidate(member: Member) -> Candidate:
    return Candidate(member.name, member.role, member.shape, member.is_vector)


def _alone(dataset: Dataset) -> str:
    main = dataset.subjects[0]
    return f"--object {main.name or main.position} writes the matrix alone"
