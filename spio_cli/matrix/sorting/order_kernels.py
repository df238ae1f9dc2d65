"""What a kernel that has just made some entries can learn of their order, while they are still in its cache."""

from spio_cli.native.jit import Pointer, inlined, rarely


@inlined
def _outline(majors: Pointer, minors: Pointer, count: int, ids: Pointer, pointers: Pointer) -> int:
    """The number of runs of equal majors; or 0, unless each entry comes strictly after the one before it."""
    runs = 0
    for entry in range(count):
        if entry and majors[entry] == majors[entry - 1]:
            if rarely(minors[entry] <= minors[entry - 1]):
                return 0
        elif rarely(entry > 0 and majors[entry] < majors[entry - 1]):
            return 0
        else:
            ids[runs] = majors[entry]
            pointers[runs] = entry
            runs += 1
    pointers[runs] = count
    return runs


@inlined
def trace_order(rows: Pointer, cols: Pointer, count: int, ids: Pointer, pointers: Pointer, figures: Pointer) -> None:
    """Fill the arrays of an `OrderTrace`."""
    runs = _outline(rows, cols, count, ids, pointers)
    by_columns = runs == 0
    if by_columns:
        runs = _outline(cols, rows, count, ids, pointers)
    below = 0
    above = 0
    for entry in range(count if runs else 0):
        below += rows[entry] > cols[entry]
        above += rows[entry] < cols[entry]
    figures[0] = runs
    figures[1] = by_columns
    figures[2] = below
    figures[3] = above
