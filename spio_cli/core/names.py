"""The words for types and symmetries, which options, files and reports share. No NumPy here."""

VALUE_TYPES = ("float32", "float64", "complex64", "complex128", "int8", "int32", "int64")
COMPUTED_TYPES = VALUE_TYPES[:4]
PATTERN = "bool"
"""The value type of a matrix that has positions and no values."""

INDEX_TYPES = {"u16": "uint16", "i32": "int32", "i64": "int64"}
SYMMETRIES = ("general", "symmetric", "skew", "hermitian")
IN_MEMORY = "<matrix>"
"""What messages call a Python caller's matrix."""
RHS_NAME = "b"
"""The name that a right-hand side gets if it has none, by which it is known again."""

ALIGNMENTS = ("union", "intersection")
JOINS = ("rows", "cols", "diagonal", "sum")
