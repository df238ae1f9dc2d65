"""Several files that take their names together, and only once all of them are whole."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError, SpioError
from spio_cli.files import replacing
from spio_cli.files.folders import exchange
from spio_cli.files.locks import locked


class Stage:
    """A temporary folder inside each folder that gets a file."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.temporaries: dict[str, str] = {}

    def path_for(self, path: str) -> str:
        """Where to write what shall have this path. Whatever is written beside it goes along."""
        folder, name = os.path.split(path)
        folder = os.path.normpath(folder)
        if folder not in self.temporaries:
            self.temporaries[folder] = self._stack.enter_context(replacing.temporary_in(os.path.realpath(folder)))
            os.mkdir(self.temporaries[folder])
        return os.path.join(self.temporaries[folder], name)

    def real_path(self, path: str) -> str:
        folders = {temporary: folder for folder, temporary in self.temporaries.items()}
        temporary, name = os.path.split(path)
        return os.path.normpath(os.path.join(folders[temporary], name)) if temporary in folders else path


@contextmanager
def staged(first: str, context: Context, *, sync: bool = False) -> Iterator[Stage]:
    """`first` is the file that a reader needs before any other. It is the first to leave and the last to arrive."""
    with replacing.reported(first), ExitStack() as stack:
        stage = Stage(stack)
        stage.path_for(first)
        try:
            yield stage
        except SpioError as error:
            error.file = error.file and stage.real_path(error.file)
            raise
        if sync and hasattr(os, "sync"):
            os.sync()
        with locked(first, context.findings):
            replaced = {folder: _replaced(folder, temporary) for folder, temporary in stage.temporaries.items()}
            for folder, temporary in reversed(stage.temporaries.items()):
                exchange(folder, replaced[folder], temporary, os.path.basename(first))


def _replaced(folder: str, temporary: str) -> list[str]:
    names = [name for name in os.listdir(temporary) if os.path.lexists(os.path.join(folder, name))]
    for name in names:
        path = os.path.join(folder, name)
        if os.path.islink(path) or not os.path.isfile(path):
            raise OutputError("it exists, and is no plain file", file=path, hint="remove it, or pick another name")
        replacing.require_writable(path, what=name)
    return names
