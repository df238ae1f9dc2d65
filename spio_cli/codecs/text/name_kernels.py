"""A hash table that numbers names in order of first appearance. Each slot is a hash and a number, counted from 1."""

from numba import int64, uint64

from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.native.jit import (
    Pointer,
    Word,
    inlined,
    kernel,
    load_word,
    multiply_high,
    prefetch_for_read,
    prefetch_for_write,
)

_WORD_BYTES = 8
_MULTIPLIER = 0x9E37_79B9_7F4A_7C15
_SEED = 0x2D35_8DCC_AA6C_78A5
_AHEAD = 12  # names; about as many as are looked up while one slot is fetched


@inlined
def _word_at(text: Pointer, at: int, left: int) -> Word:
    """Up to eight bytes, and no more than are `left`."""
    word = load_word(text, at)
    if left >= _WORD_BYTES:
        return word
    return word & ((uint64(1) << uint64(8 * left)) - uint64(1))


@inlined
def _mixed(word: Word) -> Word:
    return multiply_high(word, uint64(_MULTIPLIER)) ^ (word * uint64(_MULTIPLIER))


@kernel
def hash_names(text: Pointer, starts: Pointer, ends: Pointer, count: int, hashes: Pointer) -> None:
    for name in range(count):
        end = ends[name]
        state = _mixed(uint64(_SEED) + uint64(end - starts[name]))
        for at in range(starts[name], end, _WORD_BYTES):
            state = _mixed(state ^ _word_at(text, at, end - at))
        hashes[name] = int64(_mixed(state))


@inlined
def _are_same(text: Pointer, start: int, pool: Pointer, pool_start: int, size: int) -> bool:
    done = 0
    while done < size:
        if _word_at(text, start + done, size - done) != _word_at(pool, pool_start + done, size - done):
            return False
        done += _WORD_BYTES
    return True


@inlined
def _likely_number(slots: Pointer, mask: int, name_hash: int) -> int:
    """From 0, going by the first two slots that the name could have."""
    slot = name_hash & mask
    slot = slot if slots[2 * slot] == name_hash else (slot + 1) & mask
    return max(slots[2 * slot + 1] - 1, 0)


@kernel
def number_names(
    text: Pointer, starts: Pointer, ends: Pointer, hashes: Pointer, count: int, slots: Pointer, mask: int,
    pool: Pointer, offsets: Pointer, known: int, numbers: Pointer,
) -> int:  # fmt: skip
    """New names join the pool, with a newline after each. Returns how many are known afterwards."""
    for name in range(count):
        if name + 3 * _AHEAD < count:
            # A slot leads to an offset, and that to the name's letters. Each is fetched a step after the one before.
            prefetch_for_write(slots, 2 * (hashes[name + 3 * _AHEAD] & mask))
            prefetch_for_read(offsets, _likely_number(slots, mask, hashes[name + 2 * _AHEAD]))
            prefetch_for_read(pool, offsets[_likely_number(slots, mask, hashes[name + _AHEAD])])
        start = starts[name]
        size = ends[name] - start
        slot = hashes[name] & mask
        number = slots[2 * slot + 1]
        while number:
            if slots[2 * slot] == hashes[name]:
                pool_start = offsets[number - 1]
                if offsets[number] - pool_start == size + 1 and _are_same(text, start, pool, pool_start, size):
                    break
            slot = (slot + 1) & mask
            number = slots[2 * slot + 1]
        if not number:
            pool_start = offsets[known]
            for at in range(size):
                pool[pool_start + at] = text[start + at]
            pool[pool_start + size] = NEWLINE
            known += 1
            number = known
            offsets[known] = pool_start + size + 1
            slots[2 * slot] = hashes[name]
            slots[2 * slot + 1] = number
        numbers[name] = number - 1
    return known


@kernel
def rehash(old: Pointer, old_count: int, slots: Pointer, mask: int) -> None:
    for old_slot in range(old_count):
        if old[2 * old_slot + 1]:
            slot = old[2 * old_slot] & mask
            while slots[2 * slot + 1]:
                slot = (slot + 1) & mask
            slots[2 * slot] = old[2 * old_slot]
            slots[2 * slot + 1] = old[2 * old_slot + 1]
