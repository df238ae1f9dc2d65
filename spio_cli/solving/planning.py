"""Which recipes to try on a system, and in which order."""

import numpy as np

from spio_cli.analysis.solver.examination import Examination
from spio_cli.analysis.solver.nature import Kind
from spio_cli.analysis.solver.ordering import Limits, affordable_order
from spio_cli.core.errors import RequestError
from spio_cli.solving import recipes
from spio_cli.solving.options import SolveOptions
from spio_cli.solving.recipes import LU, METHODS, PRECONDITIONERS, Recipe
from spio_cli.solving.setting import Setting

_MULTIGRID_ROWS = 20_000  # from which it repays its set-up
_DOMINANCE = 1.9  # a row's weight over its diagonal, below which Jacobi converges in some tens of iterations
_QUICK_LU_SECONDS = 5  # as predicted, which is on the careful side
_QUICK_LU_ENTRIES = 800_000


def planned(setting: Setting, examination: Examination, wanted: SolveOptions) -> list[Recipe]:
    is_symmetric = setting.nature.is_symmetric
    if wanted.method and METHODS[wanted.method].needs_symmetry and not is_symmetric:
        message = f"{wanted.method} needs a symmetric or Hermitian matrix, and this one is {setting.nature.kind}"
        raise RequestError(message, hint="leave out --method, or take gmres")
    listed = [
        recipe
        for recipe in _for_class(setting, examination)
        if (is_symmetric or not METHODS[recipe.method].needs_symmetry)
        and (wanted.device == "cpu" or recipe.runs_on_gpu)
    ]
    if wanted.method == "lu" or (wanted.method and wanted.preconditioner):
        return [Recipe(wanted.method, wanted.preconditioner or "none")]
    if wanted.method:
        needs_symmetry = METHODS[wanted.method].needs_symmetry
        names = [each.preconditioner for each in listed if each != LU]
        listed = [
            Recipe(wanted.method, name) for name in names if PRECONDITIONERS[name].is_symmetric or not needs_symmetry
        ]
    elif name := wanted.preconditioner:
        listed = [each for each in listed if each != LU and each.preconditioner == name] or [Recipe("gmres", name)]
    return list(dict.fromkeys(listed))


def _for_class(setting: Setting, examination: Examination) -> list[Recipe]:
    kind = examination.kind
    if setting.nature.may_be_definite and not examination.verdict.is_indefinite:
        # Without factors, nothing rules out that it is indefinite, as Helmholtz's equation is.
        rest = (LU,) if examination.verdict.singular is not None else recipes.INDEFINITE
        return [*_first_for_definite(setting), *recipes.DEFINITE, *rest]
    by_kind: dict[Kind | None, tuple[Recipe, ...]] = {
        Kind.SADDLE_POINT: recipes.SADDLE_POINT,
        Kind.IDENTITY_ROWS: recipes.NEARLY_DEFINITE,
        Kind.INDEFINITE: recipes.INDEFINITE,
        Kind.COMPLEX_SYMMETRIC: (*recipes.INDEFINITE, *recipes.GENERAL),
    }
    # The examination has just factorised it in a moment.
    is_small = examination.verdict.singular is False and kind not in (Kind.SADDLE_POINT, Kind.IDENTITY_ROWS)
    is_lu_first = is_small or (kind in (Kind.INDEFINITE, Kind.COMPLEX_SYMMETRIC) and _fills_little(setting))
    return [*([LU] if is_lu_first else []), *by_kind.get(kind, recipes.GENERAL)]


def _fills_little(setting: Setting) -> bool:
    """As on a plane mesh, where ILUT would keep nearly as much, and take longer."""
    matrix = setting.system.nonzeros
    try:
        if is_small_enough := matrix.nnz <= _QUICK_LU_ENTRIES:
            affordable_order(matrix, Limits(_QUICK_LU_SECONDS, setting.context), exchanges_rows=False)
    except RequestError:
        return False
    return is_small_enough


def _first_for_definite(setting: Setting) -> list[Recipe]:
    survey = setting.system.survey
    if setting.modes.near_null is not None:
        return []
    if (survey.weight < _DOMINANCE * np.abs(survey.diagonal)).all():
        return [Recipe("cg", "jacobi")]
    # Multigrid does poorly on an elastic body whose rigid motions it is not told.
    if setting.system.shape[0] < _MULTIGRID_ROWS or setting.block > 1:
        return [Recipe("cg", "ic0")]
    return []
