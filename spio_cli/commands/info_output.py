"""What `spio info` does with its reports: keep those that the query admits, and print and plot them."""

import os
import sys
from collections import Counter
from dataclasses import replace
from typing import Any

from spio_cli.analysis.query import Query
from spio_cli.analysis.report import Info
from spio_cli.core.errors import RequestError, SpioError, UsageError
from spio_cli.core.lookup import as_argument
from spio_cli.core.units import counted, entries
from spio_cli.render import plain
from spio_cli.render.records import error_record, json_line

_LINE_BY_LINE = (None, "json", "names")  # the forms that need not wait for the last report
_LONGEST_CAPTION = 32


def form_of(*, as_json: bool, as_csv: bool, as_names: bool, table: str | None, has_fields: bool) -> str | None:
    """None if no flag asks for one."""
    flags = {"--json": as_json, "--csv": as_csv, "--names": as_names, "--table": bool(table)}
    given = [flag for flag, is_given in flags.items() if is_given]
    if as_names and has_fields:
        given.append("--fields")
    if len(given) > 1:
        raise UsageError(f"{given[0]} and {given[1]} do not go together")
    return table or (given[0].removeprefix("--") if given else None)


class Sheet:
    """The picture of --plot."""

    def __init__(self, path: str, *, files: int, is_filtered: bool) -> None:
        from spio_cli.render.figures import check_figure_path

        check_figure_path(path)
        self._path = path
        self._is_single = files == 1
        if not is_filtered:
            self._require_room(files)

    def kept(self, report: Info) -> Info:
        """With a grid no finer than its share of the picture."""
        from spio_cli.render.spy_picture import SHEET_SIDE

        if self._is_single or report._spy is None:
            return report
        return replace(report, _spy=report._spy.no_finer_than(SHEET_SIDE))

    def save(self, reports: list[Info]) -> None:
        from spio_cli.render.spy_picture import Panel, save_spies

        self._require_room(len(reports))
        if reports:
            save_spies(self._path, [Panel(self._title(report), report._spy) for report in reports])

    def _title(self, report: Info) -> str:
        size = f"{report.rows:,} × {report.cols:,}, {entries(report.nnz or 0)}"
        if self._is_single:
            return f"{plain.printable(report.file)}: {size}"
        name = plain.printable(os.path.basename(os.path.normpath(report.file)))
        return f"{name[:_LONGEST_CAPTION]}\n{size}"

    def _require_room(self, count: int) -> None:
        from spio_cli.render.spy_picture import MOST_PANELS

        if count > MOST_PANELS:
            message = f"one picture has room for {MOST_PANELS} matrices, and there are {count:,}"
            raise RequestError(message, hint="pick some with --where or --exclude")


class Reports:
    """`form` is None for a screen about each file."""

    def __init__(self, form: str | None, query: Query, *, verbosity: int, files: int, sheet: Sheet | None) -> None:
        self._form = form
        self._query = query
        self._verbosity = verbosity
        self._names_files = files > 1
        self._sheet = sheet
        self._waits = bool(query.orders) or form not in _LINE_BY_LINE
        self._kept: list[Info | dict[str, Any]] = []  # with the records of files that failed
        self._undecided = Counter[str]()

    def add(self, report: Info) -> None:
        if not self._query.admits(report):
            self._undecided.update(self._query.unknown_in(report))
            return
        plain.show_notices(report.file, report.notices, self._verbosity)
        if not self._waits:
            self._print_one(report)
        if self._sheet:
            self._kept.append(self._sheet.kept(report))
        elif self._waits:
            self._kept.append(replace(report, _spy=None) if self._form else report)

    def add_failure(self, path: str, error: SpioError) -> None:
        record = error_record(path, error)
        if self._form == "json" and not self._waits:
            print(json_line(record), flush=True)
        elif self._form in ("json", "csv"):
            self._kept.append(record)

    def finish(self) -> None:
        reports = self._query.ordered([each for each in self._kept if isinstance(each, Info)])
        failures = [each for each in self._kept if not isinstance(each, Info)]
        if self._waits:
            self._print_all([*reports, *failures] if self._query.orders else self._kept, reports)
        if self._verbosity >= 0:
            for name, count in self._undecided.items():
                plain.tell("note", f"--where left out {counted(count, 'file')} with no value for {name}")
        if self._sheet:
            self._sheet.save(reports)

    def _print_all(self, rows: list[Info | dict[str, Any]], reports: list[Info]) -> None:
        if self._form == "csv":
            from spio_cli.render.tables import write_csv

            write_csv(map(self._record, rows), sys.stdout, first_keys=self._query.names)
        elif self._form in _LINE_BY_LINE:
            for row in rows:
                self._print_one(row)
        elif self._form != "table":
            from spio_cli.render.info.table import markup_table

            print(markup_table(reports, self._query.names, str(self._form)))
        elif reports:
            from spio_cli.render.info.table import show_table

            show_table(reports, self._query.names)

    def _print_one(self, row: Info | dict[str, Any]) -> None:
        if self._form == "json" or not isinstance(row, Info):
            print(json_line(self._record(row)), flush=True)
        elif self._form == "names":
            _print_path(row.file)
        else:
            from spio_cli.render.info import view

            if row.slice and self._names_files:
                print(plain.printable(row.file))
            view.show(row, verbose=self._verbosity > 0)

    def _record(self, row: Info | dict[str, Any]) -> Any:
        return self._query.record_of(row) if isinstance(row, Info) and self._query.names else row


def _print_path(path: str) -> None:
    """A program gets the name's own bytes."""
    if "\n" in path:
        message = "its name has a line break, so --names would print two names"
        raise RequestError(message, file=path, hint="rename it, or use --json")
    if sys.stdout.isatty():
        print(plain.printable(as_argument(path)))
    else:
        sys.stdout.buffer.write(os.fsencode(as_argument(path)) + b"\n")
