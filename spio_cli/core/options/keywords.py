"""The API's keywords, for type checkers. `python -m scripts.generate` writes this file."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict


class _Sparse(Protocol):
    def tocoo(self) -> Any: ...


class _Dense(Protocol):
    def __array__(self) -> Any: ...


class _Layout(Protocol):
    def to_scipy(self) -> Any: ...


class _Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _Writer(Protocol):
    def write(self, data: Any, /) -> int: ...


Path: TypeAlias = str | os.PathLike[str]
Foreign: TypeAlias = _Sparse | _Dense | Sequence[complex] | Sequence[Sequence[complex]]
Matrix: TypeAlias = _Layout | Foreign
Readable: TypeAlias = Path | _Reader
Writable: TypeAlias = Path | _Writer
Listing: TypeAlias = Sequence[int] | Sequence[str] | _Dense


class ReadKeywords(TypedDict, total=False):
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    layout: (
        Literal[
            "csr",
            "csc",
            "coo",
            "coo-aos",
            "ell",
            "hell",
            "hyb",
            "sell",
            "dia",
            "bsr",
            "bsc",
            "bell",
            "mcsr",
            "dense",
            "same",
        ]
        | None
    )
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class WriteKeywords(TypedDict, total=False):
    rhs: Readable | Matrix | None
    layout: (
        Literal[
            "csr",
            "csc",
            "coo",
            "coo-aos",
            "ell",
            "hell",
            "hyb",
            "sell",
            "dia",
            "bsr",
            "bsc",
            "bell",
            "mcsr",
            "dense",
            "same",
        ]
        | None
    )
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    to_codec: str | None
    verify: bool | None
    output_name: str | None
    append: bool | None
    parts: int | None
    save_labels: Path | None
    fixture: bool | None
    fixture_columns: int | None
    x_order: Literal["row", "column"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class ConvertKeywords(TypedDict, total=False):
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    rhs: Readable | Matrix | None
    layout: (
        Literal[
            "csr",
            "csc",
            "coo",
            "coo-aos",
            "ell",
            "hell",
            "hyb",
            "sell",
            "dia",
            "bsr",
            "bsc",
            "bell",
            "mcsr",
            "dense",
            "same",
        ]
        | None
    )
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    to_codec: str | None
    verify: bool | None
    output_name: str | None
    append: bool | None
    parts: int | None
    save_labels: Path | None
    fixture: bool | None
    fixture_columns: int | None
    x_order: Literal["row", "column"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None
    replace_own_codec: bool


class GenerateKeywords(TypedDict, total=False):
    size: int | tuple[int, ...] | str | None
    points: Literal[3, 5, 7, 9, 27] | None
    unknowns: int | None
    bandwidth: int | None
    seed: int | None
    per_row: int | None
    edge_factor: int | None
    layout: (
        Literal[
            "csr",
            "csc",
            "coo",
            "coo-aos",
            "ell",
            "hell",
            "hyb",
            "sell",
            "dia",
            "bsr",
            "bsc",
            "bell",
            "mcsr",
            "dense",
            "same",
        ]
        | None
    )
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    to_codec: str | None
    verify: bool | None
    output_name: str | None
    append: bool | None
    parts: int | None
    save_labels: Path | None
    fixture: bool | None
    fixture_columns: int | None
    x_order: Literal["row", "column"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class JoinKeywords(TypedDict, total=False):
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    layout: (
        Literal[
            "csr",
            "csc",
            "coo",
            "coo-aos",
            "ell",
            "hell",
            "hyb",
            "sell",
            "dia",
            "bsr",
            "bsc",
            "bell",
            "mcsr",
            "dense",
            "same",
        ]
        | None
    )
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    to_codec: str | None
    verify: bool | None
    output_name: str | None
    append: bool | None
    parts: int | None
    save_labels: Path | None
    fixture: bool | None
    fixture_columns: int | None
    x_order: Literal["row", "column"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class InfoKeywords(TypedDict, total=False):
    header: bool | None
    entries: str | None
    shade: Literal["density", "magnitude", "sign"] | None
    solver: bool | None
    factor_time: float | None
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    rhs: Readable | Matrix | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    dtype: Any
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class VerifyKeywords(TypedDict, total=False):
    require: Sequence[str] | None
    symmetry_tol: float | None
    factor_time: float | None
    strict: bool | None
    ignore: Sequence[str] | None
    against: Readable | Matrix | None
    against_object: str | int | None
    rtol: float | None
    atol: float | None
    ignore_values: bool | None
    fingerprint: str | None
    operations: Sequence[str] | None
    triangle: Literal["lower", "upper"] | None
    assume_unit_diagonal: bool | None
    pivot_tol: float | None
    dtype: Any
    solution: Readable | Matrix | None
    rhs: Readable | Matrix | None
    residual_tol: float | None
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class DiffKeywords(TypedDict, total=False):
    rtol: float | None
    atol: float | None
    ignore_values: bool | None
    against_object: str | int | None
    strict: bool | None
    ignore: Sequence[str] | None
    limit: int | None
    shade: Literal["density", "magnitude", "sign"] | None
    output: Path | None
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class OperatorKeywords(TypedDict, total=False):
    algorithm: str | None
    tune: bool | None
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    layout: (
        Literal[
            "csr",
            "csc",
            "coo",
            "coo-aos",
            "ell",
            "hell",
            "hyb",
            "sell",
            "dia",
            "bsr",
            "bsc",
            "bell",
            "mcsr",
            "dense",
            "same",
        ]
        | None
    )
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class SolveKeywords(TypedDict, total=False):
    output: Path | None
    method: Literal["cg", "minres", "gmres", "bicgstab", "lu"] | None
    preconditioner: Literal["none", "jacobi", "ic0", "ilu0", "ilut", "amg", "schur"] | None
    compare: bool | None
    device: Literal["cpu", "cuda"] | None
    x0: Readable | Matrix | None
    restart: int | None
    rtol: float | None
    max_time: float | None
    max_iterations: int | None
    block: int | None
    coordinates: Readable | Matrix | None
    near_null: Readable | Matrix | None
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    rhs: Readable | Matrix | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class PreconditionerKeywords(TypedDict, total=False):
    block: int | None
    coordinates: Readable | Matrix | None
    near_null: Readable | Matrix | None
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class KnownLayoutKeywords(TypedDict, total=False):
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    dialect: Literal["rocsparse", "rocalution", "cusparse"] | None
    pad: bool | None
    dtype: Any
    index_type: Literal["u16", "i32", "i64"] | None
    pointer_type: Literal["i32", "i64"] | None
    base: Literal[0, 1] | None
    pitch_align: int | None
    hack_size: int | None
    reorder_rows: bool | None
    sort_window: int | None
    partition: Literal["auto", "user", "max"] | None
    ell_width: int | None
    slice_size: int | None
    block: tuple[int, int] | int | str | None
    order: Literal["row", "column"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class InputKeywords(TypedDict, total=False):
    from_codec: str | None
    object: str | int | None
    input_symmetry: Literal["general", "symmetric", "skew", "hermitian"] | None
    input_encoding: str | None
    row_labels: Path | None
    col_labels: Path | None
    input_arrays: str | None
    input_base: Literal[0, 1] | None
    input_columns: str | None
    input_decimal: Literal["point", "comma"] | None
    input_dialect: str | None
    input_dtype: Any
    input_header: bool | None
    input_label_columns: int | None
    input_missing: Literal["zero", "nan"] | None
    input_shape: tuple[int, int] | int | str | None
    input_skip: int | None
    input_totals: Literal["drop", "keep"] | None
    duplicates: Literal["sum", "keep", "error", "min", "max", "last"] | None
    transpose: bool | None
    conjugate: bool | None
    rows: str | slice | Listing | None
    cols: str | slice | Listing | None
    rows_like: Path | Matrix | Listing | None
    cols_like: Path | Matrix | Listing | None
    symmetrize: Literal["sum", "mean", "max", "pattern"] | None
    shift: float | None
    scale: str | float | None
    drop_below: float | None
    largest_component: bool | None
    drop_empty: Literal["rows", "cols", "both"] | None
    reorder: str | Listing | None
    seed: int | None
    triangle: Literal["lower", "upper"] | None
    drop_zeros: bool | None
    diagonal: Literal["keep", "add", "drop"] | None
    pattern: bool | None
    dtype: Any
    symmetry: Literal["general", "symmetric", "skew", "hermitian", "auto"] | None
    save_scaling: Path | None
    save_permutation: Path | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None
