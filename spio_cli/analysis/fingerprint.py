"""A SHA-256 of the matrix itself, whatever file, layout, base, index width or value type holds it.

The hashed bytes are specified in docs/info.md, and users pin the result: any change to them needs a new version.
"""

import hashlib
import re
import struct

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import UsageError
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix import values
from spio_cli.matrix.band import Band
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
