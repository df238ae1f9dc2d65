"""Find the narrowest form that gives a matrix's values back bit for bit. Runs on NumPy or CuPy, whichever `xp` is."""

from typing import Any, NamedTuple

import numpy as np

MOST_CODES = 1 << 12
"""A longer table leaves the first cache, and then a look-up costs more than the bytes that it saves."""

_BYTE_CODES = 1 << 8
_SAMPLE = 1 << 15
_HASH_BITS = 18
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio
_SINGLE = {"float64": "float32", "complex128": "complex64"}


class Narrowed(NamedTuple):
    """`form` is "constant", "8-bit codes", "16-bit codes", "float32", "complex64", or None for values as they were.

    A table starts with +0, so that a slot of zero bits is padding in every form. A constant is `table[1]`.
    """

    form: str | None
    stored: Any  # an element for each entry; none for a constant
    table: Any  # empty unless the form has one

    @property
    def is_constant(self) -> bool:
        return self.form == "constant"

    @property
    def has_table(self) -> bool:
        return len(self.table) > 0


class _Coded(NamedTuple):
    distinct: Any  # ascending from 0
    codes: Any


def narrowed(xp: Any, values: Any, most_codes: int = MOST_CODES) -> Narrowed:
    sample = xp.ascontiguousarray(values[:: len(values) // _SAMPLE + 1])
    if _is_constant(sample) and _is_constant(values):
        table = xp.concatenate([xp.zeros(1, values.dtype), values[:1]])
        return Narrowed("constant", xp.empty(0, np.uint8), table)
    coded = _coded_values(xp, values) if most_codes else None
    if coded and len(table := coded.distinct.view(values.dtype)) <= most_codes:
        if len(table) <= _BYTE_CODES:
            return Narrowed("8-bit codes", coded.codes.astype(np.uint8), table)
        return Narrowed("16-bit codes", coded.codes, table)
    no_table = xp.empty(0, values.dtype)
    if _in_single(sample) is not None and (single := _in_single(values)) is not None:
        return Narrowed(single.dtype.name, single, no_table)
    return Narrowed(None, values, no_table)


def _words(values: Any) -> Any:
    """The bits, as a row for each value: NaN then equals itself, and -0.0 differs from 0.0."""
    return values.view(f"u{min(values.itemsize, 8)}").reshape(len(values), -1)


def _is_constant(values: Any) -> bool:
    words = _words(values)
    return bool((words == words[0]).all())


def _in_single(values: Any) -> Any:
    """The values in single precision, or None unless that is narrower and exact."""
    if values.dtype.name not in _SINGLE:
        return None
    with np.errstate(all="ignore"):
        single = values.astype(_SINGLE[values.dtype.name])
        is_exact = (_words(single.astype(values.dtype)) == _words(values)).all()
    return single if is_exact else None


def _coded_values(xp: Any, values: Any) -> _Coded | None:
    words = _words(values)
    first = _coded(xp, words[:, 0])
    if not first or words.shape[1] == 1:
        return first
    # No integer holds a complex128, so each half is coded, and then the pairs of codes.
    second = _coded(xp, words[:, 1])
    pairs = second and _coded(xp, first.codes.astype(np.uint32) * np.uint32(MOST_CODES) + second.codes)
    if not (second and pairs):
        return None
    halves = [first.distinct[pairs.distinct // MOST_CODES], second.distinct[pairs.distinct % MOST_CODES]]
    return _Coded(xp.stack(halves, axis=1).ravel(), pairs.codes)


def _coded(xp: Any, keys: Any) -> _Coded | None:
    """Sorting every key would be slow. A hash table of a sample finds most, and only the rest are sorted."""
    known = xp.unique(xp.concatenate([xp.zeros(1, keys.dtype), keys[:: len(keys) // _SAMPLE + 1]]))
    if len(known) > MOST_CODES:
        return None
    code_of_hash = xp.zeros(1 << _HASH_BITS, np.uint16)
    code_of_hash[_hashes(known)] = xp.arange(len(known), dtype=np.uint16)
    codes = code_of_hash[_hashes(keys)]
    missed = xp.flatnonzero(known[codes] != keys)
    if not len(missed):
        return _Coded(known, codes)
    distinct = xp.unique(xp.concatenate([known, keys[missed]]))
    if len(distinct) > MOST_CODES:
        return None
    codes = xp.searchsorted(distinct, known).astype(np.uint16)[codes]
    codes[missed] = xp.searchsorted(distinct, keys[missed]).astype(np.uint16)
    return _Coded(distinct, codes)


def _hashes(keys: Any) -> Any:
    hashes = keys.astype(np.uint64)
    hashes *= _HASH_FACTOR
    hashes >>= np.uint64(64 - _HASH_BITS)
    return hashes.view(np.int64)
