"""The figures of `info` by short names, for --fields, --where and --sort. No NumPy here."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli.codecs.names import stem_of

if TYPE_CHECKING:
    from spio_cli.analysis.report import Info

COST_NAMES = (
    "csr", "coo", "ell", "hell-32", "hell-64", "hell-reordered", "hyb-auto", "hyb-max", "hyb-smallest", "dia", "bsr",
)  # fmt: skip


class Field(NamedTuple):
    kind: type
    meaning: str
    source: "str | Callable[[Info], Any]"  # a key of the JSON with dots, or a function

    @property
    def needs_solver(self) -> bool:
        return isinstance(self.source, str) and self.source.startswith("solver.")

    def value_in(self, info: "Info") -> Any:
        """None where it was not computed, or does not apply."""
        if not isinstance(self.source, str):
            return self.source(info)
        value: Any = info
        for key in self.source.split("."):
            value = value.get(key) if isinstance(value, dict) else value and getattr(value, key)
        return value


def _name(info: "Info") -> str:
    return stem_of(os.path.basename(os.path.normpath(info.file)))


def _variation(lengths: str, info: "Info") -> float | None:
    found = getattr(info.structure, lengths, None)
    return found.deviation / found.mean if found and found.mean else None


def _bandwidth(info: "Info") -> int | None:
    return max(info.structure.lower_bandwidth, info.structure.upper_bandwidth) if info.structure else None


def _advised(info: "Info") -> str | None:
    return info.advice.layout if info.advice and not info.is_vector else None


def _bytes_in(name: str, info: "Info") -> int | None:
    return next((cost.bytes for cost in info.costs or () if cost.name == name), None)


def _length_fields(axis: str, noun: str) -> Iterator[tuple[str, Field]]:
    lengths = f"{axis}_lengths"
    yield f"{axis}_min", Field(int, f"entries in the shortest {noun}", f"structure.{lengths}.min")
    yield f"{axis}_median", Field(float, f"the median length of a {noun}", f"structure.{lengths}.median")
    yield f"{axis}_mean", Field(float, f"the mean length of a {noun}", f"structure.{lengths}.mean")
    yield f"{axis}_max", Field(int, f"entries in the longest {noun}", f"structure.{lengths}.max")
    yield (
        f"{axis}_cv",
        Field(float, "the standard deviation of those lengths over their mean", partial(_variation, lengths)),
    )
    yield f"empty_{axis}s", Field(int, f"{noun}s without an entry", f"structure.{lengths}.empty")


def _cost_fields() -> Iterator[tuple[str, Field]]:
    for name in COST_NAMES:
        yield (
            f"{name.replace('-', '_')}_bytes",
            Field(int, f"the size of its arrays as {name}", partial(_bytes_in, name)),
        )


FIELDS = {
    "file": Field(str, "the path", "file"),
    "name": Field(str, "the file's name, without folder and extension", _name),
    "kind": Field(str, "the kind of problem, from a SuiteSparse header", "metadata.kind"),
    "codec": Field(str, "the file format", "codec"),
    "layout": Field(str, "the layout that the file stores", "layout"),
    "file_bytes": Field(int, "the size of the file", "file_bytes"),
    "is_vector": Field(bool, "whether it is a vector", "is_vector"),
    "rows": Field(int, "the number of rows", "rows"),
    "cols": Field(int, "the number of columns", "cols"),
    "nnz": Field(int, "the entries of the full matrix", "nnz"),
    "stored": Field(int, "the entries or slots in the file", "stored"),
    "dtype": Field(str, "the value type; bool for a pattern", "dtype"),
    "symmetry": Field(str, "the symmetry that the file declares", "symmetry"),
    "density": Field(float, "the share of positions that hold an entry", "structure.density"),
    **dict(_length_fields("row", "row")),
    **dict(_length_fields("col", "column")),
    "bandwidth": Field(int, "the greatest distance of an entry from the diagonal", _bandwidth),
    "diagonals": Field(int, "diagonals that hold an entry", "structure.diagonals"),
    "pattern_symmetry": Field(float, "the share of entries whose mirror is stored", "structure.pattern_symmetry"),
    "numerical_symmetry": Field(float, "the share whose mirror has the same value", "structure.numerical_symmetry"),
    "missing_diagonal": Field(int, "diagonal entries that are not stored", "structure.missing_diagonal"),
    "block_size": Field(int, "the side of its natural blocks", "structure.block_size"),
    "min": Field(float, "the least value", "values.min"),
    "max": Field(float, "the greatest value", "values.max"),
    "zeros": Field(int, "stored zeros", "values.zeros"),
    "nans": Field(int, "values that are NaN", "values.nans"),
    "infinities": Field(int, "values that are infinite", "values.infinities"),
    "norm_1": Field(float, "the largest sum of magnitudes in a column", "values.norm_1"),
    "norm_inf": Field(float, "the largest sum of magnitudes in a row", "values.norm_inf"),
    "norm_frobenius": Field(float, "the Frobenius norm", "values.norm_frobenius"),
    "dominance": Field(str, "diagonal dominance by rows: strict, weak or none", "values.dominance"),
    "narrowest_dtype": Field(str, "the smallest type that holds every value", "values.narrowest_dtype"),
    **dict(_cost_fields()),
    "advice": Field(str, "the layout that is advised for SpMV on a GPU", _advised),
    "fingerprint": Field(str, "the hash of the matrix", "fingerprint"),
    "components": Field(int, "pieces that no entry connects", "solver.components"),
    "structural_rank": Field(int, "the highest rank that any values could give", "solver.structural_rank"),
    "fill": Field(int, "entries of the Cholesky factor, in this order", "solver.fill"),
    "positive_definite": Field(bool, "whether it is positive definite", "solver.positive_definite"),
    "singular": Field(bool, "whether it is singular", "solver.singular"),
    "condition": Field(float, "an estimate of the condition number", "solver.condition"),
}
