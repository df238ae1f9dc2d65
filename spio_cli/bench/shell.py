"""The commands that a report prints, quoted for a POSIX shell."""

import os
import shlex

from spio_cli.core.lookup import as_argument


def command_line(verb: str, paths: list[str], *words: str) -> str:
    return " ".join(map(_quoted, ["spio", verb, *map(as_argument, paths), *words]))


def output_name(path: str, layout: str, extension: str) -> str:
    """In the current folder."""
    stem = os.path.basename(path.rstrip("/")).partition(".")[0]
    return f"{stem if stem not in ('', '-') else 'matrix'}-{layout}.{extension}"


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    spelt = (chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{''.join(spelt)}'"
