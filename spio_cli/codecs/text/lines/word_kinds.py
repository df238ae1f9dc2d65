"""What the kernel that reads words finds each to be."""

WHOLE, REAL, OTHER = range(3)
