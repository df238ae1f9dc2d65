"""What the repacking kernels and their callers agree on, where a caller can read it without importing numba."""

LANES = 8
WINDOW_ROWS = 1024  # that are sorted by length together
FETCHES = 2  # the lines of x that a unit asks for on behalf of later units
STRIPE_BITS = 16  # of a column within its stripe, in "swept"

# A unit's kind is its least column, from which its 16-bit "near" offsets count, or else one of these:
RUNS = -1  # at each step the lanes read neighbouring columns, so only the first is kept
FAR = -2  # whole indices
