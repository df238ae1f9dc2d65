"""The objects of an archive's members, named after them, with SuiteSparse's matrix in front."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.archives.holding import Holder
from spio_cli.codecs.beside import NO_AXES, Extra
from spio_cli.codecs.contents import NO_MATRIX, Contents, checked_contents, read_contents
from spio_cli.codecs.objects import StoredObject, no_labels
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import is_failed_download, recognise, require_signature, unrecognised
from spio_cli.codecs.siblings import tenx_files
from spio_cli.codecs.siblings.tenx_tables import labelled
from spio_cli.codecs.spec import CodecSpec
from spio_cli.codecs.suitesparse_fields import as_field
from spio_cli.core import limits
from spio_cli.core.errors import InputError, SpioError, naming
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.files import compression, tar_archive
from spio_cli.files.sources import FileSource, Source, unpacked
from spio_cli.files.zip_archive import Zip
from spio_cli.layouts.shared.scanning import Entries, Reading

_VAGUE_EXTENSIONS = (".bin", ".raw")
# Ruby, materials, Objective-C++, Graphviz, keys and the like have these too.
_SHARED_EXTENSIONS = (".rb", ".mat", ".mm", ".graph", ".csr", ".rsa", ".hb", ".bsp", ".svm")
_HEAD_BYTES = 4096
_CONTAINERS = ("npy", "npz", "mat", "binsparse", "parquet")  # a sound one may hold something other than a matrix


class _MatrixMember(NamedTuple):
    path: str
    contents: Contents


def read_archive(codec: CodecSpec, source: Source, options: ReadOptions, *, headers_only: bool) -> Contents:
    require_signature(codec, source)
    is_costly_to_rewind = codec.name == "tar" and not isinstance(source, FileSource)
    holder = Holder(source.context) if is_costly_to_rewind and not headers_only else None
    members, paths = _matrix_members(codec, source, options, holder)
    if any(_is_main(member.path) and not member.contents.codec.last_resort for member in members):
        # The text files of such an archive hold names and notes, even where those are numbers.
        members = [member for member in members if not member.contents.codec.last_resort or _promised(member.path)]
    if any(not _is_annex(member, options) for member in members):
        members = [member for member in members if not _is_annex(member, options)]
    members.sort(key=lambda member: not _is_main(member.path))
    stems = Counter(_stem(member.path) for member in members)
    objects: list[StoredObject] = []
    for member in members:
        stem = _stem(member.path)
        name = stem if stems[stem] == 1 else re.sub(r"[./\\]", "_", member.path)
        objects += _objects_of(member, name, source.name, has_main=len(members) == 1 or _is_main(member.path))
    if objects and objects[0].is_main and _is_main(members[0].path):
        main, *others = objects
        objects = [main, *(as_field(other, str(other.name).removeprefix(f"{main.name}_"), main) for other in others)]
    tables = [table for trio in tenx_files.trios_among(paths) for table in (trio.features, trio.barcodes)]
    read = {*tables, *(member.path for member in members)}
    extras = [Extra(path, "member") for path in paths if path not in read]
    extras += [Extra(f"{member.path}:{own.name}", own.kind) for member in members for own in member.contents.extras]
    return checked_contents(codec, source, objects, extras)._replace(label_members=tables)


def _is_annex(member: _MatrixMember, options: ReadOptions) -> bool:
    """Beside a matrix, a list of names or a dense array is most often about it, and is read only on request."""
    is_wanted = options.object in _names(member.path)
    has_labels = any(stored.labels is not no_labels for stored in member.contents.objects)
    codec = member.contents.codec
    return (codec.name == "npy" or (codec.last_resort and has_labels)) and not is_wanted


def _objects_of(member: _MatrixMember, name: str, archive: str, *, has_main: bool) -> Iterator[StoredObject]:
    """The member's main matrix goes by the member's own name."""
    own_main = member.contents.main_matrix()
    for position, stored in enumerate(member.contents.objects):
        is_own_main = stored is own_main
        yield replace(
            stored,
            scan=partial(_scan, stored, f"{archive}:{member.path}"),
            name=name if is_own_main else f"{name}_{stored.name or position}",
            is_main=is_own_main and has_main,
            role=stored.role if has_main else None,
            axes=stored.axes if has_main else NO_AXES,
            original=None,
            aliases=(member.path, posixpath.basename(member.path)) if is_own_main else (),
            member_codec=member.contents.codec.name,
        )


def _matrix_members(
    codec: CodecSpec, source: Source, options: ReadOptions, holder: Holder | None
) -> tuple[list[_MatrixMember], list[str]]:
    """Those that hold a matrix, and the paths of all."""
    paths = []
    members: list[_MatrixMember] = []
    failures: dict[str, SpioError] = {}
    sources: dict[str, Source] = {}
    count = 0
    for member in _members(codec, source):
        path = member.name.removeprefix("./")
        if posixpath.basename(path).startswith("."):  # such as the resource forks that macOS adds
            continue
        paths.append(path)
        if path.endswith(".npy") and source.name.lower().endswith(".npz"):  # a part of something, and not the whole
            continue
        sources[path] = member
        try:
            with naming(f"{source.name}:{path}"):
                contents = _read_member(member, path, options)
        except SpioError as error:
            if _is_main(path) or options.object in _names(path):
                raise
            failures[path] = error
            continue
        finally:
            if source.context.findings.thorough:
                source.context.findings.attribute_to(f"{source.name}:{path}")
        if contents:
            # Listing a binary member, or one with several objects, has kept its bytes already.
            is_plain_text = contents.codec.signature is None and len(contents.objects) == 1
            if holder and is_plain_text and options.object in (None, *_names(path)):
                contents = contents._replace(objects=[holder.held(contents.objects[0])])
            members.append(_MatrixMember(path, contents))
            count += len(contents.objects)
            if count > limits.OBJECTS:
                break
    members = _with_tenx_labels(members, failures, sources, source.name)
    if not members:
        hint = "`spio codecs` lists the formats that a member can have"
        raise next(iter(failures.values()), InputError("no member of the archive is a matrix", hint=hint))
    _report_failures(failures, source.context.findings, is_narrowed=options.object is not None)
    return members, paths


def _with_tenx_labels(
    members: list[_MatrixMember], failures: dict[str, SpioError], sources: dict[str, Source], archive: str
) -> list[_MatrixMember]:
    """The tables beside a 10x matrix are its labels, and neither members nor failures of their own."""

    @contextmanager
    def opened(path: str) -> Iterator[Source]:
        with naming(f"{archive}:{path}"):
            yield unpacked(sources[path])

    by_path = {member.path: member for member in members}
    for trio in tenx_files.trios_among(sources):
        if trio.matrix not in by_path:
            continue
        contents = by_path[trio.matrix].contents
        stored = labelled(contents.objects[0], trio, opened)
        by_path[trio.matrix] = _MatrixMember(
            trio.matrix, contents._replace(codec=registry.CODECS["10x"], objects=[stored])
        )
        for table in (trio.features, trio.barcodes):
            by_path.pop(table, None)
            failures.pop(table, None)
        members = list(by_path.values())
    return members


def _report_failures(failures: dict[str, SpioError], findings: Findings, *, is_narrowed: bool) -> None:
    damaged = {path: failure for path, failure in failures.items() if not is_narrowed and _is_a_loss(path, failure)}
    if damaged:
        message = "; ".join(f"{path}: {failure.message}" for path, failure in islice(damaged.items(), PLACES_KEPT))
        hints = (next(iter(damaged.values())).hint, "--object reads a sound member alone")
        hint = "; ".join(filter(None, hints))
        findings.fail(Rule.DAMAGED, message, count=len(damaged), hint=hint)
    for path, failure in failures.items():
        if path not in damaged:
            findings.warn(Rule.OBJECT_LEFT, f"{path} is left out: {failure.message}")


def _is_a_loss(path: str, failure: SpioError) -> bool:
    promised = _promised(path)
    if failure.rule == Rule.DAMAGED:
        return True
    if promised and promised.name in _CONTAINERS:
        return failure.rule == Rule.TRUNCATED and failure.message != NO_MATRIX
    return promised is not None


def _promised(path: str) -> CodecSpec | None:
    """The format of a member whose name says that it is a matrix file."""
    codec = registry.for_path(path)
    if codec is None or not codec.reads or codec.last_resort or codec.is_archive:
        return None
    return None if compression.of_name(path)[0].lower().endswith(_VAGUE_EXTENSIONS) else codec


def _members(codec: CodecSpec, source: Source) -> Iterator[Source]:
    if codec.name == "tar":
        return tar_archive.members(source)
    archive = Zip(source)
    return map(archive.open, archive.members)


def _read_member(member: Source, path: str, options: ReadOptions) -> Contents | None:
    member = unpacked(member)
    codec = None
    try:
        codec = recognise(member)
        return _read_as(codec, member, path, options)
    except SpioError:
        is_guess = codec is None or codec.last_resort or codec.claims_by_name
        if is_guess and _is_another_kind(member, path):
            return None
        raise


def _is_another_kind(member: Source, path: str) -> bool:
    """Text in which most lines start with a word. In a damaged matrix they start with a number or a comment."""
    if not compression.of_name(path)[0].lower().endswith(_SHARED_EXTENSIONS):
        return False
    head = member.read(0, _HEAD_BYTES)
    if re.search(rb"[\x00-\x08]", head):
        return False
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    numeric = [line for line in lines if re.match(rb"%|[-+.]*[0-9]", line)]
    return 2 * len(numeric) < len(lines) and not is_failed_download(head)


def _read_as(codec: CodecSpec | None, member: Source, path: str, options: ReadOptions) -> Contents | None:
    promised = registry.for_path(path)
    if codec is None and (_promised(path) or (promised and promised.reads and _is_main(path))):
        raise InputError(unrecognised(member).message, rule=Rule.DAMAGED, hint="fetch the file again")
    # Archives within archives are not opened, and a folder's description means nothing without the folder.
    if codec is None or codec.is_archive or codec.description_file:
        return None
    if codec.name_ending:  # the files that it found beside this one are on the disk, not in the archive
        codec = promised or codec
    return read_contents(codec, member, options)


def _scan(stored: StoredObject, label: str, reading: Reading) -> Iterator[Entries]:
    with naming(label):
        yield from stored.scan(reading)


def _names(path: str) -> tuple[str, ...]:
    """What --object may call a member."""
    return path, posixpath.basename(path), _stem(path)


def _stem(path: str) -> str:
    name = compression.of_name(posixpath.basename(path))[0]
    return name.rpartition(".")[0] if registry.for_path(name) else name


def _is_main(path: str) -> bool:
    """SuiteSparse's rule: the matrix is `Name/Name.mtx` or `Name/Name.rb`."""
    return _stem(path) == posixpath.basename(posixpath.dirname(path))
