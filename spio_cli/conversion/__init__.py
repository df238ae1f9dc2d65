"""Conversion: choose the target, plan each object for it, write, and do that for many files."""
