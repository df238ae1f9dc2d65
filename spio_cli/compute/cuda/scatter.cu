// The transposed product of CSR, where all of y fits in shared memory. The compiler is also given LANES, for a row.

// A block sums its rows there, and adds to y once.
ROOMY_KERNEL scatter_shared(Size rows, Size cols, const Pointer* pointers, const Index* indices, const Value* values,
                            VECTORS) {
    extern __shared__ Value sums[];
    for (int k = threadIdx.x; k < cols; k += THREADS) sums[k] = Value{};
    __syncthreads();
    for (Size row = thread_number() / LANES; row < rows; row += Size(gridDim.x) * (THREADS / LANES)) {
        Value factor = x[row];
        Size end = pointers[row + 1] - BASE;
        for (Size start = pointers[row] - BASE + threadIdx.x % LANES; start < end; start += UNROLL * LANES) {
            Index column[UNROLL];
            Value value[UNROLL];
#pragma unroll
            for (int k = 0; k < UNROLL; k++) {
                bool inside = start + k * LANES < end;
                column[k] = inside ? once(indices + start + k * LANES) : Index(BASE);
                value[k] = inside ? once(values + start + k * LANES) : Value{};
            }
#pragma unroll
            for (int k = 0; k < UNROLL; k++)
                if (start + k * LANES < end) add_to(sums + (column[k] - BASE), value[k] * factor);
        }
    }
    __syncthreads();
    for (int k = threadIdx.x; k < cols; k += THREADS)
        if (!is_zero(sums[k])) add_to(y + k, alpha * sums[k]);
}
