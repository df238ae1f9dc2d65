"""Settle the codec and check the options against what it declares, before any input is read."""

from spio_cli.codecs import registry
from spio_cli.codecs.registry import CODECS, Codec
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options import Changes, LayoutOptions, WriteOptions, flag, unknown_name
from spio_cli.layouts.registry import LAYOUTS


def choose_codec(path: str, write: WriteOptions, layout: str | None, findings: Findings) -> Codec:
    codec = registry.named(write.to_codec) if write.to_codec else registry.for_path(path)
    if codec is None:
        what = "standard output has no extension" if path == "-" else f"the extension of {path} names no codec"
        raise UsageError(what, hint=f"pass --to with one of: {', '.join(c.name for c in CODECS.values() if c.layouts)}")
    if not codec.layouts:
        raise RequestError(
            f"spio reads {codec.name} files but does not write them", hint="`spio codecs` lists the rest"
        )
    if layout in LAYOUTS and layout not in codec.layouts and codec.fallback and not write.to_codec:
        only = " and ".join(codec.layouts).upper()
        message = f"{codec.name} files hold only {only}, so {path} is written as a {codec.fallback} container"
        findings.add("alert", "codec_changed", message)
        return CODECS[codec.fallback]
    return codec


def check_layout_options(options: LayoutOptions, changes: Changes, default: str = "csr") -> None:
    """The options among themselves."""
    if options.layout is not None and options.layout not in LAYOUTS:
        raise unknown_name("layout", options.layout, LAYOUTS)
    spec = LAYOUTS[options.layout or default]
    for name in dict.fromkeys(name for other in LAYOUTS.values() for name in other.options):
        if getattr(options, name) is not LayoutOptions._field_defaults[name] and name not in spec.options:
            owners = " or ".join(other.name for other in LAYOUTS.values() if name in other.options)
            raise UsageError(f"{flag(name)} does not apply to {spec.name}", hint=f"it goes with --format {owners}")
    if options.partition and (options.partition == "user") != (options.ell_width is not None):
        raise UsageError(
            "--partition user and --ell-width go together", hint="give --ell-width N, or auto or max alone"
        )
    if options.dialect == "cusparse" and spec.name != "bell":
        raise UsageError("--dialect cusparse applies to --format bell only")
    if options.index_type == "u16" and spec.signed:
        raise RequestError(f"{spec.name} needs signed indices, so it cannot have u16", hint="use i32, or --format csr")
    if changes.pattern and changes.symmetry == "skew":
        raise UsageError("a pattern cannot be skew-symmetric")


def check_codec_options(codec: Codec, options: LayoutOptions, changes: Changes, write: WriteOptions) -> None:
    """The options against what the codec can hold."""
    check_layout_options(options, changes, codec.layouts[0])
    for what, asked, field in (
        ("the layout", options.layout, "layouts"),
        ("values of type", options.dtype, "dtypes"),
        ("indices of type", options.index_type, "index_types"),
        ("base", options.base, "bases"),
        ("the dialect", None if options.dialect in ("cusparse", "rocsparse") else options.dialect, "dialects"),
    ):
        if asked is not None and asked not in getattr(codec, field):
            others = ", ".join(
                other.name for other in CODECS.values() if other.layouts and asked in getattr(other, field)
            )
            holds = ", ".join(map(str, getattr(codec, field))) or "none"
            raise RequestError(f"{codec.name} cannot hold {what} {asked}", hint=f"it has {holds}; --to {others} can")
    if write.verify and not codec.reads:
        raise RequestError(f"--verify cannot read back a {codec.name} file", hint="leave it out, or pick another codec")
    if write.append and not codec.appends:
        able = " or ".join(other.name for other in CODECS.values() if other.appends)
        raise RequestError(f"spio cannot append to {codec.name} files", hint=f"--append works with {able}")
