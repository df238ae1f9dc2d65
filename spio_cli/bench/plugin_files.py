"""A backend in a Python file that is not installed: `--backend ./mine.py`."""

import os
import sys
import traceback
import zlib
from pathlib import Path
from types import ModuleType

from spio_cli.core.errors import RequestError


def checked_name(path: str) -> str:
    """The backend's name in reports. It is still a path, and `./mine.py` and `mine.py` give the same."""
    if not os.path.isfile(path):
        raise RequestError(f"there is no file {path}", hint="--backend takes the path of a plugin, or a backend's name")
    return str(Path(path))


def backend_in(path: str) -> object:
    """Run the file, and return its variable `backend`. No bytecode is kept, so every edit counts at once."""
    file = Path(path).absolute()
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # last, so that the modules beside it hide no installed one
    module = ModuleType(f"spio_plugin_{zlib.crc32(os.fsencode(file)):08x}")  # two files may have one name
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses and numba look a module up by its name
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return getattr(module, "backend", None)


def described(error: BaseException, backend_name: str) -> str:
    """An exception in one line. If it came through the backend's own file, with the last line that ran there."""
    file = str(Path(backend_name).absolute())
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    text = f"{type(error).__name__}: {error}"
    return f"{text} (line {lines[-1]})" if lines else text
