"""`--manifest`: pair files with the saved lines of `info --json`."""

import json
import os
from collections import defaultdict
from typing import NamedTuple

from spio_cli.analysis.fingerprint import normalised
from spio_cli.checks.report import Verification, verdict
from spio_cli.codecs.names import stem_of
from spio_cli.codecs.text.encoding import plain_text
from spio_cli.core.budget import Budget
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.findings import Finding
from spio_cli.files.sources import open_source


class Pinned(NamedTuple):
    file: str
    fingerprint: str
    object: int | None


def read_manifest(path: str) -> list[Pinned]:
    """A relative name is looked for from here, and then from the manifest's own folder."""
    pins = []
    with open_source(path, Budget()) as source:
        for number, line in enumerate(plain_text(source).stream(), 1):
            if line.strip():
                try:
                    record = json.loads(line)
                    if "error" in record:
                        continue  # a file that info could not read pins nothing
                    file, pinned = os.fspath(record["file"]), normalised(record["fingerprint"])
                    chosen = record.get("object") if len(record.get("objects", ())) > 1 else None
                except (ValueError, KeyError, TypeError, AttributeError, UsageError, RecursionError) as error:
                    message, hint = (
                        "this line has no file with a fingerprint",
                        "write it with: spio info FILE... --json",
                    )
                    raise InputError(message, file=path, place=Place(line=number), hint=hint) from error
                beside = os.path.join(os.path.dirname(path), file)
                pins.append(
                    Pinned(beside if os.path.exists(beside) and not os.path.exists(file) else file, pinned, chosen)
                )
    if not pins:
        raise InputError("the manifest lists no file", file=path, hint="write it with: spio info FILE... --json")
    return pins


def pair(files: list[str], pins: list[Pinned]) -> list[Pinned | None]:
    """By path; or else, for a set that was moved or converted, by the longest ending that is one pin's alone."""
    by_path = {os.path.realpath(pin.file): pin for pin in pins}
    by_ending: dict[tuple[str, ...], set[Pinned]] = defaultdict(set)
    for pin in pins:
        for ending in _endings(pin.file):
            by_ending[ending].add(pin)

    def find(file: str) -> Pinned | None:
        alike = (by_ending[ending] for ending in _endings(file))
        return by_path.get(os.path.realpath(file)) or next(
            (next(iter(group)) for group in alike if len(group) == 1), None
        )

    return [find(file) for file in files]


def _endings(path: str) -> list[tuple[str, ...]]:
    *folders, name = os.path.normpath(path).split(os.sep)
    return [(*folders[depth:], word) for depth in range(len(folders) + 1) for word in (name, stem_of(name))]


def unpaired(file: str, rule: str, ignore: tuple[str, ...], **_resources: object) -> Verification:
    """The report on a file that only the manifest, or only the set, has."""
    message = (
        "the manifest lists it, and it is not there" if rule == "missing_file" else "the manifest does not list it"
    )
    return verdict(file, None, [Finding(rule, "error", message, 1, [])], tuple(",".join(ignore).split(",")))
