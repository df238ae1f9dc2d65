"""A program: inflate the gzip file on standard input with rapidgzip, to standard output. It imports nothing of spio.

Its arguments are the threads, the most bytes of memory, and how many bytes of the result to leave out at the start.
It exits with 0 only if the file is sound and whole.
"""

import os
import struct
import sys
import threading
import time
import zlib
from typing import Any

_BLOCK_BYTES = 1 << 20
_TRAILER = struct.Struct("<II")  # the checksum of the last member, and its size modulo 2³²
_OWN_PAGES = "/proc/self/statm"
_SECONDS_BETWEEN_LOOKS = 0.005


def main(threads: int, memory: int, skipped: int) -> int:
    if os.path.exists(_OWN_PAGES):
        threading.Thread(target=_give_up_beyond, args=(memory,), daemon=True).start()
    from rapidgzip import RapidgzipFile

    packed = sys.stdin.buffer
    file_bits = 8 * (packed.seek(-_TRAILER.size, os.SEEK_END) + _TRAILER.size)
    checksum, last_size = _TRAILER.unpack(packed.read())
    packed.seek(0)
    plain = RapidgzipFile(packed.fileno(), parallelization=threads)
    block = memoryview(bytearray(_BLOCK_BYTES))
    size = 0
    while count := plain.readinto(block):
        sys.stdout.buffer.write(block[max(skipped - size, 0) : count])
        size += count
    sys.stdout.buffer.flush()
    # rapidgzip checks every trailer that it meets, but takes a cut before one for the end.
    is_at_end = plain.tell_compressed() == file_bits
    has_trailer = size % 2**32 == last_size or (last_size < size and _checksum(plain, size - last_size) == checksum)
    return 0 if is_at_end and has_trailer else 1


def _give_up_beyond(memory: int) -> None:
    """A limit of the system would count the gigabytes of addresses that rapidgzip reserves and never uses."""
    while True:
        with open(_OWN_PAGES) as counts:
            resident_pages = int(counts.read().split()[1])
        if resident_pages * os.sysconf("SC_PAGE_SIZE") > memory:
            os._exit(1)
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _checksum(plain: Any, start: int) -> int:
    plain.seek(start)
    checksum = 0
    while block := plain.read(_BLOCK_BYTES):
        checksum = zlib.crc32(block, checksum)
    return checksum


if __name__ == "__main__":
    status = 1
    try:
        status = main(*map(int, sys.argv[1:]))
    finally:
        os._exit(status)  # rapidgzip's threads crash in an orderly exit
