// The groups of swept.py, a warp each. A block keeps one panel's sums in shared memory, and adds them to y at the end.
// The compiler is also given COLUMN_BITS: a word has that many for the column within its stripe, and then the sum.

constexpr unsigned PADDING = 0xffffffffu;
constexpr int GROUP = 32 * UNROLL;

// A row's sums lie side by side. `runs` has their number at the first of them, and 0 at the others.
// If it is null, sum k is simply row k's.
DEVICE void add_panel(const Value* sums, int count, Size first, const unsigned char* runs, const ROW* rows, Value* y,
                      Scalar alpha) {
    for (int own = threadIdx.x; own < count; own += UNROLL * THREADS) {
        int run[UNROLL];
        Size row[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            int place = min(own + k * THREADS, count - 1);
            run[k] = runs ? runs[first + place] : 1;
            row[k] = runs ? rows[first + place] : first + place;
        }
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            int place = own + k * THREADS;
            if (place >= count) break;
            Value sum{};
#pragma unroll 1
            for (int part = 0; part < run[k]; part++) sum += sums[place + part];
            if (!is_zero(sum)) add_to(y + row[k], alpha * sum);
        }
    }
}

ROOMY_KERNEL swept(Size all_sums, Size panel_sums, Size room, const Size* block_groups, const Size* panel_groups,
                   const unsigned char* runs, const ROW* rows, const int* panels, const int* stripes,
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
        add_panel(sums, min(panel_sums, all_sums - panel * panel_sums), panel * panel_sums, runs, rows, y, alpha);
        __syncthreads();
        first = last;
    }
}
