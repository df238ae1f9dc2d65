"""The keyword arguments of the Python API, for type checkers. Each is the option of that name in the manual."""

import os
from typing import Any, Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]


class ResourceKeywords(TypedDict, total=False):
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class InputKeywords(ResourceKeywords, total=False):
    from_codec: str | None
    object: str | int | None
    input_base: Literal[0, 1] | None
    input_dtype: Any
    input_shape: tuple[int, int] | str | None
    input_dialect: str | None


class LayoutKeywords(TypedDict, total=False):
    layout: str | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    hack_size: int | None
    reorder_rows: bool
    slice_size: int | None
    pitch_align: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    dialect: str | None
    duplicates: Literal["sum", "keep", "error"]
    transpose: bool
    conjugate: bool
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool
    diagonal: Literal["keep", "add", "drop"]
    pattern: bool
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None


class ReadKeywords(InputKeywords, LayoutKeywords, total=False):
    pass


class WriteKeywords(ResourceKeywords, LayoutKeywords, total=False):
    to_codec: str | None
    output_name: str | None
    append: bool
    verify: bool


class ConvertKeywords(InputKeywords, WriteKeywords, total=False):
    replace_own_codec: bool


class InfoKeywords(InputKeywords, total=False):
    header: bool
    entries: str | None


class VerifyKeywords(InputKeywords, total=False):
    require: list[str] | tuple[str, ...]
    ignore: list[str] | tuple[str, ...]
    strict: bool
    against: Path | None
    against_object: str | int | None
    rtol: float | None
    atol: float | None
    ignore_values: bool
    fingerprint: str | None
    operations: list[str] | tuple[str, ...]
    triangle: Literal["lower", "upper"] | None
    assume_unit_diagonal: bool
    pivot_tol: float | None
    dtype: Any
