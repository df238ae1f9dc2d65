"""Systems on which a verdict or the printed lines could mislead."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli

NEUMANN = np.array([[1.0, -1, 0], [-1, 2, -1], [0, -1, 1]])
CHAIN = sp.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(40, 40)).tocsr()


@pytest.mark.parametrize(("load", "is_consistent"), [([1, 1, 1], False), ([1, 0, -1], True)])
def test_a_penalty_does_not_hide_an_unbalanced_load(load, is_consistent):
    report = spio_cli.solve(sp.block_diag([NEUMANN, [[1e30]]]), np.array([*load, 1e30]))
    assert (report.consistent, report.solved) == (is_consistent, is_consistent)


def test_a_triangle_with_a_full_diagonal_is_solved_however_ill_its_condition():
    matrix = sp.diags_array([1.0, -2], offsets=[0, 1], shape=(60, 60))
    np.testing.assert_allclose(spio_cli.solve(matrix, np.eye(60)[-1]).x, 2.0 ** np.arange(59, -1, -1))


def test_a_diagonal_of_both_signs_is_indefinite():
    assert spio_cli.solve(np.diag([1.0, 2, -3, -4, 5, -6]), np.ones(6)).kind == "symmetric indefinite"


@pytest.mark.parametrize(
    ("matrix", "b", "method"),
    [(sp.csr_array([[2.0, 1, 0], [0, 0, 0], [1, 0, 3]]), np.array([1.0, 0, 2]), "lu"), (CHAIN, np.eye(40, 2), "cg")],
)
def test_the_printed_lines_solve_a_singular_system_and_several_at_once(matrix, b, method):
    names = {"A": matrix, "b": b}
    exec("\n".join(spio_cli.solve(matrix, b, method=method).scipy_lines), names)
    np.testing.assert_allclose(matrix @ names["x"], b, atol=1e-6)


def test_a_plot_replaces_only_a_picture(spio):
    spio_cli.write(CHAIN, "a.mtx")
    Path("link.png").symlink_to("a.mtx")
    assert "no picture" in spio("solve", "a.mtx", "--plot", "link.png", code=2).err
