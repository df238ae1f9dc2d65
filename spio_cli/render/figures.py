"""Saving a matplotlib figure. Matplotlib is an optional extra, and is imported only here."""

import io
import os
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError, missing_extra
from spio_cli.files.paths import is_folder, is_stream, size_of
from spio_cli.files.sources import open_source
from spio_cli.files.transaction import open_sink

# What each format would otherwise stamp with the time.
_HEAD_BYTES = 64
_PICTURE_MARKS = (b"\x89PNG", b"%PDF", b"<")
_UNDATED: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def check_figure_path(path: str) -> str:
    """The picture's format. Call this before any long work."""
    kind = os.path.splitext(path)[1].lower().lstrip(".")
    if kind not in _UNDATED:
        raise UsageError(f"--plot cannot tell a format from {path}", hint="end the name in .png, .svg or .pdf")
    if not is_stream(path) and not is_folder(path) and size_of(path):
        with open_source(path, Context()) as source:
            if not source.read(0, _HEAD_BYTES).lstrip().startswith(_PICTURE_MARKS):
                raise UsageError("it exists, and is no picture", file=path, hint="remove it, or pick another name")
    if find_spec("matplotlib") is None:
        raise missing_extra("--plot", "plot")
    return kind


def save_figure(path: str, size: tuple[float, float], draw: Callable[[Any], None]) -> None:
    picture = figure_bytes(check_figure_path(path), size, draw)
    with open_sink(path, Context()) as sink:
        sink.write(picture)


def figure_bytes(kind: str, size: tuple[float, float], draw: Callable[[Any], None]) -> bytes:
    """`draw` gets a figure of `size` inches, in which a dollar sign is only a dollar sign."""
    picture = io.BytesIO()
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "spio"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a file name may have characters that the font lacks
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        figure.savefig(picture, format=kind, dpi=150, metadata=_UNDATED[kind])
    return picture.getvalue()
