"""Write Rutherford-Boeing; or Harwell-Boeing, where the file's name asks for it or right-hand sides follow."""

import re

import numpy as np

from spio_cli.codecs.beside import Role
from spio_cli.codecs.contract import Candidate, Output, Writing
from spio_cli.codecs.formats.rutherford_boeing.fortran import CARD_COLUMNS, Format
from spio_cli.codecs.formats.rutherford_boeing.header import COMPANIONS, SYMMETRY_LETTERS, TITLE_COLUMNS
from spio_cli.codecs.text.numbers.characters import BLANK
from spio_cli.codecs.text.printing import printer
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.files.sinks import Sink
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.rutherford_boeing.print_kernels")

# Workspace for a blank, a sign, 17 digits and a three-digit exponent with its letter.
_REAL = Format(per_line=3, width=25, decimals=16, is_integer=False)
_KEY_COLUMNS = CARD_COLUMNS - TITLE_COLUMNS
_TYPE_COLUMNS = 14
_FORMAT_COLUMNS = (16, 16, 20, 20)
_SCRATCH_BYTES = 192  # two spellings of a number, and what the kernel scribbles past them
_KINDS = {"f": "r", "c": "c", "i": "i", "b": "p"}


def _role(vector: Candidate | Output) -> str | None:
    """A vector that has not even a name is taken for a right-hand side."""
    if vector.role is Role.VECTOR and not vector.name:
        return Role.RHS
    return vector.role if vector.role in COMPANIONS else None


def can_follow(main: Candidate, other: Candidate, following: list[Candidate]) -> bool:
    """One block of right-hand sides, then guesses, then solutions, all of one shape."""
    role = _role(other)
    shape = other.shape
    if not (role and shape and main.shape and shape[0] == main.shape[0]):
        return False
    if not following:
        return role == "rhs" and min(shape) > 0
    order = list(COMPANIONS)
    last_role = _role(following[-1]) or "rhs"
    return shape == following[0].shape and order.index(role) > order.index(last_role)


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    main, *companions = outputs
    plan = main.plan
    rows, cols = plan.shape
    _require_matching(main, companions)
    arrays = plan.collect()
    blocks = [arrays["pointers"], arrays["indices"], arrays["values"]]
    blocks += [companion.plan.collect()["values"] for companion in companions]
    for block in blocks:
        printer.warn_of_nan_payloads(block, writing.findings)
    blocks = [block.view(np.float64) if block.dtype.kind == "c" else block for block in blocks]
    if plan.dtype.kind == "b":
        blocks[2] = np.empty(0)
    formats = [_format(block) for block in blocks[:3]]
    if companions:  # they share one format
        formats += [_format(*blocks[3:])] * len(companions)
    counts = [form.lines(len(block)) for form, block in zip(formats, blocks, strict=True)]

    is_harwell = bool(companions) or writing.variant == "harwell-boeing"
    structure = SYMMETRY_LETTERS[main.symmetry] if rows == cols else "r"
    letters = f"{_KINDS[plan.dtype.kind]}{structure}a"
    line_counts = [sum(counts), *counts[:3]]
    if is_harwell:
        letters = letters.upper()
        line_counts.append(sum(counts[3:]))
    spelt = [_spelling(form) for form in formats[:4]]
    if plan.dtype.kind == "b":
        spelt[2] = ""
    lines = [
        _title_line(main),
        _columns(*line_counts),
        letters.ljust(_TYPE_COLUMNS) + _columns(rows, cols, plan.nnz, 0),
        "".join(text.ljust(width) for text, width in zip(spelt, _FORMAT_COLUMNS, strict=False)),
    ]
    if companions:
        roles = [_role(companion) for companion in companions]
        kinds = "".join(letter if name in roles else " " for name, letter in COMPANIONS.items())
        lines.append(kinds.ljust(_TYPE_COLUMNS) + _columns(companions[0].plan.shape[1], 0))
    if is_harwell:
        # SuperLU takes a fixed number of characters from each line, and would run on into the next.
        lines = [line.ljust(CARD_COLUMNS) for line in lines]
        if plan.dtype.kind in "bi":
            message = "SuperLU reads only floating-point values from a Harwell-Boeing file"
            writing.findings.note("superlu_dtype", message, hint="for it, pass --dtype float64")
    sink.write("".join(f"{line}\n" for line in lines).encode())
    for block, form in zip(blocks, formats, strict=True):
        _write_block(sink, block, form)


def _require_matching(main: Output, companions: list[Output]) -> None:
    """A change such as --transpose or --pattern can leave the right-hand sides without their matrix."""
    if not companions:
        return
    have_its_kind = all(other.plan.dtype.kind == main.plan.dtype.kind for other in companions)
    have_its_rows = all(other.plan.shape[0] == main.plan.shape[0] for other in companions)
    if _role(companions[0]) != "rhs" or not have_its_kind or not have_its_rows:
        raise RequestError("the right-hand sides do not suit the matrix", hint="--object 0 writes the matrix alone")


def _format(*blocks: Array) -> Format:
    """Every field starts with a blank, since some readers split on those."""
    if blocks[0].dtype.kind == "f":
        return _REAL
    extremes = [extreme for block in blocks for extreme in (block.min(initial=0), block.max(initial=0))]
    width = 1 + max(len(str(extreme)) for extreme in extremes)
    return Format(per_line=CARD_COLUMNS // width, width=width)


def _spelling(form: Format) -> str:
    return f"({form.per_line}I{form.width})" if form.is_integer else f"({form.per_line}E{form.width}.{form.decimals})"


def _columns(*numbers: int) -> str:
    return "".join(f" {number:13d}" for number in numbers)


def _title_line(output: Output) -> str:
    """The first comment that has a word in it, or else the name; and the name again as the key."""
    texts = (re.sub(r"^[\W_]+|[^ -~]", "", text, flags=re.ASCII) for text in [*output.comments, output.name or ""])
    title = next(filter(None, texts), "Sparse matrix")
    key = re.sub(r"[^!-~]", "", output.name or "") or "A"
    return title[:TITLE_COLUMNS].ljust(TITLE_COLUMNS) + key[:_KEY_COLUMNS].ljust(_KEY_COLUMNS)


def _write_block(sink: Sink, numbers: Array, form: Format) -> None:
    step = printer.CHUNK_ENTRIES // form.per_line * form.per_line

    def format_part(start: int) -> Array:
        words, _ = printer.as_words(numbers[start : start + step])
        out = np.full(len(words) * (form.width + 1), BLANK, np.uint8)
        size = kernels.write_fields(
            numbers=words,
            count=len(words),
            per_line=form.per_line,
            width=form.width,
            is_real=not form.is_integer,
            scratch=np.zeros(_SCRATCH_BYTES, np.uint8),
            out=out,
        )
        return out[:size]

    printer.write_in_order(sink, format_part, range(0, len(numbers), step), len(numbers))
