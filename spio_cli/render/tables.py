"""Reports as CSV, a row each, with nested keys joined by dots."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from spio_cli.render.plain import printable
from spio_cli.render.records import as_data


def write_csv(reports: Iterable[Any], stream: TextIO, *, first_keys: Sequence[str] = ()) -> None:
    rows = [dict(_flattened(as_data(report))) for report in reports]
    keys = list(dict.fromkeys([*first_keys, *(key for row in rows for key in row)]))
    # A part that is null in one row and filled in another needs no column of its own.
    keys = [key for key in keys if not any(other.startswith(f"{key}.") for other in keys)]
    writer = csv.DictWriter(stream, keys, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _cell(value)


def _cell(value: Any) -> Any:
    if isinstance(value, list | bool):
        return json.dumps(value)
    if isinstance(value, str) and value != "-inf":
        # A spreadsheet would run a cell that starts like a formula.
        if value.lstrip().startswith(("=", "+", "-", "@")):
            return "'" + printable(value)
        return printable(value)
    return value
