"""What the rewriting kernels and their caller agree on."""

EMPTY, COMMENT, DIRECTED, UNDIRECTED, UNCLOSED_QUOTE, NAMELESS, OVERLONG, ODD_TYPE, ODD_DICT = range(9)
"""What a line is. The last five are faults."""

ROW, COL, REAL, IMAGINARY, TYPE = range(5)
"""The slots that a line's cells go to."""
SLOTS = 5
IGNORED = -1

BAR = ord("|")
"""It separates the rewritten cells."""
