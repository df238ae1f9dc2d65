"""Limits on what a file may claim. Each is far above anything real; past one comes a quick refusal."""

INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1

DIMENSION = 2**62 - 1
LINE_BYTES = 1 << 24
ROW_BYTES = 1 << 30  # of a line in a format that has one for each row
HEADER_BYTES = 1 << 26
HEADER_LINES = 1_000_000
OBJECTS = 100_000
SECTIONS = 10_000  # of a Pajek file, each of which is parsed on its own
ARCHIVE_MEMBERS = 100_000

LABELS = 1 << 28  # along one axis
LABEL_BYTES = 100_000
LABEL_COLUMNS = 1000
CELL_BYTES = 4000  # of a label in an edge list or a table that spio writes


# What a stream may expand to beyond what its header declares: this much, and this much more for each entry.
SLACK_BYTES = 1 << 26
ENTRY_BYTES = 4096

# The rows or columns that get an element each, unless a memory limit is given: this many, and more for each entry.
FREE_EXTENT = 1 << 26
EXTENT_PER_ENTRY = 256
