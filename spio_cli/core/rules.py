"""The faults that `verify` can report. Reporting one takes a member of this class, so `--ignore` knows them all."""

from enum import StrEnum, auto


class Rule(StrEnum):
    """Each name in lower case is stable, and docs/verify.md explains it."""

    # The file
    TRUNCATED = auto()
    TRAILING_BYTES = auto()
    COUNT_MISMATCH = auto()
    INVALID_HEADER = auto()
    INVALID_ENTRY = auto()
    DAMAGED = auto()
    LIMIT = auto()
    INVALID_DIAGONAL = auto()
    TRIANGLES_DISAGREE = auto()

    # Departures that `convert` forgives
    ENCODING = auto()
    NONSTANDARD_BANNER = auto()
    LONG_LINE = auto()
    COMMENT_IN_BODY = auto()
    COMMAS = auto()
    INDEX_AS_FLOAT = auto()
    INTEGER_AS_FLOAT = auto()
    INTEGER_AS_REAL = auto()
    INTEGER_ROUNDED = auto()
    BARE_EXPONENT = auto()
    NUMBER_SPELLING = auto()
    PATTERN_WITH_VALUES = auto()
    SKEW_DIAGONAL = auto()
    ROCALUTION_DIALECT = auto()
    BLANK_FIELD = auto()
    OBJECT_LEFT = auto()

    # The layout; the first seven are rocSPARSE's
    INF = auto()
    NAN = auto()
    INVALID_OFFSET_PTR = auto()
    INVALID_INDEX = auto()
    DUPLICATE_ENTRY = auto()
    INVALID_SORTING = auto()
    INVALID_FILL = auto()
    INVALID_PADDING = auto()
    INVALID_ROW_LENGTH = auto()
    INVALID_ROW_ORDER = auto()
    HYB_OVERLAP = auto()

    # The matrix
    STRUCTURAL_ZERO_PIVOT = auto()
    NUMERICAL_ZERO_PIVOT = auto()
    NONPOSITIVE_PIVOT = auto()
    SMALL_PIVOT = auto()
    PIVOT_OVERFLOW = auto()
    UNSTABLE_FACTORS = auto()
    RESIDUAL = auto()
    SHAPE_DIFFERS = auto()
    ENTRIES_DIFFER = auto()
    LABELS_DIFFER = auto()
    OBJECT_MISSING = auto()
    MATRIX_ONLY = auto()
    FINGERPRINT_DIFFERS = auto()
    MISSING_FILE = auto()
    NOT_IN_MANIFEST = auto()
    NOT_CHECKED = auto()
