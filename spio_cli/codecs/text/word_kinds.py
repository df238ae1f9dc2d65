"""What the kernel that splits lines takes each byte for, and what it finds each word to be."""

# Bytes
LETTER, GAP, COMMENT_START, LINE_END = range(4)

# Words
WHOLE, REAL, OTHER = range(3)
