"""Temporary files, for what does not fit in memory."""

from typing import Any, BinaryIO

from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError
from spio_cli.files import offsets


class Scratch:
    """A temporary file without a name, so that nothing is left however the process ends."""

    def __init__(self, context: Context) -> None:
        import tempfile
        import weakref

        self.context = context
        self._folder = context.budget.temp_dir
        self.size = 0
        try:
            self.file: BinaryIO = tempfile.TemporaryFile(dir=self._folder, prefix="spio-", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        context.ledger.has_spilled = True
        weakref.finalize(self, self.file.close)

    def append(self, data: Any) -> int:
        """Add the bytes and return their offset."""
        offset = self.size
        view = offsets.byte_view(data)
        try:
            offsets.write_at(self.file, offset, view)
        except OSError as error:
            raise self._failure(error) from error
        self.size += len(view)
        return offset

    def read_into(self, offset: int, buffer: memoryview) -> int:
        return offsets.read_at(self.file, offset, buffer)

    def _failure(self, error: OSError) -> OutputError:
        return OutputError(
            f"cannot write a temporary file in {self._folder or 'the temporary folder'}: {error.strerror}",
            hint="name a folder with more room in --temp-dir",
        )
