"""The key `solver` of `info`'s report. Rows and columns count from 0, and what is not known is None."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Solver:
    """Each list has the first few, or the most extreme few. The figures with a default need a square matrix."""

    zero_rows: int
    first_zero_rows: list[int]
    zero_cols: int
    first_zero_cols: list[int]
    structural_rank: int
    unmatched_rows: list[int]
    unmatched_cols: list[int]
    row_scale: float | None
    smallest_rows: list[int]
    largest_rows: list[int]
    components: int | None = None
    component_sizes: list[int] = field(default_factory=list)
    component_rows: list[int] = field(default_factory=list)  # the first of each of those
    strong_components: int | None = None
    strong_component_sizes: list[int] = field(default_factory=list)
    floating_components: int | None = None
    floating_rows: list[int] = field(default_factory=list)  # the first of each
    asymmetry: float | None = None
    asymmetric_entries: int | None = None
    most_asymmetric: tuple[int, int] | None = None
    fill: int | None = None
    positive_definite: bool | None = None
    singular: bool | None = None
    condition: float | None = None
    scaled_condition: float | None = None
    kind: str | None = None
    null_vectors: int | None = None
    consistent: bool | None = None
    not_factorised: str | None = None  # why some of the factors' figures are unknown
    diagnosis: list[str] = field(default_factory=list)
