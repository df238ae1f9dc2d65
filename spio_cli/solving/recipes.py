"""The methods and the preconditioners, and which of them suit each class of system. No NumPy here."""

from typing import NamedTuple


class Loop(NamedTuple):
    """A method. Its function has this name in `krylov.py`."""

    name: str
    petsc: str
    patience: int  # iterations without progress, after which it has stalled
    vectors: int  # that it works with, apart from a basis
    needs_symmetry: bool = False


class Preconditioner(NamedTuple):
    """The function that builds it has this name in `preconditioners.py`."""

    name: str
    petsc: str
    patience: int = 2000
    is_symmetric: bool = True  # and definite, if the matrix is
    runs_on_gpu: bool = False
    needs_pyamg: bool = False


_METHODS = (
    Loop("cg", "-ksp_type cg -ksp_norm_type unpreconditioned", patience=2000, vectors=3, needs_symmetry=True),
    Loop("minres", "-ksp_type minres", patience=1000, vectors=7, needs_symmetry=True),
    Loop("gmres", "-ksp_type gmres", patience=150, vectors=2),
    Loop("bicgstab", "-ksp_type bcgs", patience=500, vectors=5),
    Loop("lu", "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type superlu", patience=3, vectors=2),
)
_PRECONDITIONERS = (
    Preconditioner("none", "-pc_type none", runs_on_gpu=True),
    Preconditioner("jacobi", "-pc_type jacobi -pc_jacobi_abs", runs_on_gpu=True),
    Preconditioner("ic0", "-pc_type icc"),
    Preconditioner("ilu0", "-pc_type ilu", is_symmetric=False),
    Preconditioner(
        "ilut",
        "-pc_type ilu -pc_factor_mat_solver_type superlu -mat_superlu_ilu_droptol 1e-3 -mat_superlu_ilu_fillfactor 20 "
        "-mat_superlu_colperm MMD_AT_PLUS_A -mat_superlu_diagpivotthresh 0.01 -mat_superlu_rowperm NOROWPERM",
        patience=100,
        is_symmetric=False,
    ),
    Preconditioner("amg", "-pc_type gamg", patience=200, runs_on_gpu=True, needs_pyamg=True),
    Preconditioner(
        "schur",
        "-pc_type fieldsplit -pc_fieldsplit_detect_saddle_point -pc_fieldsplit_type schur "
        "-pc_fieldsplit_schur_fact_type diag -pc_fieldsplit_schur_precondition selfp -fieldsplit_0_ksp_type preonly "
        "-fieldsplit_0_pc_type gamg -fieldsplit_1_ksp_type preonly -fieldsplit_1_pc_type jacobi",
        patience=300,
        runs_on_gpu=True,
        needs_pyamg=True,
    ),
)
METHODS = {each.name: each for each in _METHODS}
PRECONDITIONERS = {each.name: each for each in _PRECONDITIONERS}


class Recipe(NamedTuple):
    method: str
    preconditioner: str = "none"

    @property
    def label(self) -> str:
        return "lu" if self.method == "lu" else f"{self.method} + {self.preconditioner}"

    @property
    def runs_on_gpu(self) -> bool:
        return self.method != "lu" and PRECONDITIONERS[self.preconditioner].runs_on_gpu


LU = Recipe("lu")
_ILUT = Recipe("gmres", "ilut")

# Each list has first what is likely to be cheapest.
DEFINITE = (Recipe("cg", "amg"), Recipe("cg", "ic0"), Recipe("cg", "jacobi"), Recipe("cg"))
INDEFINITE = (_ILUT, LU, Recipe("minres", "jacobi"))
NEARLY_DEFINITE = (Recipe("gmres", "amg"), Recipe("bicgstab", "ilu0"), _ILUT, LU, Recipe("bicgstab", "jacobi"))
SADDLE_POINT = (Recipe("minres", "schur"), Recipe("gmres", "schur"), LU, _ILUT, Recipe("minres", "jacobi"))
GENERAL = (
    Recipe("gmres", "ilu0"),
    _ILUT,
    LU,
    Recipe("bicgstab", "ilu0"),
    Recipe("bicgstab", "jacobi"),
    Recipe("gmres", "amg"),
    Recipe("gmres", "jacobi"),
)
