"""The output of `bench --json`, read back as reports."""

import json
import math
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

from spio_cli.bench.options import Operation
from spio_cli.bench.report import SCHEMA, Ranking
from spio_cli.core.errors import InputError, UsageError

_HINT = "make one with `spio bench FILE --json > run.jsonl`"
_FIGURES_OF_A_TIMED_ROW = ("spread", "gbytes_per_second", "bandwidth_share", "padding", "transfer_seconds")


class SavedRun(NamedTuple):
    reports: list[Ranking]  # without their notices
    failed: list[str]  # the files that gave no report


def saved_run(path: str, noun: str) -> SavedRun:
    """`noun` is what the file is to the user, such as "baseline"."""
    run = SavedRun([], [])
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
        for record in _records(text):
            if "error" in record:
                run.failed.append(_checked(record["file"], str))
            elif record["schema"] > SCHEMA:
                raise InputError(f"the {noun} is from a newer spio", file=path, hint="upgrade spio")
            else:
                run.reports.append(_whole(_checked(record | {"notices": []}, Ranking)))
    except OSError as error:
        raise InputError(f"cannot read the {noun}: {error.strerror}", file=path) from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, UsageError) as error:
        raise InputError("this is not the output of `spio bench --json`", file=path, hint=_HINT) from error
    if not any(row.seconds for report in run.reports for row in report.results):
        raise InputError(f"the {noun} holds no timings", file=path, hint=_HINT)
    return run


def _records(text: str) -> Iterator[Any]:
    """A line each, or spread over lines by a tool such as jq."""
    decoder = json.JSONDecoder()
    while text := text.lstrip():
        record, end = decoder.raw_decode(text)
        text = text[end:]
        yield record


def _checked(value: Any, kind: Any) -> Any:
    """The value as the annotation `kind` has it. Keys that a later version adds are passed over."""
    if kind is Any:
        return value
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(**{each.name: _checked(value[each.name], each.type) for each in fields(kind) if each.name in value})
    if isinstance(kind, UnionType):
        return None if value is None else _checked(value, get_args(kind)[0])
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is float or type(value) is not (get_origin(kind) or kind):
        raise TypeError(f"{value!r} is no {kind}")
    if isinstance(value, list):
        return [_checked(part, get_args(kind)[0]) for part in value]
    return value


def _whole(report: Ranking) -> Ranking:
    """It has all that a table or a plot reads."""
    Operation.checked({name: report.operation[name] for name in ("op", "transpose", "columns")})
    peaks = {device.name: device.gbytes_per_second for device in report.devices}
    for row in report.results:
        figures = [getattr(row, name) for name in _FIGURES_OF_A_TIMED_ROW]
        is_timed = (row.seconds or 0) > 0 and None not in figures and min(figures) >= 0
        has_time_if_ok = is_timed if row.status == "ok" else row.seconds is None
        if not (has_time_if_ok and peaks[row.device] > 0 and row.label and row.options.get("reorder", "").isascii()):
            raise ValueError(f"{row.label} is not whole")
    return report
