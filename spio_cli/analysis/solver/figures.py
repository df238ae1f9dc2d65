"""All the figures of `info --solver`."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import norm

from spio_cli.analysis.solver.diagnosis import diagnose
from spio_cli.analysis.solver.factorisation import judge
from spio_cli.analysis.solver.fill import graph_counts, pattern_of
from spio_cli.analysis.solver.report import Solver
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.matrix.matrix import Matrix


def solver_figures(matrix: Matrix, *, factor_time: float, base: int) -> Solver:
    """The sentences count rows from `base`."""
    system = System(matrix, "--solver")
    # SciPy's copies and the kernels give up the GIL, so the pairing can go on beside the other figures.
    any_shape = matrix.context.threads.meanwhile(partial(_of_any_shape, system), work=matrix.nnz)
    if system.is_square:
        figures = _of_symmetry(system) | _of_components(system)
        figures["fill"] = _fill(system)
        figures |= any_shape()
        figures |= _of_factors(system, factor_time)
    else:
        figures = any_shape() | {"not_factorised": "the matrix is not square"}
    solver = Solver(**figures)
    return replace(solver, diagnosis=list(diagnose(solver, system, base=base)))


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


def _fill(system: System) -> int:
    graph = system.stored
    if not system.has_symmetric_pattern:
        graph = pattern_of(system.stored) + pattern_of(system.transposed)
    return int(graph_counts(graph).sum())


def _of_symmetry(system: System) -> dict[str, Any]:
    if not system.is_finite:
        return {}
    matrix = system.stored
    difference = None if system.transposed is matrix else matrix - system.transposed
    if difference is None or not difference.nnz:
        return {"asymmetry": 0.0, "asymmetric_entries": 0}
    worst = int(np.argmax(np.abs(difference.data)))
    row = int(np.searchsorted(difference.indptr, worst, "right")) - 1
    return {
        "asymmetry": float(norm(difference.data, check_finite=False) / norm(matrix.data, check_finite=False)),
        "asymmetric_entries": difference.nnz,
        "most_asymmetric": (row, int(difference.indices[worst])),
    }


def _of_factors(system: System, seconds: float) -> dict[str, Any]:
    verdict = judge(system, seconds)
    obstacle = verdict.obstacle
    return {
        "positive_definite": verdict.positive_definite,
        "singular": verdict.singular,
        "condition": verdict.condition,
        "not_factorised": obstacle and "; ".join(filter(None, [obstacle.message, obstacle.hint])),
    }
