"""How PETSc starts an object and prints a number, in any of its forms."""

import math

from spio_cli.core.findings import Findings

TITLE = rb"[ \t]*%?[ \t]*(Mat|Vec)(?:rix|tor)? Object:"
SIZE_LINE = rb"% Size = "
START = TITLE + b"|" + SIZE_LINE

# PETSc ends every number that has no point with one.
SPELLINGS = {b"inf.": math.inf, b"-inf.": -math.inf, b"nan.": math.nan, b"-nan.": -math.nan}
SAVE_BINARY = "-mat_view binary:a.petsc saves every bit"


def warn_of_digits(findings: Findings) -> None:
    message = "PETSc's default viewer prints only six digits of each value, so this is no exact copy"
    findings.caution("six_digits", message, hint=SAVE_BINARY)
