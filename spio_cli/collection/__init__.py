"""Matrices that no local file holds: those that are generated, and those of the SuiteSparse collection."""
