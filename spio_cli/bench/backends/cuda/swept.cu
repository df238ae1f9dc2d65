// The groups of swept.py, a warp each. A block keeps one panel's sums in shared memory, and adds them to y at the end.
// The compiler is also given COLUMN_BITS: a word has that many for the column within its stripe, and then the sum.

constexpr unsigned PADDING = 0xffffffffu;
constexpr int GROUP = 32 * UNROLL;

// Row r has the sums from `first_sums[r]` to the next row's. If that is null, each row has one.
DEVICE void add_panel(const Value* sums, Size first_sum, const Pointer* __restrict__ first_sums, Size first_row,
                      Size last_row, Value* y, Value alpha) {
#pragma unroll 4
    for (Size row = first_row + threadIdx.x; row < last_row; row += THREADS) {
        int start = (first_sums ? first_sums[row] : row) - first_sum;
        int stop = (first_sums ? first_sums[row + 1] : row + 1) - first_sum;
        Value sum{};
#pragma unroll 1
        for (int k = start; k < stop; k++) sum += sums[k];
        if (!is_zero(sum)) add_to(y + row, alpha * sum);
    }
}

ROOMY_KERNEL swept(Size panel_sums, Size room, const Size* block_groups, const Size* panel_groups,
                   const Size* panel_rows, const Pointer* first_sums, const int* panels, const int* stripes,
                   const unsigned* words, NARROW_VALUES, VECTORS) {
    extern __shared__ Value sums[];
    const Value* nearest_values = nearest_table(value_table, distinct);
    Size first = block_groups[blockIdx.x], end = block_groups[blockIdx.x + 1];
    while (first < end) {
        Size panel = panels[first], last = min(end, panel_groups[panel + 1]);
        for (int k = threadIdx.x; k < room; k += THREADS) sums[k] = Value{};
        __syncthreads();
        for (Size group = first + threadIdx.x / 32; group < last; group += THREADS / 32) {
            const Value* stripe = x + (Size(stripes[group]) << COLUMN_BITS);
            Size start = group * GROUP + lane_number();
            unsigned word[UNROLL];
            Stored stored[UNROLL];
            Value term[UNROLL];
#pragma unroll
            for (int k = 0; k < UNROLL; k++) {
                word[k] = once(words + start + 32 * k);
                stored[k] = stored_at(values + start + 32 * k);
            }
#pragma unroll
            for (int k = 0; k < UNROLL; k++) {
                Value factor = word[k] != PADDING ? __ldg(stripe + word[k] % (1u << COLUMN_BITS)) : Value{};
                term[k] = widened(stored[k], nearest_values) * factor;
            }
#pragma unroll
            for (int k = 0; k < UNROLL; k++)
                if (word[k] != PADDING) add_to(sums + (word[k] >> COLUMN_BITS), term[k]);
        }
        __syncthreads();
        add_panel(sums, panel * panel_sums, first_sums, panel_rows[panel], panel_rows[panel + 1], y, alpha);
        __syncthreads();
        first = last;
    }
}
