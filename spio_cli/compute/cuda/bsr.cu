// BSR. The compiler is also given HEIGHT and WIDTH of a block, BY_ROWS, and LANES.

constexpr int AREA = HEIGHT * WIDTH;
constexpr int DOWN = BY_ROWS ? WIDTH : 1, ACROSS = BY_ROWS ? 1 : HEIGHT;

#define BSR_ARRAYS const Pointer* pointers, const Index* __restrict__ indices, const Value* values

// Gives lane l the sum of the lanes l, l + step, ... as far as `position`, its own among them, stays below `count`.
DEVICE Value spaced_sum(Value sum, int position, int count, int step) {
#pragma unroll
    for (int distance = 1; distance < count; distance *= 2) {
        Value other = from_lane(sum, lane_number() + distance * step);
        if (position + distance < count) sum += other;
    }
    return sum;
}

// LANES lanes read a block row's values straight through, as many whole blocks at a time as they can hold.
// So each lane keeps to one position of the block.
KERNEL small_blocks(Size block_rows, BSR_ARRAYS, VECTORS) {
    constexpr int AT_ONCE = LANES / AREA ? LANES / AREA : 1;
    Size block_row = thread_number() / LANES;
    int lane = threadIdx.x % LANES, own = lane / AREA;
    int down = lane % AREA / DOWN % HEIGHT, across = lane % AREA / ACROSS % WIDTH;
    Value sum{};
    if (block_row < block_rows && own < AT_ONCE) {
        Size first = pointers[block_row] - BASE;
        int count = pointers[block_row + 1] - BASE - first - own;
        indices += first + own;
        values += first * AREA + lane;
        for (; count > 0; count -= UNROLL * AT_ONCE, indices += UNROLL * AT_ONCE, values += UNROLL * AT_ONCE * AREA) {
            Index column[UNROLL];
            Value value[UNROLL];
#pragma unroll
            for (int k = 0; k < UNROLL; k++) {
                column[k] = k * AT_ONCE < count ? indices[k * AT_ONCE] : Index(BASE);
                value[k] = k * AT_ONCE < count ? once(values + k * AT_ONCE * AREA) : Value{};
            }
#pragma unroll
            for (int k = 0; k < UNROLL; k++)
                sum += term_of(value[k], x[Size(column[k] - BASE) * WIDTH + across]);
        }
    }
    sum = spaced_sum(spaced_sum(sum, own, AT_ONCE, AREA), across, WIDTH, ACROSS);
    if (block_row < block_rows && own == 0 && across == 0) finish(y + block_row * HEIGHT + down, sum, alpha, beta);
}

// A warp reads a block row's values straight through, each lane keeping to a few positions of the block.
KERNEL medium_blocks(Size block_rows, BSR_ARRAYS, VECTORS) {
    constexpr int HELD = AREA <= 256 ? (AREA + 31) / 32 : 1;
    __shared__ Value all_sums[THREADS * HELD];
    Size block_row = thread_number() / 32;
    if (block_row >= block_rows) return;
    int lane = lane_number();
    Size first = pointers[block_row] - BASE;
    Value sum[HELD] = {};
    indices += first;
    values += first * AREA + lane;
    for (int count = pointers[block_row + 1] - BASE - first; count > 0; count -= UNROLL) {
        Index column[UNROLL];
        Value value[UNROLL][HELD];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            column[k] = indices[min(k, count - 1)];
#pragma unroll
            for (int j = 0; j < HELD; j++)
                value[k][j] = k < count && 32 * j + lane < AREA ? once(values + k * AREA + 32 * j) : Value{};
        }
#pragma unroll
        for (int k = 0; k < UNROLL; k++)
#pragma unroll
            for (int j = 0; j < HELD; j++)
                sum[j] += term_of(value[k][j], x[Size(column[k] - BASE) * WIDTH + (32 * j + lane) / ACROSS % WIDTH]);
        indices += UNROLL;
        values += UNROLL * AREA;
    }
    Value* sums = all_sums + threadIdx.x / 32 * 32 * HELD;
#pragma unroll
    for (int j = 0; j < HELD; j++) sums[32 * j + lane] = sum[j];
    __syncwarp();
    for (int down = lane; down < HEIGHT; down += 32) {
        Value total{};
        for (int across = 0; across < WIDTH; across++) total += sums[down * DOWN + across * ACROSS];
        finish(y + block_row * HEIGHT + down, total, alpha, beta);
    }
}

// LANES lanes for each row of the matrix.
KERNEL large_blocks(Size block_rows, BSR_ARRAYS, VECTORS) {
    Size row = thread_number() / LANES, block_row = row / HEIGHT;
    Value sum{};
    if (block_row < block_rows) {
        Size first = pointers[block_row] - BASE, count = (pointers[block_row + 1] - BASE - first) * WIDTH;
        values += first * AREA + row % HEIGHT * DOWN;
#pragma unroll 4
        for (Size k = threadIdx.x % LANES; k < count; k += LANES) {
            Size col = Size(indices[first + k / WIDTH] - BASE) * WIDTH + k % WIDTH;
            sum += term_of(values[k / WIDTH * AREA + k % WIDTH * ACROSS], x[col]);
        }
    }
    sum = group_sum(sum, LANES);
    if (block_row < block_rows && threadIdx.x % LANES == 0) finish(y + row, sum, alpha, beta);
}

// LANES lanes for each block row; a lane takes one column of one block at a time.
KERNEL scatter(Size block_rows, BSR_ARRAYS, VECTORS) {
    Size block_row = thread_number() / LANES;
    if (block_row >= block_rows) return;
    Size end = Size(pointers[block_row + 1] - BASE) * WIDTH;
    for (Size k = Size(pointers[block_row] - BASE) * WIDTH + threadIdx.x % LANES; k < end; k += LANES) {
        Value sum{};
        for (int down = 0; down < HEIGHT; down++)
            sum += values[k / WIDTH * AREA + k % WIDTH * ACROSS + down * DOWN] * x[block_row * HEIGHT + down];
        add_to(y + Size(indices[k / WIDTH] - BASE) * WIDTH + k % WIDTH, alpha * sum);
    }
}
