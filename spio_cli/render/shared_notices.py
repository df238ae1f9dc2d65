"""The notices of many files, with one that several of them share given once."""

from collections.abc import Iterable
from dataclasses import replace

from spio_cli.core.findings import Finding
from spio_cli.render import plain

_FILES_NAMED = 2


def show_once(notices: Iterable[tuple[str, Finding]], verbosity: int) -> None:
    """`notices` are pairs of a file and one of its notices. Under -v every file is named."""
    groups: dict[tuple[str, str, str | None], list[tuple[str, Finding]]] = {}
    for file, notice in notices:
        groups.setdefault((notice.severity, notice.message, notice.hint), []).append((file, notice))
    for group in groups.values():
        files = [file for file, _ in group]
        _, notice = group[0]
        if len(files) > 1:
            notice = replace(notice, count=1, places=[])  # those differ from file to file
        plain.show_notices(_listed(files, verbosity), [notice], verbosity)


def _listed(files: list[str], verbosity: int) -> str:
    if verbosity > 0 or len(files) <= _FILES_NAMED + 1:
        return ", ".join(files)
    return f"{', '.join(files[:_FILES_NAMED])} and {len(files) - _FILES_NAMED:,} more"
