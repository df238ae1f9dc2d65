"""What the packed kernels and their caller agree on, where the caller can read it without importing numba."""

LANES = 8

# A unit's kind is its least column, from which its 16-bit "near" offsets count, or else one of these:
RUNS = -1  # at each step the lanes read neighbouring columns, so only the first is kept
FAR = -2  # whole indices
