"""The commands that a report prints, quoted for a POSIX shell."""

import os
import shlex
from collections.abc import Mapping
from typing import Any

from spio_cli.bench.options import bench_flag


def command_line(verb: str, paths: list[str], *options: Mapping[str, Any]) -> str:
    words = ["spio", verb, *(f"./{path}" if path.startswith("-") and path != "-" else path for path in paths)]
    for name, value in (pair for group in options for pair in group.items()):
        if value is True:
            words.append(bench_flag(name))
        elif value is not None and value is not False:
            words += [bench_flag(name), "x".join(map(str, value)) if isinstance(value, tuple) else str(value)]
    return " ".join(map(_quoted, words))


def output_name(path: str, layout: str, extension: str) -> str:
    """In the current folder."""
    stem = os.path.basename(path.rstrip("/")).partition(".")[0]
    return f"{stem if stem not in ('', '-') else 'matrix'}-{layout}.{extension}"


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    spelt = (chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{''.join(spelt)}'"
