"""Limits on what a file may claim. Each is far above anything real; past one comes a quick refusal."""

INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1

DIMENSION = 2**62 - 1
LINE_BYTES = 1 << 24
HEADER_BYTES = 1 << 26
HEADER_LINES = 1_000_000
OBJECTS = 100_000
ARCHIVE_MEMBERS = 100_000

# What a stream may expand to beyond what its header declares: this much, and this much more for each entry.
SLACK_BYTES = 1 << 26
ENTRY_BYTES = 4096

# The rows or columns that get an element each, unless a memory limit is given: this many, and more for each entry.
FREE_EXTENT = 1 << 26
EXTENT_PER_ENTRY = 256
