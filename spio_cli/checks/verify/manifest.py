"""`--manifest`: pair files with the saved lines of `info --json`."""

import json
import os
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from spio_cli.analysis.fingerprint import normalised
from spio_cli.checks.compare.partners import Listed
from spio_cli.checks.verify.drift import MEASURES, Figures, LabelFigures
from spio_cli.checks.verify.report import Verification, verdict
from spio_cli.codecs.beside import Role
from spio_cli.codecs.names import stem_of
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.escapes import unescaped
from spio_cli.core.findings import Finding
from spio_cli.core.rules import Rule
from spio_cli.core.units import listed
from spio_cli.files.sources import open_source

UPDATE_HINT = "if that is meant, --update pins it anew"
_HINT = "write it with: spio info FILE... --json"
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, OverflowError, UsageError, RecursionError)


class PinnedLabels(NamedTuple):
    fingerprint: str
    columns: tuple[tuple[str, str], ...]  # the name and the fingerprint of each
    figures: LabelFigures | None


class Pinned(NamedTuple):
    file: str
    fingerprint: str
    object: int | None
    objects: tuple[Listed, ...] = ()
    fingerprints: tuple[str | None, ...] = ()  # of each object; the lines of version 1.0 have none
    labels: tuple[PinnedLabels | None, ...] = (None, None)
    object_labels: tuple[tuple[PinnedLabels | None, ...], ...] = ()  # of each object, where it has its own
    graph_fingerprint: str | None = None  # if the order of the names is no part of what is pinned
    list_fingerprint: str | None = None  # the same, for a copy that has no order; a table has only this one
    figures: Figures = Figures()  # of the main matrix
    codec: str | None = None  # of the main matrix
    is_complete: bool = False  # it lists all that this version of spio finds in the file
    line: bytes = b""  # as the manifest has it

    def is_at(self, path: str) -> bool:
        return os.path.realpath(self.file) == os.path.realpath(path)

    @property
    def only_object(self) -> int | None:
        """The one that the line is about, if it pins one of several."""
        return None if self.covers_several else self.object

    @property
    def covers_several(self) -> bool:
        return sum(map(bool, self.fingerprints)) > 1


def read_manifest(path: str, *, may_be_empty: bool = False) -> list[Pinned]:
    """A relative name is looked for from here, and then from the manifest's own folder."""
    pins = []
    with open_source(path, Context()) as source:
        for number, line in enumerate(plain_text(source).stream(), 1):
            if not line.strip():
                continue
            try:
                pin = pin_of(json.loads(line))
            except _MALFORMED as error:
                message = "this line has no file with a fingerprint"
                raise InputError(message, file=path, place=Place(line=number), hint=_HINT) from error
            if pin is not None:
                pins.append(pin._replace(file=_located(pin.file, manifest=path), line=line.rstrip(b"\r\n")))
    if not (pins or may_be_empty):
        raise InputError("the manifest lists no file", file=path, hint=_HINT)
    return list(dict.fromkeys(pins))


def pin_of(record: Any) -> Pinned | None:
    if "error" in record:
        return None  # a file that info could not read pins nothing
    objects = record.get("objects", ())
    main = record.get("object")
    has_every_object = len(objects) == 1 or sum(bool(each.get("fingerprint")) for each in objects) > 1
    codec = str(record.get("member_codec") or record.get("codec"))
    by_names = normalised(record["graph_fingerprint"]) if record.get("graph_fingerprint") else None
    return Pinned(
        file=_file_name(record["file"]),
        fingerprint=normalised(record["fingerprint"]),
        object=main if len(objects) > 1 else None,
        objects=tuple(_listed(each, position, is_main=position == main) for position, each in enumerate(objects)),
        fingerprints=tuple(normalised(each["fingerprint"]) if each.get("fingerprint") else None for each in objects),
        labels=_label_pair(record),
        object_labels=tuple(map(_label_pair, objects)),
        graph_fingerprint=None if codec == "table" else by_names,
        list_fingerprint=by_names,
        figures=_figures(record),
        codec=codec,
        # Version 1 has no such key, and found fewer objects in some files.
        is_complete="graph_fingerprint" in record and has_every_object,
    )


def _figures(record: Any) -> Figures:
    """A line that was written by hand, or with --fields, may have few of them."""
    values = record.get("values") or {}
    shape = None if None in (record.get("rows"), record.get("cols")) else (int(record["rows"]), int(record["cols"]))
    nnz = None if record.get("nnz") is None else int(record["nnz"])
    if nnz and record.get("layout") == "dense":
        nnz -= int(values.get("zeros", 0))  # they are no entries of the matrix
    return Figures(shape, nnz, tuple((key, float(values[key])) for key in MEASURES if values.get(key) is not None))


def _file_name(name: Any) -> str:
    """Raises for what no file can be called."""
    if b"\0" in os.fsencode(name):
        raise ValueError("a name holds a null character")
    return str(name)


def _listed(summary: Any, position: int, *, is_main: bool) -> Listed:
    name = summary.get("name")
    shape = None if summary.get("rows") is None else (int(summary["rows"]), int(summary["cols"]))
    role = Role(summary["role"]) if summary.get("role") else None
    return Listed(
        unescaped(str(name)) if name else None, shape, is_main, position, summary.get("layout") == "dense", role
    )


def _label_pair(record: Any) -> tuple[PinnedLabels | None, ...]:
    return tuple(_pinned_labels(record.get(key)) for key in ("row_labels", "col_labels"))


def _pinned_labels(summary: Any) -> PinnedLabels | None:
    """The lines of version 1 pin no labels."""
    if not (summary and summary.get("fingerprint")):
        return None
    columns = summary.get("column_fingerprints", {}).items()
    figures = None
    if "count" in summary:
        figures = LabelFigures(int(summary["count"]), unescaped(summary["first"]), unescaped(summary["last"]))
    marks = tuple((unescaped(name), normalised(mark)) for name, mark in columns)
    return PinnedLabels(normalised(summary["fingerprint"]), marks, figures)


def _located(file: str, manifest: str) -> str:
    """A name may really hold a backslash, so it is first taken as it stands."""
    for name in (file, unescaped(file)):
        for path in (name, os.path.join(os.path.dirname(manifest), name)):
            if os.path.exists(path):
                return path
    return unescaped(file)


def pair(files: list[str], pins: list[Pinned]) -> list[tuple[str, Pinned | None]]:
    """By path; or else, for a set that was moved or converted, by the longest ending that is one pin's alone.

    A file comes once for each of its lines, since each may pin another object.
    """
    by_path: dict[str, list[Pinned | None]] = defaultdict(list)
    by_ending = _by_ending(pins)
    for pin in pins:
        by_path[os.path.realpath(pin.file)].append(pin)

    def find(file: str) -> list[Pinned | None]:
        if same_path := by_path.get(os.path.realpath(file)):
            return same_path
        for ending in _endings(file):
            if len(by_ending[ending]) == 1:
                return list(by_ending[ending])
        return [None]

    return [(file, pin) for file in dict.fromkeys(files) for pin in find(file)]


def rivals(files: list[str], pins: list[Pinned]) -> dict[str, list[str]]:
    """For each file that `pair` has left alone, the files of the lines that it fits equally well."""
    by_ending = _by_ending(pins if files else [])
    closest = {file: next(filter(None, map(by_ending.get, _endings(file))), set()) for file in files}
    return {file: sorted(pin.file for pin in fitting) for file, fitting in closest.items()}


def _by_ending(pins: list[Pinned]) -> dict[tuple[str, ...], set[Pinned]]:
    by_ending = defaultdict(set)
    for pin in pins:
        for ending in _endings(pin.file):
            by_ending[ending].add(pin)
    return by_ending


def _endings(path: str) -> list[tuple[str, ...]]:
    """Longest first, each with its extension and then without."""
    *folders, name = os.path.normpath(path).split(os.sep)
    endings = []
    for depth in range(len(folders) + 1):
        endings.append((*folders[depth:], name))
        endings.append((*folders[depth:], stem_of(name)))
    return endings


def missing(file: str, ignore: tuple[str, ...], **_resources: object) -> Verification:
    """The report on a line that has no file, or no copy among those that are checked."""
    message = "the manifest lists it, and it is not there"
    hint = UPDATE_HINT
    if os.path.exists(file):
        message = "the manifest lists it, and no matrix that is checked stands for it"
        hint = "if that is meant, leave it out with --exclude"
    finding = Finding(str(Rule.MISSING_FILE), "error", message, count=1, places=[], hint=hint)
    return verdict(file, codec=None, found=[finding], ignore=_rules(ignore))


def unlisted(report: Verification, fitting: list[str], ignore: tuple[str, ...]) -> Verification:
    """The report on a file, with the fault that it has no line, or several `fitting` ones."""
    if Rule.NOT_IN_MANIFEST in _rules(ignore):
        return report
    hint = "if that is meant, --update pins it" if report.ok else "--update pins it once its other faults are mended"
    message = "the manifest does not list it"
    if fitting:
        message = f"the manifest has no line of its own for it, and {len(fitting):,} end alike: {listed(fitting)}"
        hint = f"a copy needs the folders that tell those apart; or {hint.removeprefix('if that is meant, ')}"
    finding = Finding(str(Rule.NOT_IN_MANIFEST), "error", message, 1, places=[], hint=hint)
    return replace(report, ok=False, errors=report.errors + 1, findings=[finding, *report.findings])


def _rules(ignore: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for names in ignore for name in names.split(","))
