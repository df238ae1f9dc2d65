"""The options, in groups. A field's name is the keyword in Python and, with dashes, the flag. No NumPy here."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from spio_cli.core.budget import Budget
from spio_cli.core.errors import UsageError
from spio_cli.core.units import parse_size

VALUE_TYPES = ("float32", "float64", "complex64", "complex128", "int8", "int32", "int64")
INDEX_TYPES = {"u16": "uint16", "i32": "int32", "i64": "int64"}
SYMMETRIES = ("general", "symmetric", "skew", "hermitian")

CHOICES: dict[str, tuple[Any, ...]] = {
    "input_base": (0, 1),
    "input_dtype": (*VALUE_TYPES, "float128"),
    "dtype": VALUE_TYPES,
    "index_type": tuple(INDEX_TYPES),
    "pointer_type": ("i32", "i64"),
    "base": (0, 1),
    "partition": ("auto", "user", "max"),
    "order": ("row", "column"),
    "dialect": ("rocsparse", "rocalution", "cusparse"),
    "duplicates": ("sum", "keep", "error"),
    "triangle": ("lower", "upper"),
    "diagonal": ("keep", "add", "drop"),
    "symmetry": (*SYMMETRIES, "auto"),
}
_LEAST = {"ell_width": 0, "hack_size": 32, "slice_size": 1, "pitch_align": 1, "threads": 1}
_LARGEST_PARAMETER = 2**31 - 1


class ReadOptions(NamedTuple):
    from_codec: str | None = None
    object: str | int | None = None
    input_base: int | None = None
    input_dtype: str | None = None
    input_shape: str | tuple[int, int] | None = None
    input_dialect: str | None = None


class LayoutOptions(NamedTuple):
    layout: str | None = None
    dtype: str | None = None
    index_type: str | None = None
    pointer_type: str | None = None
    base: int | None = None
    partition: str | None = None
    ell_width: int | None = None
    hack_size: int | None = None
    reorder_rows: bool = False
    slice_size: int | None = None
    pitch_align: int | None = None
    block: tuple[int, int] | None = None
    order: str | None = None
    dialect: str | None = None


class Changes(NamedTuple):
    """In the order in which they apply."""

    duplicates: str = "sum"
    transpose: bool = False
    conjugate: bool = False
    triangle: str | None = None
    drop_zeros: bool = False
    diagonal: str = "keep"
    pattern: bool = False
    symmetry: str | None = None


class WriteOptions(NamedTuple):
    to_codec: str | None = None
    output_name: str | None = None
    append: bool = False
    verify: bool = False


class Resources(NamedTuple):
    threads: int | None = None
    memory_limit: int | str | None = None
    temp_dir: str | None = None
    shared_by: int = 1  # how many jobs share the memory

    def budget(self) -> Budget:
        limit = parse_size(self.memory_limit) if isinstance(self.memory_limit, str) else self.memory_limit
        if limit is not None and limit <= 0:
            raise UsageError("--memory-limit must be above 0")
        return Budget(limit, self.temp_dir, self.shared_by)


Group = TypeVar("Group", bound=NamedTuple)


def take(group: type[Group], options: dict[str, Any]) -> Group:
    """Move a group's keywords out of `options`, checking each. None stands for the default."""
    given = {name: options.pop(name) for name in group._fields if name in options}
    return group(**{name: _checked(name, value) for name, value in given.items() if value is not None})  # type: ignore[call-overload]


def refuse_unknown(options: Mapping[str, Any]) -> None:
    if options:
        raise TypeError(f"unexpected keyword argument {next(iter(options))!r}")


def flag(name: str) -> str:
    return {"from_codec": "--from", "to_codec": "--to", "layout": "--format", "operations": "--for"}.get(
        name, "--" + name.replace("_", "-")
    )


def as_arguments(options: Any) -> list[str]:
    """The command-line words for the fields of a group that are not at their defaults."""
    words = []
    for name, value in options._asdict().items():
        if value != options._field_defaults[name]:
            text = "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
            words += [flag(name)] if value is True else [flag(name), text]
    return words


def unknown_name(what: str, name: object, known: Mapping[str, Any] | tuple[Any, ...]) -> UsageError:
    from difflib import get_close_matches

    names = [str(choice) for choice in known]
    close = get_close_matches(str(name).lower(), names, n=1)
    suggestion = f"did you mean {close[0]}? " if close else ""
    return UsageError(f"unknown {what} {name!r}", hint=f"{suggestion}The choices are {', '.join(names)}")


def parse_pair(text: str, name: str) -> tuple[int, int]:
    """(R, C) from "RxC", or from "R" alone."""
    words = text.lower().replace("×", "x").split("x")
    if len(words) > 2 or not all(word.isascii() and word.isdigit() and len(word) < 19 for word in words):
        raise UsageError(f"{flag(name)} takes ROWSxCOLS, not {text!r}", hint=f"for example {flag(name)} 3x2")
    return int(words[0]), int(words[-1])


def _checked(name: str, value: Any) -> Any:
    if name.endswith("dtype") and not isinstance(value, str):  # a NumPy dtype or scalar type
        value = getattr(value, "__name__", str(value))
    if name in CHOICES and value not in CHOICES[name]:
        raise unknown_name(f"value of {flag(name)}", value, CHOICES[name])
    if name in _LEAST and not _LEAST[name] <= value <= _LARGEST_PARAMETER:
        raise UsageError(f"{flag(name)} must be from {_LEAST[name]} to {_LARGEST_PARAMETER}, not {value}")
    if name == "hack_size" and value % 32:
        raise UsageError(f"--hack-size must be a multiple of 32, not {value}")
    if name == "block":
        value = tuple(value) if isinstance(value, tuple | list) else parse_pair(str(value), name)
        if not all(1 <= side <= _LARGEST_PARAMETER for side in value):
            raise UsageError(f"each side of --block must be from 1 to {_LARGEST_PARAMETER}")
    if name == "input_shape" and isinstance(value, str) and value not in ("square", "fit"):
        return parse_pair(value, name)
    return value
