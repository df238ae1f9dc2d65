"""Memory for chunks of text. It is reused, since a large buffer would otherwise be faulted in anew for each chunk."""

import ctypes
import threading
from collections import deque

from spio_cli.codecs.text.lines.word_kinds import PADDING

PAGE_BYTES = 4096

# bytearray(size) touches every page while it holds the GIL, for which all other threads then wait.
_uncleared = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.c_ssize_t)(
    ("PyByteArray_FromStringAndSize", ctypes.pythonapi)
)


class ThreadBuffers(threading.local):
    """One for each thread, which stays in its cache and needs no clearing."""

    def __init__(self) -> None:
        self._text = bytearray()

    def of_at_least(self, size: int) -> bytearray:
        if len(self._text) < size:
            self._text = _uncleared(None, size + PADDING)
        return self._text


class SpareBuffers:
    """For a stream, whose chunks one thread fills and others parse."""

    def __init__(self) -> None:
        self._spare = deque[bytearray]()
        self._of_thread = threading.local()

    def of_at_least(self, size: int) -> bytearray:
        while self._spare:
            if len(text := self._spare.pop()) >= size:
                return text
        return _uncleared(None, size + PAGE_BYTES)

    def go_on_to(self, text: bytearray) -> None:
        """The calling thread is done with the buffer that it had before."""
        if last := getattr(self._of_thread, "text", None):
            self._spare.append(last)
        self._of_thread.text = text


def place_in_step(buffer: bytearray, offset: int) -> int:
    """Where to read to, so that each byte has the same place in its page as in the file.

    AMD's Zen 3 and 4 copy seven times more slowly to a place that is a few bytes further on.
    """
    address = ctypes.addressof(ctypes.c_char.from_buffer(buffer))
    return PADDING + (offset - address - PADDING) % PAGE_BYTES
