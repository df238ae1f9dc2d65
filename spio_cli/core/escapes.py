"""File names that are not UTF-8, as they come back from spio's JSON."""

import os
import re

_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def unescaped(name: str) -> str:
    r"""Strict JSON has no room for such a byte, so it was written as the four characters \xNN."""
    if "\\x" not in name:
        return name
    return os.fsdecode(_ESCAPED_BYTE.sub(lambda match: bytes.fromhex(match[1].decode()), os.fsencode(name)))
