// CSR. The compiler is also given LANES, for `stream`.

// LANES lanes a row, with no analysis. Here registers for loads in flight are worth more than resident threads.
ROOMY_KERNEL stream(Size rows, const Pointer* pointers, const Index* indices, const Value* values, VECTORS) {
    Size row = thread_number() / LANES;
    int lane = threadIdx.x % LANES;
    Value sum{};
    if (row < rows) {
        Size start = pointers[row] - BASE + lane;
        int count = (pointers[row + 1] - BASE - start + LANES - 1) / LANES;
        auto fetch = [=](Index col) { return x[col - BASE]; };
        sum = strided_sum(indices + start, values + start, LANES, count, Index(BASE), fetch);
    }
    sum = group_sum(sum, LANES);
    if (row < rows && lane == 0) finish(y + row, sum, alpha, beta);
}

// Each warp takes a tile of 32 * UNROLL entries and row ends, wherever that cuts a row, so all have equal work.
// It multiplies into shared memory, then sums its rows with as many lanes each as it can spare.
// What it has of a row that ends in a later tile goes to `carries`.
KERNEL adaptive(Size tiles, Size rows, const Size* tile_rows, const Pointer* pointers, const Index* indices,
                const Value* values, Value* carries, VECTORS) {
    constexpr int TILE = 32 * UNROLL;
    __shared__ Value all_products[THREADS * UNROLL];
    Value* products = all_products + threadIdx.x / 32 * TILE;
    Size tile = thread_number() / 32;
    if (tile >= tiles) return;
    int lane = lane_number();
    Size first_row = tile_rows[tile], last_row = tile_rows[tile + 1], first = tile * TILE - first_row;
    int ended = last_row - first_row;
    int count = tile + 1 < tiles ? TILE - ended : pointers[rows] - BASE - first;

    Index column[UNROLL];
    Value value[UNROLL];
#pragma unroll
    for (int k = 0; k < UNROLL; k++) {
        bool inside = 32 * k + lane < count;
        column[k] = inside ? once(indices + first + 32 * k + lane) : Index(BASE);
        value[k] = inside ? once(values + first + 32 * k + lane) : Value{};
    }
    int shift = max(__clz(ended) - 27, 0), lanes = 1 << shift;
    auto bound = [=](int own) {
        return own > ended ? count : int(max(Size(pointers[first_row + own]) - BASE - first, Size(0)));
    };
    int start = bound(lane >> shift), stop = bound((lane >> shift) + 1);
#pragma unroll
    for (int k = 0; k < UNROLL; k++) products[32 * k + lane] = value[k] * x[column[k] - BASE];
    __syncwarp();

    for (int own = lane >> shift; own - (lane >> shift) <= ended; own += 32 >> shift) {
        if (own >= 32) start = bound(own), stop = bound(own + 1);
        Value sum{};
        bool is_long = stop - start > 16 * lanes, leads = (lane & (lanes - 1)) == 0;
        if (!is_long)
            for (int k = start + (lane & (lanes - 1)); k < stop; k += lanes) sum += products[k];
        sum = group_sum(sum, lanes);
        for (unsigned waiting = __ballot_sync(WARP, is_long && leads); waiting; waiting &= waiting - 1) {
            int owner = __ffs(waiting) - 1, end = __shfl_sync(WARP, stop, owner);
            Value part{};
            for (int k = __shfl_sync(WARP, start, owner) + lane; k < end; k += 32) part += products[k];
            part = group_sum(part, 32);
            if (lane == owner) sum = part;
        }
        if (leads && own < ended) finish(y + first_row + own, sum, alpha, beta);
        if (leads && own == ended) carries[tile] = sum;
    }
}

KERNEL add_carries(Size tiles, Size rows, const Size* tile_rows, const Value* carries, VECTORS) {
    Size tile = thread_number(), row = tile < tiles ? tile_rows[tile + 1] : rows;
    Value sum = row < rows ? carries[tile] : Value{};
    // The tiles of one long row would otherwise queue at one address.
    bool is_one_row = __all_sync(WARP, row == __shfl_sync(WARP, row, 0));
    if (is_one_row) sum = group_sum(sum, 32);
    if (row < rows && (!is_one_row || lane_number() == 0)) add_to(y + row, alpha * sum);
}

KERNEL scatter(Size rows, const Pointer* pointers, const Index* indices, const Value* values, VECTORS) {
    Size row = thread_number() / LANES;
    if (row >= rows) return;
    Value factor = alpha * x[row];
    for (Size k = pointers[row] - BASE + threadIdx.x % LANES; k < pointers[row + 1] - BASE; k += LANES)
        add_to(y + (once(indices + k) - BASE), once(values + k) * factor);
}
