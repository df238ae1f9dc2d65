"""Walks over a square pattern whose rows are sorted and have no repeats."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def is_symmetric(pointers: Pointer, indices: Pointer, rows: int, cursors: Pointer) -> int:
    """If it is, then going down the rows meets the mirrors in each row in their own order."""
    for row in range(rows):
        for entry in range(pointers[row], pointers[row + 1]):
            col = indices[entry]
            if cursors[col] == pointers[col + 1] or indices[cursors[col]] != row:
                return 0
            cursors[col] += 1
    return 1


@kernel
def count_neighbours(pointers: Pointer, neighbours: Pointer, nodes: int, degrees: Pointer) -> None:
    for node in range(nodes):
        degree = 0
        for edge in range(pointers[node], pointers[node + 1]):
            degree += neighbours[edge] != node
        degrees[node] = degree


@kernel
def cuthill_mckee(
    pointers: Pointer, neighbours: Pointer, degrees: Pointer, starts: Pointer, nodes: int, is_seen: Pointer,
    order: Pointer,
) -> None:  # fmt: skip
    """Breadth first from each of `starts` not yet seen. A node's new neighbours are queued by rising degree."""
    done = 0
    queued = 0
    for candidate in range(nodes):
        if not is_seen[starts[candidate]]:
            is_seen[starts[candidate]] = 1
            order[queued] = starts[candidate]
            queued += 1
        while done < queued:
            first_new = queued
            for edge in range(pointers[order[done]], pointers[order[done] + 1]):
                if not is_seen[neighbours[edge]]:
                    is_seen[neighbours[edge]] = 1
                    order[queued] = neighbours[edge]
                    queued += 1
            done += 1
            # Shell's sort, because a hub may bring millions of neighbours.
            gap = 1
            while gap < (queued - first_new) // 9:
                gap = 3 * gap + 1
            while gap:
                for place in range(first_new + gap, queued):
                    node = order[place]
                    slot = place
                    while slot - gap >= first_new and degrees[order[slot - gap]] > degrees[node]:
                        order[slot] = order[slot - gap]
                        slot -= gap
                    order[slot] = node
                gap //= 3
