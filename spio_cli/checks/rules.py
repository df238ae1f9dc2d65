"""Every rule that `verify` can report, by its stable name. No NumPy here, so that help and completion can list them."""

REQUIREMENTS = {
    "square": "as many rows as columns",
    "symmetric": "equal to its transpose",
    "hermitian": "equal to its conjugate transpose",
    "skew": "equal to minus its transpose",
    "lower": "nothing stored above the diagonal",
    "upper": "nothing stored below the diagonal",
    "unit-diagonal": "a 1 stored at every diagonal position",
    "full-diagonal": "something stored at every diagonal position",
    "diagonally-dominant": "square, and no row's diagonal magnitude is below the sum of the others",
    "finite": "no NaN or infinity",
    "no-empty-rows": "something stored in every row",
    "fits-i32": "rows, columns and entries each below 2³¹",
    "fits-float32": "no value that float32 would turn into infinity or zero",
}
OPERATIONS = ("spsv", "ilu0", "ic0")


def requirement_rule(name: str) -> str:
    return f"require_{name.replace('-', '_')}"


RULES = (
    # The file
    "truncated", "trailing_bytes", "count_mismatch", "invalid_header", "invalid_entry", "damaged", "limit",
    "invalid_diagonal", "triangles_disagree",
    # Departures that `convert` forgives
    "encoding", "nonstandard_banner", "long_line", "comment_in_body", "commas", "index_as_float", "integer_as_float",
    "integer_as_real", "integer_rounded", "bare_exponent", "number_spelling", "pattern_with_values", "skew_diagonal",
    "rocalution_dialect", "blank_field",
    # The layout; the first seven are rocSPARSE's
    "inf", "nan", "invalid_offset_ptr", "invalid_index", "duplicate_entry", "invalid_sorting", "invalid_fill",
    "invalid_padding", "invalid_row_length", "invalid_row_order", "hyb_overlap",
    # The matrix
    *map(requirement_rule, REQUIREMENTS),
    "structural_zero_pivot", "numerical_zero_pivot", "nonpositive_pivot", "small_pivot", "pivot_overflow",
    "shape_differs", "entries_differ", "fingerprint_differs", "missing_file", "not_in_manifest", "not_checked",
)  # fmt: skip
