"""AMGX's Matrix Market, in which a separate diagonal, a right-hand side and a solution may follow the entries."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Role
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject, stored_layout
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.encoding import as_text, plain_text
from spio_cli.codecs.text.lines.entry_lines import Form, read_entries, value_fields
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, EVERY_WORD, Syntax
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.matrix.band import Shape

_SYNTAX = Syntax(comments=b"%")
_ENTRIES = _SYNTAX._replace(separator=" ")
_OWN_REMARK = re.compile(r"(?i:%(?:AMGX|NVAMG)\b)")  # after the % that starts any comment
_OWN_LINE = b"%" + _OWN_REMARK.pattern.encode()
_SIGN = re.compile(rb"\s*(?i:%%MatrixMarket.*coordinate\s+(?!pattern)).*\n(?:\s*%.*\n)*?\s*" + _OWN_LINE)
_SYMMETRIES = ("skew", "hermitian", "symmetric")  # "skew-symmetric" holds two of these words


class _AmgxHead(NamedTuple):
    shape: Shape
    entries: int
    size_line: int
    dtype: DType
    symmetry: str
    block: int
    flags: list[str]
    comments: list[str]


def recognise(source: Source) -> bool:
    return bool(_SIGN.match(sample_of(source)))


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    cursor = LineCursor(plain_text(source, findings))
    preamble = _read_preamble(cursor)
    data = cursor.data_lines(preamble.entries)
    arrays = _trailing_arrays(cursor.rest(), preamble, findings)
    diagonal = arrays.pop("diagonal", np.empty(0, preamble.dtype))
    header = Header(
        layout="coo",
        shape=preamble.shape,
        dtype=preamble.dtype,
        stored=preamble.entries + len(diagonal),
        base=0 if "base0" in preamble.flags else 1,
        symmetry=preamble.symmetry,
        triangle=EITHER_TRIANGLE,
        repeats="first",
    )
    scan = partial(_scan, data, diagonal, preamble, header.base)
    vectors = [
        stored_layout(Dense(shape=(len(values), 1), values=values), name=name, is_vector=True).in_role(
            Role(name), header.shape
        )
        for name, values in arrays.items()
    ]
    return [StoredObject(header, scan, comments=preamble.comments, is_main=True), *vectors]


def _read_preamble(cursor: LineCursor) -> _AmgxHead:
    cursor.until(rb"[ \t]*\S")
    banner = as_text(cursor.take("its banner")).lower()
    if "coordinate" not in banner or "pattern" in banner:
        raise cursor.error("an AMGX file starts with the banner of a coordinate matrix with values")
    line, remarks = cursor.take_after_comments("its size line", sign=b"%")
    own_lines = [remark for remark in remarks if _OWN_REMARK.match(remark)]
    flags = [flag for remark in own_lines for flag in remark.lower().split()[1:]]
    rows, cols, entries = cursor.sizes(line.split(), "the rows, the columns and the entries", (3,))
    blocks = {int(flag) for flag in flags if re.fullmatch(r"[0-9]{1,9}", flag)} or {1}
    block = min(blocks)
    if "diagonal" in flags and (len(blocks) > 1 or rows != cols or not block or rows % block):
        raise cursor.error("a separate diagonal needs a square matrix of whole, square blocks")
    is_complex = "complex" in banner
    symmetry = next((word for word in _SYMMETRIES if word in banner), "general")
    return _AmgxHead(
        shape=(rows, cols),
        entries=entries,
        size_line=cursor.line - 1,
        dtype=np.dtype(complex if is_complex else float),
        symmetry="symmetric" if symmetry == "hermitian" and not is_complex else symmetry,
        block=block,
        flags=flags,
        comments=[remark for remark in remarks if remark not in own_lines],
    )


def _trailing_arrays(passage: Passage, preamble: _AmgxHead, findings: Findings) -> dict[str, Array]:
    """Newer files put its length before each vector. Only the count of all the numbers shows whether this one does."""
    rows, cols = preamble.shape
    possible = {"diagonal": rows * preamble.block, "rhs": rows, "solution": cols}
    lengths = {name: length for name, length in possible.items() if name in preamble.flags}
    vectors = [name for name in lengths if name != "diagonal"]
    fields = value_fields(preamble.dtype)
    bare_count = fields * sum(lengths.values())
    numbers = _numbers(passage, bare_count + len(vectors), findings)
    place = Place(line=passage.first_line)
    if vectors and not len(numbers) and "diagonal" not in lengths:
        findings.warn(Rule.TRUNCATED, f"the header promises {' and '.join(vectors)}, but no values follow", [place])
        return {}
    has_lengths = len(numbers) == bare_count + len(vectors)
    if not has_lengths and len(numbers) != bare_count:
        message = f"the header promises {bare_count:,} numbers after the entries, and there are {len(numbers):,}"
        hint = CUT_SHORT if len(numbers) < bare_count else "correct the size line or the %%AMGX line"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, place=place, hint=hint)
    arrays = {}
    for name, length in lengths.items():
        if has_lengths and name in vectors:
            if numbers[0] not in (length, length // max(preamble.block, 1)):
                message = f"the length of the {name} is given as {numbers[0]:g}, not {length:,}"
                raise InputError(message, rule=Rule.COUNT_MISMATCH, place=place)
            numbers = numbers[1:]
        arrays[name] = numbers[: fields * length].copy().view(preamble.dtype)
        numbers = numbers[fields * length :]
    return arrays


def _numbers(passage: Passage, most: int, findings: Findings) -> Array:
    """It stops soon after `most`."""
    parts = [np.empty(0)]
    found = 0
    for part in parse_words(passage, _SYNTAX, lambda lines: lines.reals(EVERY_WORD), findings):
        parts.append(part.copy())
        found += len(part)
        if found > most:
            break
    return np.concatenate(parts)


def _scan(data: Passage, diagonal: Array, preamble: _AmgxHead, base: int, reading: Reading) -> Iterator[Entries]:
    form = Form.of(_ENTRIES, shape=preamble.shape, dtype=preamble.dtype, base=base)._replace(is_strict=True)
    parts = read_entries(data, form, reading.findings)
    yield from word_entries.as_declared(parts, preamble.entries, preamble.size_line, reading.findings)
    if len(diagonal):
        block = preamble.block
        rows, within = np.divmod(np.arange(len(diagonal)), block)
        cols = rows - rows % block + within
        yield Entries(word_entries.triplets_of(rows, cols, diagonal, preamble.shape), in_array("diagonal"))


CODEC = Codec(recognise=recognise, objects=objects)
