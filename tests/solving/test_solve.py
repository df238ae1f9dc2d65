"""`spio solve` gets each class of system right, with no option but the coordinates."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.linalg import spsolve

import spio_cli
from spio_cli.solving import preconditioners, run
from tests.solving import systems
from tests.support import SPIO, random_matrix, save_mtx

FREE, POINTS = systems.beam(8, 2)
CLAMPED, CLAMPED_POINTS = systems.clamped_beam(8, 2)
AT_WALL = np.repeat(POINTS[:, 0] == 0, 3)
ON_FLOOR = np.repeat(POINTS[:, 2] == 0, 3)
POISSON = systems.poisson(6)
NEUMANN = systems.poisson(6, is_fixed=False)
NEGATED = (POISSON - sp.diags_array(2 * POISSON.diagonal() * (np.arange(216) == 77))).tocsr()
PENALTY = systems.with_penalty(FREE, AT_WALL)
PENALTY_LOAD = systems.load(FREE) + 1e21 * AT_WALL

SOLVABLE = {
    "clamped": (CLAMPED, CLAMPED_POINTS, "positive definite", "positive definite"),
    "six digits": (systems.printed(CLAMPED, 6), None, "positive definite", "positive definite"),
    "identity": (systems.with_identity_rows(FREE, AT_WALL), POINTS, "symmetric apart from identity rows", "rows 0, 1"),
    "penalty": (PENALTY, POINTS, "positive definite", "positive definite"),
    "stokes": (systems.stokes(8), None, "saddle point", "is a saddle point"),
    "convection": (systems.convection(16, 30), None, "nonsymmetric", "nonsingular"),
    "helmholtz": (systems.helmholtz(16), None, "symmetric indefinite", "indefinite"),
    "damped": (systems.helmholtz(16, 0.02), None, "complex symmetric", "not Hermitian"),
    "jumps": (systems.poisson(6, jump=1e6), None, "positive definite", "positive definite"),
    "negative": (-POISSON, None, "negative definite", "Negate A and b"),
    "two signs": (sp.block_diag([-POISSON, sp.eye_array(3)], format="csr"), None, "symmetric indefinite", "indefinite"),
    "negated": (NEGATED, None, "symmetric indefinite", "wrong sign in row 77"),
    "triangle": (sp.tril(POISSON, format="csr"), None, "triangular", "--input-symmetry"),
}
SINGULAR = {
    "free": (FREE, 6),
    "rollers": (systems.without(FREE, ON_FLOOR & (np.arange(len(ON_FLOOR)) % 3 == 2)), 3),
    "hinge": (systems.without(FREE, ON_FLOOR & AT_WALL), 1),
    "six digits": (systems.printed(FREE, 6), 6),
    "float32": (FREE.astype(np.float32), 6),
    "neumann": (NEUMANN, 1),
    "nonsymmetric": ((sp.diags_array(1 + systems.load(NEUMANN)) @ NEUMANN).tocsr(), 1),
    "zero row": (sp.block_diag([POISSON, sp.csr_array((1, 1))], format="csr"), 1),
}


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """A large system is not factorised before the tries."""
    if request.param == "large":
        monkeypatch.setattr(run, "_GLANCE_ENTRIES", 0)
    return request.param


def assert_close(x, exact):
    assert np.linalg.norm(x - exact) <= 1e-5 * np.linalg.norm(exact)


@pytest.mark.parametrize("name", SOLVABLE)
def test_system_is_named_and_solved_and_the_scipy_lines_solve_it_too(name, size):
    matrix, points, kind, words = SOLVABLE[name]
    b = {"penalty": PENALTY_LOAD, "identity": PENALTY_LOAD / np.where(AT_WALL, 1e30, 1)}.get(name, systems.load(matrix))
    found = spio_cli.solve(matrix, b, coordinates=points)
    evening = sp.diags_array(1 / abs(matrix).max(axis=1).toarray().ravel())  # or SciPy itself loses digits
    exact = spsolve((evening @ matrix).tocsc(), evening @ b)
    assert_close(found.x, exact)
    names = {"A": matrix, "b": b, "coordinates": points}
    exec("\n".join(found.scipy_lines), names)
    assert_close(names["x"], exact)
    if size == "small":
        assert (found.kind, found.null_vectors, found.consistent) == (kind, 0, True)
        assert words in " ".join(found.diagnosis)
        assert "may lose" not in " ".join(found.diagnosis)
        assert spio_cli.info(matrix, solver=True).solver.kind == kind


@pytest.mark.parametrize("name", SINGULAR)
def test_null_vectors_are_counted_and_an_inconsistent_b_is_not_solved(name, size):
    matrix, count = SINGULAR[name]
    b = systems.load(matrix)
    found = spio_cli.solve(matrix, b)
    assert (found.solved, found.x, found.best) == (False, None, None)
    assert (found.null_vectors, found.consistent) == (count, False)
    assert ("within rounding" in " ".join(found.diagnosis)) == (name in ("six digits", "float32"))
    assert found.diagnosis == spio_cli.info(matrix, solver=True, rhs=b).solver.diagnosis
    assert not spio_cli.verify(matrix, require=["positive-definite"]).ok


@pytest.mark.parametrize("name", SINGULAR)
def test_consistent_singular_system_is_solved(name):
    matrix, count = SINGULAR[name]
    b = matrix @ systems.load(matrix)
    found = spio_cli.solve(matrix, b)
    assert (found.null_vectors, found.consistent) == (count, True)
    assert np.linalg.norm(b - matrix @ found.x) <= 1e-8 * np.linalg.norm(b)


def test_short_values_are_exact_and_a_slender_clamped_beam_is_definite():
    barely_fixed = sp.diags_array([-np.ones(99), [1.00001, *[2] * 98, 1], -np.ones(99)], offsets=[-1, 0, 1])
    for matrix in (barely_fixed, systems.printed(systems.clamped_beam(40, 2)[0], 6)):
        assert spio_cli.verify(matrix, require=["positive-definite"]).ok


@pytest.mark.parametrize("modulus", [1.1e9, 1.7e9, 2.9e9])
def test_six_digits_on_a_regular_mesh_tell_a_free_beam_from_a_slender_clamped_one(modulus):
    exact, points = systems.beam(60, 2, moduli=(modulus, modulus))
    free = systems.printed(exact, 6)
    clamped = systems.without(free, np.repeat(points[:, 0] == 0, 3))
    assert [spio_cli.info(matrix, solver=True).solver.null_vectors for matrix in (free, clamped)] == [6, 0]


@settings(max_examples=25)
@given(size=st.integers(2, 40), density=st.sampled_from([0.03, 0.08]), seed=st.integers(0, 99))
def test_null_vectors_are_never_overcounted_nor_a_consistent_b_refused(size, density, seed):
    matrix = random_matrix(size, size, density, seed=seed)
    solver = spio_cli.info(matrix, solver=True, rhs=matrix @ systems.load(matrix)).solver
    nullity = size - np.linalg.matrix_rank(matrix.toarray())
    assert solver.consistent is not False
    assert solver.null_vectors == nullity or (solver.null_vectors < nullity and "at least" in str(solver.diagnosis))


def test_penalty_rows_hide_no_wrong_x():
    one_step = PENALTY_LOAD / PENALTY.diagonal()
    report = spio_cli.verify(PENALTY, solution=one_step, rhs=PENALTY_LOAD)
    assert report.residual.relative_residual < 1e-8 and not report.ok
    exact = spsolve(PENALTY.tocsc(), PENALTY_LOAD)
    assert spio_cli.verify(PENALTY, solution=exact, rhs=PENALTY_LOAD).ok
    for method in ("cg", "minres", "gmres", "bicgstab"):
        assert_close(spio_cli.solve(PENALTY, PENALTY_LOAD, method=method, preconditioner="ic0", x0=one_step).x, exact)


def test_unstable_factors_are_named_by_solve_and_by_verify():
    side = sp.diags_array([-8.0, 2, 6], offsets=[-1, 0, 1], shape=(60, 60))
    matrix = sp.kronsum(side, side.T, format="csr")
    assert spio_cli.solve(matrix, preconditioner="ilu0").tries[0].status == "unstable factors"
    assert [finding.rule for finding in spio_cli.verify(matrix, operations=["ilu0"]).findings] == ["unstable_factors"]


@pytest.mark.parametrize(
    ("matrix", "options", "status"),
    [
        (POISSON, {"max_iterations": 2}, "out of iterations"),
        (POISSON, {"max_time": 1e-6}, "out of time"),
        (POISSON, {"rtol": 1e-30}, "stalled"),
        (POISSON, {"preconditioner": "schur"}, "unsuited"),
        (NEGATED, {"method": "cg"}, "indefinite"),
        (sp.csr_array(np.roll(np.eye(300), 1, axis=0)), {"method": "gmres", "preconditioner": "none"}, "stalled"),
        (sp.csr_array([[0.0, 1], [1, 0]]), {"preconditioner": "ilu0"}, "zero pivot"),
    ],
)
def test_failure_has_its_reason(matrix, options, status):
    found = spio_cli.solve(matrix, np.eye(matrix.shape[0])[0], **{"preconditioner": "jacobi"} | options)
    assert (found.solved, found.tries[0].status) == (False, status)


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGUSR1), "crashed"),
        (lambda: os.write(2, b"flood\n" * 99) / 0, "crashed"),
        (lambda: time.sleep(60), "out of time"),
        (lambda: np.empty(1 << 58), "out of memory"),
    ],
)
def test_bad_try_ends_only_itself(monkeypatch, capfd, fault, status):
    spio_cli.solve(POISSON, preconditioner="amg")  # so that no kernel is compiled against the clock
    monkeypatch.setattr(preconditioners, "ic0", lambda _: fault())
    found = spio_cli.solve(POISSON, max_time=1)
    assert [each.status for each in found.tries] == [status, "solved"]
    assert capfd.readouterr() == ("", "")


def test_ctrl_c_ends_a_try_that_hangs(tmp_path):
    script = (
        "import os, sys, time; from spio_cli.solving import preconditioners; from spio_cli.__main__ import run\n"
        "os.set_inheritable(out := os.dup(1), True)\n"
        "preconditioners.ic0 = lambda _: (os.write(out, b'.'), time.sleep(60))\n"
        "run()"
    )
    command = [SPIO[0], "-c", script, "solve", save_mtx(tmp_path / "a.mtx", POISSON)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(1) == b"."
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10)[0] == b""  # the pipe ends only when the try has
        assert process.returncode == 130


def test_command_ranks_writes_and_draws(spio):
    b = np.stack([systems.load(CLAMPED), np.zeros(CLAMPED.shape[0]), systems.load(CLAMPED, 1)], axis=1)
    np.save("f.npy", b)
    np.savetxt("nodes.txt", CLAMPED_POINTS, fmt="%d")
    options = ("--coordinates", "nodes.txt", "--compare", "--plot", "history.svg", "-o", "x.npy", "--json")
    record = spio("solve", save_mtx("K.mtx", CLAMPED), "f.npy", *options).record
    assert_close(np.load("x.npy"), np.linalg.solve(CLAMPED.toarray(), b))
    seconds = [each["setup_seconds"] + each["solve_seconds"] for each in record["tries"]]
    assert len(seconds) == 5 and record["best"] == np.argmin(seconds)
    assert record["tries"][record["best"]]["rank"] == 1
    assert "cg + amg" in Path("history.svg").read_text()


def test_command_says_when_it_made_up_b_and_reads_one_from_a_pipe(spio):
    assert "seeded vector" in spio("solve", save_mtx("a.mtx", POISSON)).out
    assert spio("solve", "a.mtx", "--json").record["error"] < 1e-6
    spio_cli.write(NEUMANN, "n.petsc", rhs=np.ones(216))
    result = spio("solve", "-", "-o", "x.npy", stdin=Path("n.petsc").read_bytes(), code=1)
    assert "not consistent" in result.out and not Path("x.npy").exists()


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("a.mtx -o x.npy", 2, "no right-hand side"),
        ("a.mtx b.npy -o b.npy", 2, "would write over it"),
        ("a.mtx b.npy -o a.mtx", 2, "would write over it"),
        ("a.mtx b.npy --rhs b.npy", 2, "given twice"),
        ("a.mtx nan.npy", 4, "NaNs"),
        ("a.mtx --method cg --preconditioner ilu0", 2, "symmetric preconditioner"),
        ("a.mtx --method lu --device cuda", 2, "GPU"),
        ("a.mtx --coordinates points.npy", 2, "does not fit 216 unknowns"),
        ("a.mtx --block 5", 2, "does not divide"),
        ("lower.mtx --method cg", 4, "needs a symmetric"),
        ("b.npy", 4, "square"),
    ],
)
def test_refusal_names_its_cause(spio, words, code, cause):
    save_mtx("a.mtx", POISSON)
    save_mtx("lower.mtx", sp.tril(POISSON))
    for name, array in {"b": np.ones(216), "nan": np.full(216, np.nan), "points": np.ones((50, 3))}.items():
        np.save(name, array)
    assert cause in spio("solve", *words.split(), code=code).err


@pytest.mark.parametrize("name", ["jacobi", "ic0", "ilu0", "ilut"])
def test_preconditioner_inverts_what_it_drops_nothing_of(name):
    offsets = [0] if name == "jacobi" else [-1, 0, 1]
    matrix = sp.diags_array([-3.0 if offset == 0 else 1.0 for offset in offsets], offsets=offsets, shape=(6, 6))
    r = np.arange(6) + 1j
    np.testing.assert_allclose(spio_cli.preconditioner(matrix, name) @ r, np.linalg.solve(matrix.toarray(), r))


@pytest.mark.parametrize(
    ("other", "hint"),
    [
        (systems.printed(POISSON, 6), "only by rounding; --rtol 1e-05"),
        (POISSON.astype(np.float32), "only by rounding; --rtol 1e-07"),
        (POISSON * (1 + 3e-16), "only by rounding; --rtol 1e-14"),
        (sp.tril(POISSON), "lower triangle"),
        (POISSON * (1 + 1e-9), None),
    ],
)
def test_diff_names_rounding_and_triangles(other, hint):
    for pair in ((POISSON, other), (other, POISSON)):
        found = spio_cli.diff(*pair).hint
        assert hint in found if hint else "rounding" not in str(found)
