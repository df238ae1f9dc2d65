"""What a conversion is asked to do, checked against the codec's declaration before any input is read."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.objects import Header
from spio_cli.codecs.options import WRITE_PARAMETERS, WriteOptions
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion import same_layout
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.files import compression
from spio_cli.files.sinks import is_stream
from spio_cli.layouts.registry import LAYOUTS, SAME_LAYOUT, LayoutOptions
from spio_cli.transforms.registry import Changes


class Request(NamedTuple):
    path: str  # of the output
    codec: CodecSpec
    layout: LayoutOptions
    changes: Changes
    write: WriteOptions

    @classmethod
    def checked(
        cls, path: str, layout: LayoutOptions, changes: Changes, write: WriteOptions, findings: Findings
    ) -> "Request":
        codec = _chosen_codec(path, write.to_codec, layout.layout, findings)
        check_in_memory(layout, changes, default_layout=codec.layouts[0])
        _check_parts(path, write)
        changes.refuse_overwriting(path)
        if layout.layout != SAME_LAYOUT:  # until that is known, even the codec may change
            _check_layout_fits(codec, layout)
            _check_writing(codec, write)
            _report_unused(codec, write, findings)
        return cls(path, codec, layout, changes, write)

    def for_stored(self, header: Header, findings: Findings) -> "Request":
        """With `--format same` replaced by this object's layout."""
        if self.layout.layout != SAME_LAYOUT:
            return self
        return self.checked(self.path, same_layout.resolved(self.layout, header), self.changes, self.write, findings)

    @property
    def is_in_parts(self) -> bool:
        """A codec with a file for each rank names even a single one as a part."""
        return self.write.parts is not None or (self.codec.by_rank and not is_stream(self.path))

    @property
    def variant(self) -> str | None:
        """The form of the codec that --to names as an extension, or else the one that the output's name asks for."""
        names = [self.path]
        if self.write.to_codec:
            names.insert(0, f"name.{self.write.to_codec.lstrip('.')}")
        for name in names:
            extension = os.path.splitext(compression.of_name(name)[0])[1].lower()
            if extension in self.codec.variants:
                return self.codec.variants[extension]
        return None


def check_in_memory(layout: LayoutOptions, changes: Changes, default_layout: str = "csr") -> None:
    """The options that any layout is built with, among themselves."""
    if layout.layout != SAME_LAYOUT:
        layout.check(default_layout)
    changes.check()
    if "pattern" in changes.given and changes.given.get("symmetry") == "skew":
        raise UsageError("a pattern cannot be skew-symmetric")


def _chosen_codec(path: str, asked: str | None, layout: str | None, findings: Findings) -> CodecSpec:
    codec = registry.named(asked) if asked else registry.for_path(path)
    if codec is None:
        message = "standard output has no extension" if path == "-" else f"the extension of {path} names no file format"
        raise UsageError(message, hint=f"pass --to with one of: {', '.join(WriteOptions.to_codec.choices)}")
    if not codec.layouts:
        hint = "`spio codecs` lists the rest"
        raise RequestError(f"spio reads {codec.name} files but does not write them", hint=hint)
    if layout in LAYOUTS and layout not in codec.layouts and codec.fallback and not asked:
        only = " and ".join(codec.layouts).upper()
        message = f"{codec.name} files hold only {only}, so {path} is written as a {codec.fallback} container"
        findings.alert("codec_changed", message, hint="in rocALUTION, load it with ReadFileRSIO, not ReadFileCSR")
        return CODECS[codec.fallback]
    return codec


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


def _check_writing(codec: CodecSpec, write: WriteOptions) -> None:
    if write.verify and not codec.reads:
        raise RequestError(
            f"--verify cannot read back a {codec.name} file", hint="leave it out, or pick another file format"
        )
    if write.append and not codec.appends:
        able = " or ".join(other.name for other in CODECS.values() if other.appends)
        raise RequestError(f"spio cannot append to {codec.name} files", hint=f"--append works with {able}")


def _check_parts(path: str, write: WriteOptions) -> None:
    if write.parts is None:
        return
    if write.append:
        raise UsageError("--parts writes new files, so it does not go with --append")
    if is_stream(path):
        raise UsageError("--parts writes several files, which a pipe or a device cannot take", hint="name a file")


def _report_unused(codec: CodecSpec, write: WriteOptions, findings: Findings) -> None:
    unused = [option for name, option in WRITE_PARAMETERS.items() if name in write.given and not codec.takes(name)]
    if write.output_name is not None and not codec.keeps_names:
        unused.append(WriteOptions.output_name)
    for option in unused:
        findings.note("option_unused", f"{option.flag} does not apply to {codec.name} files, and is ignored")
