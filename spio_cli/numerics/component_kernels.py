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
