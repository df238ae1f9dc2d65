"""What was noticed while working on one input. Library code reports here and never prints."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule

PLACES_KEPT = 5
_SCRAMBLING = (Rule.INVALID_OFFSET_PTR, Rule.INVALID_ROW_LENGTH, Rule.INVALID_ROW_ORDER)

Severity: TypeAlias = Literal["detail", "note", "warning", "error"]
"""A detail is shown only under -v."""


@dataclass
class Finding:
    """One kind of fault or notice, with how often it came and its first places."""

    rule: str
    severity: Severity
    message: str
    count: int
    places: list[Place]
    hint: str | None = None
    object: str | None = None  # in a file that has several
    file: str | None = None  # in a job that has several inputs, or an input that has several parts


class Findings:
    """With `thorough` (for `verify`), readers also look for harmless faults, and carry on past fatal ones.

    A fault of the file falls under a `Rule`. What spio itself assumed or did has a plain word for its topic.
    """

    def __init__(self, thorough: bool = False) -> None:
        self.thorough = thorough
        self.damaged = False  # a fatal fault was passed over, so the entries are not the file's matrix
        self._found: dict[tuple[str, str], Finding] = {}

    @property
    def scrambled(self) -> bool:
        """Whether even the rows that the entries belong to are in doubt."""
        return self.damaged and any((rule, "error") in self._found for rule in _SCRAMBLING)

    def detail(self, topic: str, message: str) -> None:
        self.add("detail", topic, message)

    def note(self, topic: str, message: str, hint: str | None = None) -> None:
        """Something that spio assumed or did, which is no fault of the file."""
        self.add("note", topic, message, hint=hint)

    def caution(self, topic: str, message: str, count: int = 1, hint: str | None = None) -> None:
        """A warning about what a request does to the matrix."""
        self.add("warning", topic, message, count=count, hint=hint)

    def warn(
        self, rule: Rule, message: str, places: Iterable[Place] = (), count: int = 1, hint: str | None = None
    ) -> None:
        """A departure from the format whose meaning is clear."""
        self.add("warning", rule, message, places, count, hint)

    def error(
        self, rule: Rule, message: str, places: Iterable[Place] = (), count: int = 1, hint: str | None = None
    ) -> None:
        """A fault that fails `verify`, though the matrix can be read."""
        self.add("error", rule, message, places, count, hint)

    def fail(
        self, rule: Rule, message: str, places: Iterable[Place] = (), count: int = 1, hint: str | None = None
    ) -> None:
        """A fault that leaves no matrix to speak of. It raises unless the reading is thorough."""
        if not self.thorough:
            raise InputError(message, rule=rule, place=next(iter(places), None), hint=hint)
        self.damaged = True
        self.error(rule, message, places, count, hint)

    def fail_with(self, error: InputError) -> None:
        if not self.thorough or error.rule is None:
            raise error
        self.fail(error.rule, error.message, [error.place] if error.place else [], hint=error.hint)
        finding = self._found[str(error.rule), "error"]
        if finding.message == error.message:
            finding.file = error.file

    def add(
        self,
        severity: Severity,
        rule: str,
        message: str,
        places: Iterable[Place] = (),
        count: int = 1,
        hint: str | None = None,
    ) -> None:
        """Warnings or errors under one rule add up to one finding, which keeps the first message.

        Objects that are left out stay apart, since each message names its own.
        """
        name = str(rule)
        adds_up = severity in ("warning", "error") and rule != Rule.OBJECT_LEFT
        key = (name, severity if adds_up else message)
        finding = self._found.setdefault(key, Finding(name, severity, message, count=0, places=[], hint=hint))
        finding.count += int(count)
        finding.places += islice(places, PLACES_KEPT - len(finding.places))

    def absorb(self, other: "Findings") -> None:
        """As if all that was reported there had been reported here."""
        for finding in other.all():
            self.add(finding.severity, finding.rule, finding.message, finding.places, finding.count, finding.hint)

    def attribute_to(self, file: str) -> None:
        """All that has no file yet was noticed in this one."""
        for finding in self._found.values():
            finding.file = finding.file or file

    def all(self) -> list[Finding]:
        return list(self._found.values())
