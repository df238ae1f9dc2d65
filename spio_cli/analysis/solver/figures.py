"""All the figures of `info --solver`."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import norm

from spio_cli.analysis.solver.diagnosis import diagnose
from spio_cli.analysis.solver.examination import Examination
from spio_cli.analysis.solver.factorisation import judge
from spio_cli.analysis.solver.nature import nature_of
from spio_cli.analysis.solver.report import Solver
from spio_cli.analysis.solver.system import System, some_rows
from spio_cli.core.arrays import Array
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.matrix.band import cut
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import GRAIN, Span


def solver_figures(matrix: Matrix, b: Array | None, *, factor_time: float, base: int) -> Solver:
    """b has a column for each right-hand side. The sentences count rows from `base`."""
    system = System(matrix, "--solver")
    if not system.is_square:
        return figures_of(system, None, base=base)
    nature = nature_of(system) if system.is_finite and system.shape[0] else None
    return figures_of(system, Examination(system, nature, judge(system, factor_time, counts_null=True), b), base=base)


def figures_of(system: System, examination: Examination | None, *, base: int) -> Solver:
    """Only a square matrix has an examination."""
    any_shape = system.context.threads.meanwhile(partial(_of_any_shape, system), work=system.stored.nnz)
    if examination:
        figures = _of_symmetry(system)
        figures["fill"] = system.fill()
        figures |= _of_components(system)
        figures |= any_shape()
        figures |= _of_factors(examination)
    else:
        figures = any_shape() | {"not_factorised": "the matrix is not square"}
    solver = Solver(**figures)
    return replace(solver, diagnosis=list(diagnose(solver, system, examination, base=base)))


def _first(numbers: Array) -> list[int]:
    return list(numbers[:PLACES_KEPT].tolist())


def _of_any_shape(system: System) -> dict[str, Any]:
    filled = np.flatnonzero(np.diff(system.sizes.indptr))
    sizes = np.maximum.reduceat(system.sizes.data, system.sizes.indptr[filled]) if len(filled) else np.empty(0)
    with np.errstate(all="ignore"):
        spread = float(sizes.max() / sizes.min()) if len(filled) and system.is_finite else None
    return {
        "zero_rows": len(system.zero_rows),
        "first_zero_rows": _first(system.zero_rows),
        "zero_cols": len(system.zero_cols),
        "first_zero_cols": _first(system.zero_cols),
        "structural_rank": system.shape[0] - len(system.unmatched_rows),
        "unmatched_rows": _first(system.unmatched_rows),
        "unmatched_cols": _first(system.unmatched_cols),
        "row_scale": spread,
        "smallest_rows": _first(filled[_least(sizes)]) if spread else [],
        "largest_rows": _first(filled[_least(-sizes)]) if spread else [],
    }


def _least(numbers: Array) -> Array:
    """The positions of the least few, with the earlier first among equals."""
    if len(numbers) <= PLACES_KEPT:
        return np.argsort(numbers, kind="stable")
    candidates = np.flatnonzero(numbers <= np.partition(numbers, PLACES_KEPT)[PLACES_KEPT])
    return candidates[np.argsort(numbers[candidates], kind="stable")[:PLACES_KEPT]]


def _of_components(system: System) -> dict[str, Any]:
    labels = system.component_of_rows
    sizes = np.bincount(labels)
    strong_sizes = np.bincount(system.strong_component_of_rows())
    floating = system.floating_components

    def first_rows(components: Array) -> list[int]:
        return [int(np.argmax(labels == component)) for component in components[:PLACES_KEPT]]

    return {
        "components": len(sizes),
        "component_sizes": _first(sizes[_least(-sizes)]),
        "component_rows": first_rows(_least(-sizes)),
        "strong_components": len(strong_sizes),
        "strong_component_sizes": _first(strong_sizes[_least(-strong_sizes)]),
        "floating_components": len(floating),
        "floating_rows": first_rows(floating),
    }


class _Asymmetry(NamedTuple):
    """Of A − Aᵀ in some rows."""

    norm: float
    entries: int
    largest: float
    position: tuple[int, int]


def _of_symmetry(system: System) -> dict[str, Any]:
    if not system.is_finite:
        return {}
    matrix = system.stored
    transposed = system.transposed

    def in_rows(span: Span) -> _Asymmetry | None:
        first, last = span
        difference = some_rows(matrix, first, last) - some_rows(transposed, first, last)
        if not difference.nnz:
            return None
        sizes = np.abs(difference.data)
        worst = int(np.argmax(sizes))
        row = first + int(np.searchsorted(difference.indptr, worst, "right")) - 1
        return _Asymmetry(_norm(sizes), difference.nnz, sizes[worst], (row, int(difference.indices[worst])))

    spans = [] if transposed is matrix else cut(matrix.indptr, GRAIN)
    parts = list(filter(None, system.context.in_order(in_rows, spans)))
    if not parts:
        return {"asymmetry": 0.0, "asymmetric_entries": 0}
    return {
        "asymmetry": math.hypot(*(part.norm for part in parts)) / _norm(matrix.data),
        "asymmetric_entries": sum(part.entries for part in parts),
        "most_asymmetric": max(parts, key=lambda part: part.largest).position,
    }


def _norm(values: Array) -> float:
    """Unlike NumPy's, it does not overflow on the way."""
    return float(norm(values, check_finite=False))


def _of_factors(examination: Examination) -> dict[str, Any]:
    verdict = examination.verdict
    obstacle = verdict.obstacle
    return {
        "positive_definite": verdict.positive_definite,
        "singular": verdict.singular,
        "condition": verdict.condition,
        "scaled_condition": verdict.scaled_condition,
        "kind": examination.kind,
        "null_vectors": examination.null_vectors,
        "consistent": examination.is_consistent,
        "not_factorised": obstacle and "; ".join(filter(None, [obstacle.message, obstacle.hint])),
    }
