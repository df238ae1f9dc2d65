// From CSR that counts from 0, without leaving the device. LANES lanes take a row. The compiler is also given SIDE.

#define CSR_ARRAYS const Pointer* pointers, const Index* indices, const Value* values
#define EACH_ENTRY(row, entry) \
    for (Size entry = pointers[row] + Size(threadIdx.x % LANES); entry < pointers[row + 1]; entry += LANES)

// For arrays that come from a caller. `faults[0]` marks arrays that are no matrix, and `faults[1]` unsorted rows.
KERNEL inspect(Size rows, Size cols, Size nnz, CSR_ARRAYS, bool* faults) {
    Size row = thread_number() / LANES;
    if (row >= rows) return;
    if (pointers[0] != 0 || pointers[row] < 0 || pointers[row] > pointers[row + 1] || pointers[row + 1] > nnz) {
        faults[0] = true;
        return;
    }
    EACH_ENTRY(row, entry) {
        if (indices[entry] < 0 || indices[entry] >= cols) faults[0] = true;
        if (entry > pointers[row] && indices[entry] <= indices[entry - 1]) faults[1] = true;
    }
}

KERNEL mark_diagonals(Size rows, CSR_ARRAYS, bool* marks) {
    Size row = thread_number() / LANES;
    if (row >= rows) return;
    EACH_ENTRY(row, entry) {
        bool* mark = marks + (indices[entry] - row + rows);
        if (!*mark) *mark = true;  // writes to one address would queue
    }
}

// `ranks` has, for each diagonal, how many up to it are occupied.
KERNEL fill_diagonals(Size rows, CSR_ARRAYS, const Size* ranks, Value* slots) {
    Size row = thread_number() / LANES;
    if (row >= rows) return;
    EACH_ENTRY(row, entry) slots[(ranks[indices[entry] - row + rows] - 1) * rows + row] = values[entry];
}

// For a matrix that is made of dense blocks, whose values then only change places within a block row.
KERNEL fill_blocks(Size rows, CSR_ARRAYS, Index* block_indices, Value* slots, bool* has_failed) {
    Size row = thread_number() / LANES;
    if (row >= rows) return;
    Size top = row - row % SIDE, first = pointers[top], length = pointers[top + 1] - first;
    if (first % (SIDE * SIDE) || length % SIDE || pointers[top + SIDE] - first != SIDE * length ||
        pointers[row + 1] - pointers[row] != length) {
        *has_failed = true;
        return;
    }
    EACH_ENTRY(row, entry) {
        Size place = entry - pointers[row], across = place % SIDE, block = first / (SIDE * SIDE) + place / SIDE;
        Index left = indices[first + place - across];
        if (left % SIDE || indices[entry] != left + across) *has_failed = true;
        if (row == top && across == 0) block_indices[block] = left / SIDE;
        slots[(block * SIDE + row - top) * SIDE + across] = values[entry];
    }
}

#if COMPLEX
DEVICE REAL magnitude(Value a) { return hypot(a.x, a.y); }
#else
DEVICE REAL magnitude(Value a) { return fabs(a); }
#endif

// `diagonal` starts as zeros.
KERNEL survey(Size rows, CSR_ARRAYS, Value* diagonal, REAL* largest) {
    Size row = thread_number() / LANES;
    REAL most = 0;
    if (row < rows) {
        EACH_ENTRY(row, entry) {
            most = fmax(most, magnitude(values[entry]));
            if (indices[entry] == row) diagonal[row] = values[entry];
        }
    }
    for (int distance = LANES / 2; distance; distance /= 2) most = fmax(most, __shfl_xor_sync(WARP, most, distance));
    if (row < rows && threadIdx.x % LANES == 0) largest[row] = most;
}
