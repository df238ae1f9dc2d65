"""What the report of `convert` says about each file of several."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """It holds the rows from `first_row` up to, but not including, `end_row`, counted from 0."""

    output: str
    first_row: int
    end_row: int
    nnz: int
    file_bytes: int
