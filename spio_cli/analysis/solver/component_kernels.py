"""The connected pieces of a square pattern. SciPy's search holds the GIL, so nothing else could run beside it."""

from numba import int64

from spio_cli.native.jit import Pointer, inlined, kernel


@inlined
def root_of(parents: Pointer, node: int) -> int:
    """A root is its own parent. The path to it is halved on the way."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = int64(parents[node])
    return node


@kernel
def label_components(pointers: Pointer, indices: Pointer, size: int, labels: Pointer) -> None:
    """Union and find. `labels` starts as each row's number, and ends as its piece's, in the order of first rows."""
    for row in range(size):
        own_root = root_of(labels, row)
        for entry in range(pointers[row], pointers[row + 1]):
            other_root = root_of(labels, int64(labels[indices[entry]]))
            if other_root != own_root:
                labels[max(own_root, other_root)] = min(own_root, other_root)
                own_root = min(own_root, other_root)
    # A parent comes before its children, so it has its final label by then.
    count = 0
    for row in range(size):
        if labels[row] == row:
            labels[row] = count
            count += 1
        else:
            labels[row] = labels[labels[row]]


@kernel
def label_strong_components(
    pointers: Pointer, indices: Pointer, size: int, labels: Pointer, stack: Pointer, path: Pointer, cursors: Pointer
) -> None:
    """Tarjan's search. `labels` starts as 0, and ends as `size + 1` plus the number of each row's piece.

    While a row waits on the `stack` for its piece to end, its label is the lowest place there that it reaches, from 1.
    """
    next_label = size + 1
    waiting = 0
    for start in range(size):
        depth = 0
        coming = -1 if labels[start] else start
        while depth or coming >= 0:
            if coming >= 0:
                stack[waiting] = coming
                waiting += 1
                labels[coming] = waiting
                path[depth] = coming
                cursors[depth] = pointers[coming]
                depth += 1
                coming = -1
            row = path[depth - 1]
            entry = int64(cursors[depth - 1])
            lowest = labels[row]
            while entry < pointers[row + 1] and labels[indices[entry]]:
                lowest = min(lowest, labels[indices[entry]])
                entry += 1
            labels[row] = lowest
            if entry < pointers[row + 1]:
                coming = int64(indices[entry])
                cursors[depth - 1] = entry
                continue
            depth -= 1
            if stack[lowest - 1] == row:  # it reaches nothing before it, so those after it are its piece
                while waiting >= lowest:
                    waiting -= 1
                    labels[stack[waiting]] = next_label
                next_label += 1
