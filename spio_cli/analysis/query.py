"""Which of several reports to show, in what order, and which of their figures. No NumPy here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli.analysis.fields import FIELDS
from spio_cli.core.errors import UsageError, unknown_name
from spio_cli.core.options.conditions import Condition

if TYPE_CHECKING:
    from spio_cli.analysis.report import Info

_KINDS = {name: field.kind for name, field in FIELDS.items()}


class _Order(NamedTuple):
    name: str
    descends: bool


class Query(NamedTuple):
    conditions: list[Condition]
    orders: list[_Order]
    names: list[str]  # of the fields to show

    @classmethod
    def parsed(cls, *, where: Sequence[str], sort: str | None, fields: Sequence[str], has_solver: bool) -> "Query":
        conditions = [Condition.parsed(text, _KINDS) for text in where]
        orders = [_Order(word.removeprefix("-"), descends=word.startswith("-")) for word in _words([sort or ""])]
        names = _words(fields)
        for name in [*(condition.key for condition in conditions), *(order.name for order in orders), *names]:
            if name not in FIELDS:
                raise unknown_name("field", name, FIELDS)
            if FIELDS[name].needs_solver and not has_solver:
                raise UsageError(f"{name} is computed only on request", hint="add --solver")
        return cls(conditions, orders, names)

    def admits(self, info: "Info") -> bool:
        record = _record(info, [condition.key for condition in self.conditions])
        return all(condition.holds_for(record) for condition in self.conditions)

    def unknown_in(self, info: "Info") -> list[str]:
        """The conditions' fields that this report has no value for."""
        record = _record(info, [condition.key for condition in self.conditions])
        return [name for name, value in record.items() if value is None]

    def ordered(self, reports: list["Info"]) -> list["Info"]:
        """Reports without a value come last, whichever way the order runs."""
        for name, descends in reversed(self.orders):
            value_in = FIELDS[name].value_in
            known = [report for report in reports if _is_comparable(value_in(report))]
            unknown = [report for report in reports if not _is_comparable(value_in(report))]
            reports = sorted(known, key=value_in, reverse=descends) + unknown
        return reports

    def record_of(self, info: "Info") -> dict[str, Any]:
        return _record(info, self.names)


def _words(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(word.strip() for text in texts for word in text.split(",") if word.strip()))


def _record(info: "Info", names: Sequence[str]) -> dict[str, Any]:
    return {name: FIELDS[name].value_in(info) for name in names}


def _is_comparable(value: Any) -> bool:
    return value is not None and value == value  # NaN is not
