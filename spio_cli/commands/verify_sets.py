"""Which files `spio verify` checks, and which lines of a manifest must have one among them."""

import os
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from spio_cli.codecs.recognising import description_in
from spio_cli.commands.batches.inputs import matrix_files
from spio_cli.commands.batches.walking import is_excluded_by
from spio_cli.core.errors import InputError

if TYPE_CHECKING:
    from spio_cli.checks.verify.manifest import Pinned

Pairs = list[tuple[str, "Pinned | None"]]


class Selection(NamedTuple):
    files: list[str] | None  # None stands for all that the manifest lists
    folders: tuple[str, ...] = ()  # those that were walked
    exclude: tuple[str, ...] = ()
    emptiness: InputError | None = None  # the error, unless a manifest can tell what is missing

    def pairs(self, manifest: str, pins: list["Pinned"]) -> Pairs:
        from spio_cli.checks.verify.manifest import pair

        wanted = [pin.file for pin in self._included(pins)]
        if self.files is None:
            files = list(filter(os.path.exists, wanted))
        else:  # a walk passes over some files that can be pinned, such as hidden ones
            walked = set(map(os.path.realpath, self.files))
            others = [file for file in wanted if os.path.realpath(file) not in walked and self._holds(file)]
            files = [*self.files, *filter(is_there, others)]
        return pair([file for file in files if os.path.realpath(file) != os.path.realpath(manifest)], pins)

    def missing(self, pins: list["Pinned"], pairs: Pairs) -> list["Pinned"]:
        """A folder that has lines of its own answers for those. Any other is a copy, and answers for all."""
        if self.files is not None and not self.folders:
            return []
        paired = {pin for _, pin in pairs}
        others = [folder for folder in self.folders if not any(_lies_in(folder, pin.file) for pin in pins)]
        is_copy = any(pin and _lies_in(folder, file) for folder in others for file, pin in pairs)

        def is_missing(pin: "Pinned") -> bool:
            if is_there(pin.file):
                return is_copy and pin not in paired
            return pin not in paired or self._holds(pin.file)  # a namesake elsewhere in its folder will not do

        return list(filter(is_missing, self._included(pins)))

    def _holds(self, file: str) -> bool:
        """Any name lies in the working folder, even that of a set which is not on this machine."""
        top, *rest = PurePath(file).parts or (os.curdir,)
        return (not rest or os.path.isdir(top)) and any(_lies_in(folder, file) for folder in self.folders)

    def _included(self, pins: list["Pinned"]) -> list["Pinned"]:
        if not (self.exclude and pins):
            return pins
        top = os.path.relpath(os.path.commonpath([_absolute(pin.file).parent for pin in pins]))
        return [pin for pin in pins if not self._excludes(pin.file, top)]

    def _excludes(self, file: str, top: str) -> bool:
        """As a walk would, which also skips all below a folder that is excluded.

        A file outside the folders that were walked is taken from `top`, the folder of all lines, which they may copy.
        """
        names = [file]
        holders = [folder for folder in self.folders if _lies_in(folder, file)]
        for folder in holders or [top]:
            below = _absolute(file).relative_to(os.path.realpath(folder))
            steps = [str(step) for step in (below, *below.parents[:-1])]
            starts = [folder] if holders else [top, *self.folders]
            names += [*steps, *(os.path.join(start, step) for start in starts for step in steps)]
        return any(is_excluded_by(self.exclude, name) for name in names)


def selection(
    paths: tuple[str, ...], exclude: tuple[str, ...], verbosity: int, *, are_changed_files: bool
) -> Selection:
    if are_changed_files:
        from spio_cli.commands.batches.owners import matrices_among

        return Selection([file for file in matrices_among(paths) if not is_excluded_by(exclude, file)])
    if not paths:
        return Selection(None, exclude=exclude)
    folders = tuple(filter(_is_tree, paths))
    try:
        return Selection([found.path for found in matrix_files(paths, exclude, verbosity)], folders, exclude)
    except InputError as error:
        return Selection([], folders, exclude, emptiness=error)


def is_there(file: str) -> bool:
    return os.path.exists(file) and not _is_tree(file)


def _is_tree(path: str) -> bool:
    return os.path.isdir(path) and not description_in(path)


def _lies_in(folder: str, file: str) -> bool:
    return _absolute(file).is_relative_to(os.path.realpath(folder))


def _absolute(file: str) -> Path:
    """A link lies where it is, and not where it leads."""
    folder, name = os.path.split(os.path.abspath(file))
    return Path(os.path.realpath(folder), name)
