"""A module for each change. Each is a function from a `Matrix` to a new one, and says which symmetry survives it."""
