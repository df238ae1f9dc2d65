"""A module or a package for each file format, and nothing else."""
