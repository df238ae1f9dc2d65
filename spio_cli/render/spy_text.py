"""Spy plots in characters. Nothing needs colour to be read, so they suit any background."""

from typing import NamedTuple

import numpy as np
from rich.text import Text

from spio_cli.analysis.spy import INFINITE, NAN, NEGATIVE, POSITIVE, Spy
from spio_cli.core.arrays import Array

_FRAME = 2  # characters, across and down
_ALARM = "bold reverse red"
_NAN_MARK = "N"
_INFINITY_MARK = "I"
_EMPTY_ROW_MARK = "<"
_BLANK_BRAILLE = 0x2800
_BRAILLE_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_DOTS_DOWN, _DOTS_ACROSS = _BRAILLE_BITS.shape
_MOST_DOTS = 0.5  # where more than this share of the dots would be set, shades say more


class _Alphabet(NamedTuple):
    shades: str  # from none to the darkest
    signs: str  # zero, positive, negative, both
    frame: tuple[str, ...]  # the four corners, across, down


_UNICODE = _Alphabet(shades=" ░▒▓█", signs="0+-±", frame=tuple("┌┐└┘─│"))
_ASCII = _Alphabet(shades=" .:*#", signs="0+-~", frame=tuple("++++-|"))


def spy_text(spy: Spy, *, width: int, height: int, is_unicode: bool) -> Text:
    """A framed plot within `width` × `height` characters, and below it a key to what is not obvious."""
    alphabet = _UNICODE if is_unicode else _ASCII
    down, across = _size(spy, width - _FRAME, height - _FRAME)
    cells = spy.resampled(down, across)
    if spy.shade == "magnitude":
        characters, key = _by_magnitude(cells, alphabet)
    elif spy.shade == "sign":
        characters, key = _by_sign(cells, alphabet)
    else:
        dots = _dots(spy, down, across) if is_unicode else None
        characters = _by_density(cells, alphabet) if dots is None else dots
        key = []
    for kind, mark, meaning in ((INFINITE, _INFINITY_MARK, "infinite"), (NAN, _NAN_MARK, "NaN")):
        if (cells.kinds & kind).any():
            characters[cells.kinds & kind != 0] = mark
            key.append(f"{mark} {meaning}")
    if cells.has_empty_row.any():
        key.append(f"{_EMPTY_ROW_MARK} empty row")
    plot = _framed(characters, cells.has_empty_row, alphabet)
    plot.highlight_regex(f"[{_NAN_MARK}{_INFINITY_MARK}]+", _ALARM)
    return Text("\n").join([plot, *map(Text, _wrapped(key, width))])


def _size(spy: Spy, width: int, height: int) -> tuple[int, int]:
    rows, cols = spy.shape
    scale = min(height / rows, width / (2 * cols))  # a character is twice as tall as it is wide
    if scale >= 1:
        scale = min(int(scale), 2)  # whole, so that every entry is drawn the same size
    down = max(round(rows * scale), min(rows, 3))
    across = max(round(2 * cols * scale), min(2 * cols, 6))
    return down, across


def _dots(spy: Spy, down: int, across: int) -> Array | None:
    """Braille, with eight dots a character. None where whole characters show as much."""
    if down >= len(spy.rows) and across >= len(spy.cols):
        return None
    is_set = spy.resampled(down * _DOTS_DOWN, across * _DOTS_ACROSS).counts > 0
    if is_set.mean() > _MOST_DOTS:
        return None
    by_character = is_set.reshape(down, _DOTS_DOWN, across, _DOTS_ACROSS).swapaxes(1, 2)
    bits = (by_character * _BRAILLE_BITS).sum(axis=(2, 3))
    return np.array([[chr(_BLANK_BRAILLE + cell) if cell else " " for cell in line] for line in bits.tolist()])


def _by_density(cells: Spy, alphabet: _Alphabet) -> Array:
    darkest = len(alphabet.shades) - 1
    levels = np.ceil(darkest * np.sqrt(cells.densities / (cells.densities.max() or 1)))
    return np.array(list(alphabet.shades))[levels.astype(int)]


def _by_magnitude(cells: Spy, alphabet: _Alphabet) -> tuple[Array, list[str]]:
    characters = np.where(cells.counts > 0, alphabet.signs[0], " ")
    is_nonzero = cells.largest > 0
    if not is_nonzero.any():
        return characters, []
    sizes = cells.largest[is_nonzero]
    shades = alphabet.shades[1:]
    below_largest = np.log(sizes.max()) - np.log(sizes)
    steps = np.round((len(shades) - 1) * below_largest / (below_largest.max() or 1))
    characters[is_nonzero] = np.array(list(reversed(shades)))[steps.astype(int)]
    if sizes.min() == sizes.max():
        return characters, [f"{shades[-1]} {sizes.max():.3g}"]
    return characters, [f"{sizes.min():.3g} {shades} {sizes.max():.3g}"]


def _by_sign(cells: Spy, alphabet: _Alphabet) -> tuple[Array, list[str]]:
    signs = cells.kinds & (POSITIVE | NEGATIVE)
    characters = np.where(cells.counts > 0, np.array(list(alphabet.signs))[signs], " ")
    both = alphabet.signs[POSITIVE | NEGATIVE]
    return characters, [f"{both} both signs"] if both in characters else []


def _framed(characters: Array, has_empty_row: Array, alphabet: _Alphabet) -> Text:
    top_left, top_right, bottom_left, bottom_right, across, down = alphabet.frame
    edge = across * characters.shape[1]
    lines = [top_left + edge + top_right]
    for line, is_marked in zip(characters, has_empty_row, strict=True):
        lines.append(down + "".join(line) + (_EMPTY_ROW_MARK if is_marked else down))
    lines.append(bottom_left + edge + bottom_right)
    return Text("\n".join(lines))


def _wrapped(key: list[str], width: int) -> list[str]:
    line = "  ".join(key)
    return [line] if 0 < len(line) <= width else key
