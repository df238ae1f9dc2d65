"""The parser against `float()` and the printer against `repr`. SPIO_TEST_NUMBERS sets how many values are tried."""

import math
import os
from decimal import Decimal, localcontext

import numpy as np
import pytest

import spio_cli
from spio_cli.codecs.text.lines import chunks, entry_lines
from spio_cli.codecs.text.printing import printer
from tests.support import read_quietly

COUNT = int(os.environ.get("SPIO_TEST_NUMBERS", 60_000))


def doubles(count, seed):
    """Any bits, subnormals, powers of two and ten with their neighbours, and everyday values."""
    random, share = np.random.default_rng(seed), count // 5
    edges = np.concatenate([2.0 ** np.arange(-1074, 1024), [float(f"1e{power}") for power in range(-323, 309)]])
    values = np.concatenate(
        [
            random.integers(0, 2**64, 2 * share, np.uint64).view(float),
            (random.integers(0, 2**52, share) >> random.integers(0, 52, share)).view(float),
            random.uniform(-1, 1, share) * 10.0 ** random.integers(-6, 18, share),
            random.integers(-(10**6), 10**6, share) / 10.0 ** random.integers(0, 6, share),
            *(np.nextafter(edges, towards) for towards in (0, edges, np.inf)),
            [0.0, -0.0, np.finfo(float).max],
        ]
    )
    return values[np.isfinite(values)]


def halfway_cases(count, seed):
    """Exactly between two doubles, a hair to either side, and the ties that have few digits."""
    random = np.random.default_rng(seed)
    with localcontext(prec=1200):
        for value in random.choice(np.abs(doubles(count, seed)[:-1]), count // 8).tolist():
            middle = (Decimal(value) + Decimal(float(np.nextafter(value, np.inf)))) / 2
            yield from (f"{middle:e}", f"{middle:.18e}", f"{middle:.19e}", f"{middle:.24e}")
        for odd in (random.integers(2**53, 2**54, count // 4) | 1).tolist():
            yield f"{Decimal(odd) * Decimal(2) ** int(random.integers(-4, 10)):f}"
            yield f"{Decimal(odd) * Decimal(2) ** int(random.integers(-4, 10)):e}"


@pytest.mark.parametrize("way", ["plain", "tokenizer"])
def test_parser_rounds_as_float_does(tmp_path, monkeypatch, way):
    if way == "plain":  # a chunk with one odd line goes to the tokenizer
        monkeypatch.setattr(chunks, "CHUNK_BYTES", 1024)
    else:
        monkeypatch.setattr(entry_lines, "plain_way", lambda form: None)
    forms = ("{!r}", "{:.17g}", "{:.16e}", "{:.18E}", "{:.6g}", "{:.20g}", "{:+.12e}")
    texts = [forms[k % len(forms)].format(value) for k, value in enumerate(doubles(COUNT, 1).tolist())]
    texts += [
        *halfway_cases(COUNT // 10, 2),
        "-1e-400",
        "0e999",
        "2.4703282292062327e-324",
    ]
    texts += ["0." + "0" * zeros + "12345678901234567891"[:digits] for zeros in range(14) for digits in range(15, 21)]
    with open(tmp_path / "a.mtx", "w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n1 {len(texts)} {len(texts)}\n")
        file.writelines(f"1 {col} {text}\n" for col, text in enumerate(texts, 1))
    found, expected = read_quietly(tmp_path / "a.mtx").values, np.array([float(text) for text in texts])
    assert [texts[k] for k in np.flatnonzero(found.view(np.int64) != expected.view(np.int64))[:5]] == []


def printed(values):
    return printer.format_lines((), values).tobytes().decode().split()


def test_printer_writes_what_repr_writes():
    values = np.append(doubles(COUNT, 3), [np.inf, -np.inf, np.nan])
    assert [pair for pair in zip(printed(values), map(repr, values.tolist()), strict=True) if pair[0] != pair[1]][
        :5
    ] == []


def test_float32_gets_its_own_shortest_digits_and_comes_back_through_float64():
    bits = np.random.default_rng(4).integers(0, 2**32, COUNT // 3, np.uint32)
    edges = [*range(200), *(exponent << 23 for exponent in range(255))]
    values = np.append(bits, np.array([*edges, 0x15AE43FD], np.uint32)).view(np.float32)
    values = values[np.isfinite(values)]
    texts = printed(values)
    assert np.array([float(text) for text in texts], np.float32).tobytes() == values.tobytes()
    assert [float(text) for text in texts[:-1]] == [float(str(value)) for value in values[:-1]]


def test_integers_of_every_length_are_exact_both_ways(tmp_path):
    numbers = [sign * (10**power + step) for power in range(19) for step in (-1, 0, 1) for sign in (1, -1)]
    numbers = [number for number in numbers if number] + [2**63 - 1, -(2**63)]
    assert printed(np.array(numbers)) == [str(number) for number in numbers]
    spio_cli.write(np.array([numbers]), tmp_path / "a.mtx")
    assert spio_cli.read(tmp_path / "a.mtx").values.tolist() == numbers


SPECIALS = (
    "inf Infinity INFINITY nan NaN qnan SNaN nan(ind) nan() nan(0x7ff_1) 1.#INF 1.#INF00 1.#INF00e+000 1.#IND 1.#QNAN0 "
    "1.#SNAN"
)


def odd_spellings():
    """Pairs of a text and its value, which Python's own parsers give."""
    for word in SPECIALS.split():
        value = math.inf if "inf" in word.lower() else math.nan
        yield from ((word, value), (f"-{word}", -value), (f"+{word}", value))
    for value in [*doubles(300, 3).tolist(), 0.0, 5e-324, 2.0**-1023, 1.7976931348623157e308]:
        yield value.hex(), value
        yield value.hex().upper(), value
        yield f"{value:.17e}".replace("e", "Q"), value
        yield repr(value).replace("-", "\u2212"), value
    yield from ((text, float(text)) for text in halfway_cases(400, 4))
    just_above_halfway = "1.00000000000000011102230246251565404236316680908203125" + "0" * 900 + "1"
    yield just_above_halfway, float(just_above_halfway)


def test_odd_spellings_give_pythons_values(tmp_path):
    texts, values = zip(*odd_spellings(), strict=True)
    path = tmp_path / "a.mtx"
    lines = [f"1 {col} {text}{' % a remark' if col % 2 else ''}\n" for col, text in enumerate(texts, 1)]
    path.write_text(f"%%MatrixMarket matrix coordinate real general\n1 {len(texts)} {len(texts)}\n{''.join(lines)}")
    assert read_quietly(path).values.tobytes() == np.array(values).tobytes()


@pytest.mark.parametrize(
    "text",
    [
        "infinit",
        "inf1",
        "nan(",
        "nan(a b)",
        "1.#",
        "1.#INFINITY",
        "2.#INF",
        "0x",
        "0x1",
        "0x.8p1",
        "0x1p",
        "0x1p9999",
        "1e999",
        "-1.7976931348623159e308",
    ],
)
def test_near_miss_of_an_odd_spelling_is_refused(tmp_path, text):
    (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 {text}\n")
    with pytest.raises(spio_cli.InputError):
        spio_cli.read(tmp_path / "a.mtx")
