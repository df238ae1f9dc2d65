"""What the user asks of an output, checked against the codec's declaration before any input is read."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.options import WriteOptions
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.files import compression
from spio_cli.files.paths import Location, OpenFile, is_stream
from spio_cli.layouts.registry import LAYOUTS, SAME_LAYOUT, LayoutOptions
from spio_cli.transforms.registry import Changes


class Request(NamedTuple):
    output: Location
    layout: LayoutOptions
    changes: Changes
    write: WriteOptions
    named_inputs: Sequence[str] = ()  # the files that options name, which no output may replace
    # How the output got its name: "asked" for as one, as a "last" argument that a shell pattern could have put there,
    # or "unchecked", where the user may not know that the file exists.
    naming: Literal["asked", "last", "unchecked"] = "asked"
    sync: bool = False  # a later run will trust the output's name

    def check(self) -> None:
        codec = self.codec_for(self.layout.layout)
        check_among_themselves(self.layout, self.changes, default_layout=codec.layouts[0])
        _check_parts(self.output, self.write)
        if self.layout.layout != SAME_LAYOUT:  # until that is known, even the codec may change
            self.check_against(codec, self.layout)

    def check_against(self, codec: CodecSpec, layout: LayoutOptions) -> None:
        _check_layout_fits(codec, layout)
        _check_writing(codec, self.write, self.output)

    def codec_for(self, layout: str | None) -> CodecSpec:
        """The one that --to or the extension names; or its fallback, for a layout that it lacks."""
        asked = self.write.to_codec
        codec = registry.named(asked) if asked else _by_extension(self.output)
        if not codec.layouts:
            hint = "`spio codecs` lists the rest"
            raise RequestError(f"spio reads {codec.name} files but does not write them", hint=hint)
        if layout in LAYOUTS and layout not in codec.layouts and codec.fallback and not asked:
            return CODECS[codec.fallback]
        return codec

    def variant_of(self, codec: CodecSpec) -> str | None:
        """The form of the codec that --to names as an extension, or else the one that the output's name asks for."""
        names = [str(self.output)]
        if self.write.to_codec:
            names.insert(0, f"name.{self.write.to_codec.lstrip('.')}")
        plain_names = [compression.of_name(name)[0].lower() for name in names]
        fitting = (form for name in plain_names for ending, form in codec.variants.items() if name.endswith(ending))
        return next(fitting, None)


def check_among_themselves(layout: LayoutOptions, changes: Changes, default_layout: str = "csr") -> None:
    if layout.layout != SAME_LAYOUT:
        layout.check(default_layout)
    changes.check()


def _by_extension(output: Location) -> CodecSpec:
    path = str(output)
    hint = f"pass --to with one of: {', '.join(WriteOptions.to_codec.choices)}"
    if isinstance(output, OpenFile) and compression.of_name(path)[1]:
        hint = "pass to_codec, such as 'mtx'; or 'mtx.gz' if the file object does not compress by itself"
        raise UsageError(f"spio cannot tell whether the open file {path} compresses what it is given", hint=hint)
    if codec := registry.for_path(path):
        return codec
    message = "standard output has no extension" if path == "-" else f"the extension of {path} names no file format"
    raise UsageError(message, hint=hint)


def _check_layout_fits(codec: CodecSpec, options: LayoutOptions) -> None:
    def require(what: str, asked: object, held_by: Callable[[CodecSpec], Sequence[object]]) -> None:
        if asked is not None and asked not in held_by(codec):
            own = ", ".join(map(str, held_by(codec))) or "none"
            others = ", ".join(other.name for other in CODECS.values() if other.layouts and asked in held_by(other))
            raise RequestError(f"{codec.name} cannot hold {what} {asked}", hint=f"it has {own}; --to {others} can")

    require("the layout", options.layout, lambda spec: spec.layouts)
    require("values of type", options.dtype, lambda spec: spec.dtypes)
    require("indices of type", options.index_type, lambda spec: spec.index_types)
    require("base", options.base, lambda spec: spec.bases)
    # The other dialects are those of a layout, which any codec can hold.
    if options.dialect == "rocalution":
        require("the dialect", options.dialect, lambda spec: spec.dialects)


def _check_writing(codec: CodecSpec, write: WriteOptions, output: Location) -> None:
    if write.verify and not codec.reads:
        hint = "leave it out, or pick another file format"
        raise RequestError(f"--verify cannot read back a {codec.name} file", hint=hint)
    if write.verify and is_stream(output):
        raise RequestError("--verify cannot read back a pipe or a device", file=str(output), hint="write to a file")
    if write.append and not codec.appends:
        able = " or ".join(other.name for other in CODECS.values() if other.appends)
        hint = f"--append works with {able}; --rhs writes a right-hand side with its matrix, in a format that has room"
        raise RequestError(f"spio cannot append to {codec.name} files", hint=hint)
    if write.append and is_stream(output):
        raise RequestError("--append needs a file, not a pipe or a device", file=str(output))


def _check_parts(output: Location, write: WriteOptions) -> None:
    if write.parts is None:
        return
    if write.append:
        raise UsageError("--parts writes new files, so it does not go with --append")
    if is_stream(output):
        raise UsageError("--parts writes several files, which a pipe or a device cannot take", hint="name a file")
