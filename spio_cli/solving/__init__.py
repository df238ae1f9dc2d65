"""Solving a linear system: recipes for its class, Krylov loops and preconditioners."""
