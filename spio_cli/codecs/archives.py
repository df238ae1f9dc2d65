"""The objects of an archive's members, named after them, with SuiteSparse's matrix in front."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.opening import Opened, list_objects, naming, recognise
from spio_cli.core import limits
from spio_cli.core.errors import InputError, SpioError
from spio_cli.core.findings import Findings
from spio_cli.core.options import ReadOptions
from spio_cli.files import compression
from spio_cli.files.sources import Source, unpacked
from spio_cli.layouts.shared.reading import Entries, Reading


class _Member(NamedTuple):
    path: str
    opened: Opened


def objects(source: Source, options: ReadOptions, findings: Findings) -> list[StoredObject]:
    members = _matrix_members(source, options, findings)
    if any(_is_main(member.path) and not member.opened.codec.last_resort for member in members):
        # The text files of such an archive hold names and notes, even where those are numbers.
        members = [member for member in members if not member.opened.codec.last_resort]
    members.sort(key=lambda member: not _is_main(member.path))
    stems = Counter(_stem(member.path) for member in members)
    items = []
    for path, opened in members:
        name = _stem(path) if stems[_stem(path)] == 1 else re.sub(r"[./\\]", "_", path)
        obvious = opened.obvious()
        for position, item in enumerate(opened.items):
            header = item.header
            header.codec, header.is_main = opened.codec.name, item is obvious and (len(members) == 1 or _is_main(path))
            header.name = name if item is obvious else f"{name}_{header.name or position}"
            header.aliases = (path, posixpath.basename(path)) if item is obvious else ()
            items.append(StoredObject(header, partial(_scan, item, f"{source.name}:{path}")))
    return items


def _matrix_members(source: Source, options: ReadOptions, findings: Findings) -> list[_Member]:
    members, failures, count = list[_Member](), list[tuple[str, SpioError]](), 0
    for member in _members(source):
        path = member.name.removeprefix("./")
        if posixpath.basename(path).startswith("."):  # such as the resource forks that macOS adds
            continue
        try:
            with naming(f"{source.name}:{path}"):
                opened = _open(member, path, options._replace(from_codec=None, object=None), findings)
        except SpioError as error:
            if _is_main(path) or options.object in (path, posixpath.basename(path), _stem(path)):
                raise
            failures.append((path, error))
            continue
        if opened:
            members.append(_Member(path, opened))
            if (count := count + len(opened.items)) > limits.OBJECTS:
                break
    if not members:
        hint = "`spio codecs` lists the formats that a member can have"
        raise failures[0][1] if failures else InputError("no member of the archive is a matrix", hint=hint)
    for path, failure in failures:
        if failure.rule == "damaged":
            findings.fail("damaged", failure.message, hint=failure.hint)
        else:
            findings.warn("object_left", f"{path} is left out: {failure.message}")
    return members


def _members(source: Source) -> Iterator[Source]:
    if source.read(257, 5) == b"ustar":
        from spio_cli.files import tar_archive

        return tar_archive.members(source)
    from spio_cli.files.zip_archive import Zip

    archive = Zip(source)
    return map(archive.open, archive.members)


def _open(member: Source, path: str, options: ReadOptions, findings: Findings) -> Opened | None:
    member = unpacked(member)
    codec, promised = recognise(member), registry.for_path(path)
    if codec is None and promised and promised.reads and _is_main(path):
        raise InputError("the content is in no format that spio knows", rule="damaged", hint="fetch the file again")
    # Archives within archives are not opened, and a folder's description means nothing without the folder.
    if codec is None or codec.folder or not codec.layouts:
        return None
    return Opened(codec, member, list_objects(codec, member, options, findings))


def _scan(item: StoredObject, label: str, reading: Reading) -> Iterator[Entries]:
    with naming(label):
        yield from item.scan(reading)


def _stem(path: str) -> str:
    name = compression.of_name(posixpath.basename(path))[0]
    return name.rpartition(".")[0] if registry.for_path(name) else name


def _is_main(path: str) -> bool:
    """SuiteSparse's rule: the matrix is `Name/Name.mtx` or `Name/Name.rb`."""
    return _stem(path) == posixpath.basename(posixpath.dirname(path))
