"""Solve the system in a PETSc file with the options that follow its name, and print the outcome as JSON."""

import json
import sys
import time

import petsc4py

petsc4py.init(sys.argv[1:])
from petsc4py import PETSc  # noqa: E402

viewer = PETSc.Viewer().createBinary(sys.argv[1])
matrix = PETSc.Mat().create()
matrix.setFromOptions()
matrix.load(viewer)
b = PETSc.Vec().load(viewer)
x = matrix.createVecRight()
PETSc.COMM_WORLD.barrier()
started = time.perf_counter()
solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setFromOptions()
solver.solve(b, x)
seconds = time.perf_counter() - started
r = matrix.createVecLeft()
matrix.mult(x, r)
r.aypx(-1, b)
outcome = {"reason": solver.getConvergedReason(), "iterations": solver.getIterationNumber()}
PETSc.Sys.Print(json.dumps(outcome | {"residual": r.norm() / b.norm(), "seconds": seconds}))
