"""What counts as one method across matrices, and which rows `--relative-to` names."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from spio_cli.bench.report import Trial, row_label
from spio_cli.core.errors import UsageError


class MethodKey(NamedTuple):
    backend: str
    layout: str
    algorithm: str
    ordering: str | None

    @property
    def label(self) -> str:
        label = row_label(self.backend, self.layout, {}, self.algorithm)
        return f"{label} after {self.ordering}" if self.ordering else label


def method_of(row: Trial) -> MethodKey:
    """A layout's parameters are no part of it, because a good width or block differs from matrix to matrix."""
    ordering = row.options.get("reorder", "").partition(":")[0]  # so does the number of parts
    return MethodKey(backend=row.backend, layout=row.layout, algorithm=row.algorithm, ordering=ordering or None)


class Reference(NamedTuple):
    """What speed-ups are measured against. A part that is None stands for any."""

    backend: str
    layout: str | None = None
    algorithm: str | None = None

    @property
    def name(self) -> str:
        return ":".join(filter(None, self))

    def names(self, row: Trial) -> bool:
        is_in_layout = self.layout in (None, row.layout) and self.algorithm in (None, row.algorithm)
        return row.backend == self.backend and is_in_layout

    def seconds_in(self, rows: Iterable[Trial]) -> float | None:
        """The best time that it names. A layout means that layout as it is stored, if any row takes it so."""
        named = list(filter(self.names, rows))
        if self.layout:
            named = [row for row in named if not method_of(row).ordering] or named
            named = [row for row in named if not row.repacks] or named
        return min((row.seconds for row in named if row.seconds), default=None)


def is_same_backend(asked: str, saved: str) -> bool:
    """A plugin may be named without the folders that it had in a saved run."""
    parts = PurePath(asked).parts
    return PurePath(saved).parts[-len(parts) :] == parts


def named_reference(name: str, methods: Iterable[Reference], flag: str = "--relative-to") -> Reference:
    """Whole names are compared, since the path of a plugin may have a colon of its own."""
    known = {}
    for method in methods:
        for reference in (Reference(method.backend), Reference(method.backend, method.layout), method):
            known[reference.name] = reference
    name = name.removeprefix("./")  # as a plugin's name has lost it
    if name not in known:
        choices = ", ".join(word for word, each in known.items() if each.layout and not each.algorithm)
        hint = f"time it with --backend and --format, or name one of {choices}"
        raise UsageError(f"{flag} names {name!r}, which this run does not time", hint=hint)
    return known[name]
