"""File names, apart from what their endings say."""

import os
import re

from spio_cli.codecs.registry import for_path
from spio_cli.files import compression


def stem_of(name: str) -> str:
    """A file's name without its compression and its extension."""
    name = compression.of_name(name)[0]
    codec = for_path(name)
    known = [extension for extension in codec.extensions if name.lower().endswith(extension)] if codec else []
    stem = name[: -max(map(len, known))] if known else re.sub(r"\.[A-Za-z]+$", "", name)
    return stem if os.path.basename(stem) else name
