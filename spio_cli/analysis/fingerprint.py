"""A SHA-256 of the matrix itself, whatever file, layout, base, index width or value type holds it.

The hashed bytes are specified in docs/reference.md, and users pin the result: any change to them needs a new version.
"""

import hashlib
import re
import struct

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import UsageError
from spio_cli.matrix import values
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.survey_kernels")

VERSION = "v1"
_BAND_ENTRIES = 1 << 16


def fingerprint(matrix: Matrix) -> str:
    digest = hashlib.sha256(b"spio matrix v1\n\0" + struct.pack("<2Q", *matrix.shape))
    context = matrix.context
    serialised = map(_serialised, matrix.small_bands(_BAND_ENTRIES * context.task_factor))
    # One thread keeps up with the hash, and unlike the pool it has no other work queued.
    for words in context.threads.ahead(serialised) if matrix.nnz > _BAND_ENTRIES else serialised:
        digest.update(words.data)
    return f"{VERSION}:{digest.hexdigest()}"


def normalised(text: str) -> str:
    """A fingerprint as a user gives it, with or without its version."""
    match = re.fullmatch(r"(?:(?P<version>v\d+):)?(?P<digest>[0-9a-f]{64})", text.strip().lower())
    if not match or match["version"] not in (None, VERSION):
        hint = f"`spio info FILE --json` prints one: {VERSION}: and 64 hexadecimal digits"
        raise UsageError(f"{text!r} is no fingerprint that this spio knows", hint=hint)
    return f"{VERSION}:{match['digest']}"


def _serialised(band: Band) -> Array:
    wide = np.dtype(np.complex128 if band.values.dtype.kind == "c" else np.float64)
    words = values.cast(band.values, wide).view(np.int64)
    is_integer = values.losses(band.values, wide).rounded
    if band.values.dtype == np.int64:
        words = np.where(is_integer, band.values, words)
    fields = wide.itemsize // words.itemsize
    row_words = 2 * band.height
    entry_words = (1 + fields) * band.nnz
    out = np.empty(row_words + entry_words + 1, np.int64)  # the kernel writes one word ahead
    count = kernels.serialise(
        row_ids=band.row_ids(),
        pointers=band.pointers,
        indices=band.indices,
        words=words,
        is_integer=is_integer,
        height=band.height,
        fields=fields,
        out=out,
    )
    return out[:count].astype("<i8", copy=False)
