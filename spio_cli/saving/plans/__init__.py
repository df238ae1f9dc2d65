"""Fitting each member of a dataset to a codec: its layout, its value type and its symmetry."""
