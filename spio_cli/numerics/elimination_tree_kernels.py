"""The elimination tree of a symmetric graph (Liu, 1986) and its column counts (Gilbert, Ng and Peyton, 1994).

A node's neighbours are those in a pattern and those in its mirror image. One that is in both does no harm.
"""

from numba import int64

from spio_cli.native.jit import Pointer, inlined, kernel, prefetch_for_read
from spio_cli.numerics.component_kernels import root_of

_AHEAD = 16


@inlined
def _adopt(row: int, pointers: Pointer, indices: Pointer, size: int, parents: Pointer, ancestors: Pointer) -> None:
    """The row becomes the parent of the trees that its earlier neighbours are in."""
    last_entry = pointers[size] - 1
    for entry in range(pointers[row], pointers[row + 1]):
        prefetch_for_read(ancestors, indices[min(entry + _AHEAD, last_entry)])
        node = int64(indices[entry])
        while 0 <= node < row:
            above = ancestors[node]
            ancestors[node] = row
            if above < 0:
                parents[node] = row
            node = int64(above)


@kernel
def find_parents(
    pointers: Pointer, indices: Pointer, mirror_pointers: Pointer, mirror_indices: Pointer, size: int,
    parents: Pointer, ancestors: Pointer,
) -> None:  # fmt: skip
    """Both outputs start as -1, which marks a root."""
    for row in range(size):
        _adopt(row, pointers, indices, size, parents, ancestors)
        _adopt(row, mirror_pointers, mirror_indices, size, parents, ancestors)


@kernel
def order_tree(
    parents: Pointer, size: int, descendants: Pointer, cursors: Pointer, firsts: Pointer, order: Pointer
) -> None:
    """A postorder, and where each subtree starts in it. `descendants` start as 1, for the node itself."""
    for node in range(size):
        if parents[node] >= 0:
            descendants[parents[node]] += descendants[node]
    next_root = 0
    # A parent has a higher number than its children, so it gets its room first.
    for node in range(size - 1, -1, -1):
        parent = parents[node]
        if parent < 0:
            first = next_root
            next_root += descendants[node]
        else:
            first = cursors[parent]
            cursors[parent] += descendants[node]
        firsts[node] = first
        cursors[node] = first
        order[first + descendants[node] - 1] = node


@inlined
def _count_as_leaf(
    node: int, pointers: Pointer, indices: Pointer, firsts: Pointer, latest_firsts: Pointer, latest_leaves: Pointer,
    ancestors: Pointer, counts: Pointer,
) -> None:  # fmt: skip
    for entry in range(pointers[node], pointers[node + 1]):
        row = indices[entry]
        is_leaf_of_row = row > node and firsts[node] > latest_firsts[row]
        if is_leaf_of_row:
            counts[node] += 1
            if latest_leaves[row] >= 0:
                counts[root_of(ancestors, int64(latest_leaves[row]))] -= 1  # where the paths from two leaves meet
            latest_firsts[row] = firsts[node]
            latest_leaves[row] = node


@kernel
def count_columns(
    pointers: Pointer, indices: Pointer, mirror_pointers: Pointer, mirror_indices: Pointer, size: int,
    parents: Pointer, order: Pointer, firsts: Pointer, latest_firsts: Pointer, latest_leaves: Pointer,
    ancestors: Pointer, counts: Pointer,
) -> None:  # fmt: skip
    """A row of the factor is a subtree, and a column's count is the number of those that hold it.

    `counts` starts as 1 for the leaves. It first gets each node's difference from the sum over its children.
    """
    for position in range(size):
        node = order[position]
        _count_as_leaf(node, pointers, indices, firsts, latest_firsts, latest_leaves, ancestors, counts)
        _count_as_leaf(node, mirror_pointers, mirror_indices, firsts, latest_firsts, latest_leaves, ancestors, counts)
        if parents[node] >= 0:
            counts[parents[node]] -= 1
            ancestors[node] = parents[node]
    for node in range(size):
        if parents[node] >= 0:
            counts[parents[node]] += counts[node]
