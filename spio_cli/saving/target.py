"""The target is settled once, before any work: its codec, what it carries, and every path that it takes."""

import re
from typing import NamedTuple

from spio_cli.codecs.names import extension_of
from spio_cli.codecs.options import WRITE_PARAMETERS, WriteOptions
from spio_cli.codecs.registry import CODECS, for_path
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.names import PATTERN
from spio_cli.dataset.model import Dataset
from spio_cli.files.paths import Location, identity, is_stream
from spio_cli.layouts.registry import SAME_LAYOUT, LayoutOptions
from spio_cli.saving import guards
from spio_cli.saving.file_names import FileNames
from spio_cli.saving.plans import same_layout
from spio_cli.saving.plans.rocm_readers import takes_rocalutions_order
from spio_cli.saving.request import Request
from spio_cli.saving.room import Room, room_for
from spio_cli.transforms.registry import Changes


class Target(NamedTuple):
    output: Location
    codec: CodecSpec
    variant: str | None
    layout: LayoutOptions  # as asked; each member completes it
    changes: Changes
    write: WriteOptions
    room: Room
    names: FileNames
    sync: bool
    is_for_rocalution: bool  # it is a container, whose name or dialect says so
    is_dialect_asked: bool

    @property
    def stores_one_triangle(self) -> bool:
        """Unless that is asked for, only where the usual reader mirrors it."""
        is_usual = self.codec.marks_symmetry_unasked and not re.fullmatch(r"\.[rcp][ur]a", self._extension)
        return is_usual or self.room.is_in_place or "symmetry" in self.changes.given

    @property
    def avoided_dtypes(self) -> tuple[str, ...]:
        """Those that its usual reader gets wrong, or that its name denies, unless they were asked for."""
        avoided = self.codec.only_on_request
        if re.fullmatch(r"\.r[usrhz]a", self._extension):
            avoided += (PATTERN, "int64")
        if self._extension == ".hb":
            avoided += (PATTERN,)
        asked = (PATTERN,) if "pattern" in self.changes.given else ()
        return () if self.room.is_in_place else tuple(name for name in avoided if name not in asked)

    @property
    def _extension(self) -> str:
        """That of a Harwell-Boeing file names its type: the values, the structure, and "a" for assembled."""
        return extension_of(f"name.{self.write.to_codec}" if self.write.to_codec else str(self.output))


def settled(request: Request, dataset: Dataset) -> Target:
    """From the headers alone. Whatever could destroy something is refused here, as far as they can tell."""
    header = dataset.subjects[0].header
    layout = same_layout.resolved(request.layout, header)
    if request.layout.layout == SAME_LAYOUT:
        layout.check()
    codec = request.codec_for(layout.layout)
    is_in_place = _is_in_place(request, codec, dataset)
    if is_in_place and dataset.contents and not request.write.append:
        codec = _own_codec(dataset.contents.codec, codec, request, layout)
    request.check_against(codec, layout)
    room = room_for(dataset, codec, is_in_place=is_in_place and not request.write.append, request=request)
    names = FileNames.of(request, codec, vectors=room.names_of_followers(dataset))
    guards.check_paths(names, request, dataset, is_in_place=is_in_place)
    if not (request.naming == "asked" or is_in_place or request.write.append):
        guards.refuse_stranger(names, codec, dataset, room, may_be_input=request.naming == "last")
    _report_unused(codec, request.write, dataset.context.findings)
    is_named_for_rocalution = codec.name == "rocsparseio" and for_path(str(request.output)) is CODECS["rocalution"]
    asked = request.layout
    if is_named_for_rocalution and takes_rocalutions_order(asked, header if is_in_place or asked.layout else None):
        asked = asked.replace(dialect="rocalution")
    return Target(
        output=request.output,
        codec=codec,
        variant=request.variant_of(codec),
        layout=asked,
        changes=request.changes,
        write=request.write,
        room=room,
        names=names,
        sync=request.sync,
        is_for_rocalution=is_named_for_rocalution or asked.dialect == "rocalution",
        is_dialect_asked=request.layout.dialect == "rocalution",
    )


def _is_in_place(request: Request, codec: CodecSpec, dataset: Dataset) -> bool:
    """The names of blocks are spio's own, so the user has not asked to replace an input that has one."""
    if is_stream(request.output) or (request.write.parts and not codec.by_rank):
        return False
    first = FileNames.of(request, codec).matrix[0]
    return identity(first) in map(identity, dataset.paths)


def _own_codec(own: CodecSpec, named: CodecSpec, request: Request, layout: LayoutOptions) -> CodecSpec:
    """A file keeps its format. Several codecs share an extension, such as the tables and the edge lists of .csv."""
    if own.fallback == named.name and layout.layout not in (None, *own.layouts):
        return named
    if not own.layouts:
        message = f"spio reads {own.name} files but does not write them, so it cannot change this one in place"
        raise RequestError(message, hint="name another output")
    asked = request.write.to_codec
    own_extensions = (*own.extensions, *own.variants, own.borrowed_extension)
    if asked and named is not own and extension_of(f"name.{asked}") not in own_extensions:
        message = f"changing it in place would turn this {own.name} file into a {named.name} file"
        raise RequestError(message, hint="name another output")
    return own


def _report_unused(codec: CodecSpec, write: WriteOptions, findings: Findings) -> None:
    unused = [option for name, option in WRITE_PARAMETERS.items() if name in write.given and not codec.takes(name)]
    if write.output_name is not None and not codec.keeps_names:
        unused.append(WriteOptions.output_name)
    for option in unused:
        findings.note("option_unused", f"{option.flag} does not apply to {codec.name} files, and is ignored")
