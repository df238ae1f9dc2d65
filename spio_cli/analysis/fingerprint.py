"""A SHA-256 of the matrix itself, whatever file, layout, base, index width or value type holds it.

Version 1 hashes the 16 bytes `spio matrix v1\\n\\0`, and then little-endian 64-bit words: rows and columns, and for each
row that has an entry other than +0, its index, the number of such entries, and those entries by ascending column.
An entry is its column and then its value: the float64 bits of its real part; and, with bit 62 of the column set, those
of its imaginary part unless that is ±0. An integer that float64 cannot hold is an int64, with bit 63 set.
"""

import hashlib
import re
import struct

import numpy as np

from spio_cli.assembly import values
from spio_cli.core.arrays import Array
from spio_cli.core.errors import UsageError
from spio_cli.layouts.band import Band
from spio_cli.layouts.row_bands import RowBands
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.survey_kernels")

VERSION = "v1"


def fingerprint(matrix: RowBands) -> str:
    digest = hashlib.sha256(b"spio matrix v1\n\0" + struct.pack("<2Q", *matrix.shape))
    for words in threads.in_order(_serialised, matrix.small_bands(1 << 16), matrix.budget.chunks_in_flight):
        digest.update(words.data)
    return f"{VERSION}:{digest.hexdigest()}"


def normalised(text: str) -> str:
    """A fingerprint as a user gives it, with or without its version."""
    match = re.fullmatch(r"(?:(v\d+):)?([0-9a-f]{64})", text.strip().lower())
    if not match or match[1] not in (None, VERSION):
        hint = f"`spio info FILE --json` prints one: {VERSION}: and 64 hexadecimal digits"
        raise UsageError(f"{text!r} is no fingerprint that this spio knows", hint=hint)
    return f"{VERSION}:{match[2]}"


def _serialised(band: Band) -> Array:
    wide = np.dtype(np.complex128 if band.values.dtype.kind == "c" else np.float64)
    words, is_integer = values.cast(band.values, wide).view(np.int64), values.losses(band.values, wide).rounded
    if band.values.dtype == np.int64:
        words = np.where(is_integer, band.values, words)
    fields = wide.itemsize // 8
    out = np.empty(2 * band.height + (1 + fields) * band.nnz + 1, np.int64)
    count = kernels.serialise(band.row_ids(), band.pointers, band.indices, words, is_integer, band.height, fields, out)
    return out[:count].astype("<i8", copy=False)
