// CSR times a table X that is stored by rows. A group of LANES lanes takes one segment of a row, and one panel of the
// columns. Each lane keeps the sums of REPEAT chunks, which are WIDE neighbouring columns that one load brings.
// The compiler is also given SEGMENT, the type of a segment's numbers, and BY_COLUMNS, for the order of Y.

typedef SEGMENT Segment;

constexpr int PANEL = LANES * WIDE * REPEAT;
constexpr int BATCH = LANES > UNROLL ? LANES : UNROLL;  // the entries that a group loads together, and then deals out
constexpr int HELD = BATCH / LANES;

struct __align__(sizeof(Value) * WIDE) Chunk { Value at[WIDE]; };

template <int BYTES> struct Bits;
template <> struct Bits<4> { typedef int Type; };
template <> struct Bits<8> { typedef int2 Type; };
template <> struct Bits<16> { typedef int4 Type; };
typedef Bits<sizeof(Chunk)>::Type ChunkBits;

DEVICE Chunk chunk_at(const Value* address) {
    ChunkBits bits = __ldg((const ChunkBits*)address);
    return *(Chunk*)&bits;
}

DEVICE void finish_chunk(Value* y, Size rows, int columns, Size row, int column, Chunk sums, Scalar alpha,
                         Scalar beta) {
    if (BY_COLUMNS || !is_zero(beta)) {
#pragma unroll
        for (int w = 0; w < WIDE; w++)
            finish(y + (BY_COLUMNS ? (column + w) * rows + row : row * columns + column + w), sums.at[w], alpha, beta);
    } else {
#pragma unroll
        for (int w = 0; w < WIDE; w++) sums.at[w] = alpha * sums.at[w];
        __stcs((ChunkBits*)(y + row * columns + column), *(ChunkBits*)&sums);  // so that X stays in the cache
    }
}

// If `starts` is null, segment k is simply row k. Otherwise the first `pieces` segments are parts of long rows, and
// their targets are rows of `partial_sums`.
KERNEL multiply(Size segments, Size pieces, Size blocks, Size rows, Size all_columns, const Segment* starts,
                const Segment* counts, const Segment* targets, const Pointer* pointers, const Index* indices,
                const Value* values, Value* partial_sums, VECTORS) {
    int columns = all_columns, lane = threadIdx.x % LANES, leader = lane_number() - lane;
    // One panel after another, so that the cache has to hold only that much of X.
    unsigned block = blockIdx.x % unsigned(blocks), panel = blockIdx.x / unsigned(blocks);
    int left = panel * PANEL + lane * WIDE;
    Size segment = (Size(block) * THREADS + threadIdx.x) / LANES, start = 0, target = segment;
    int count = 0;
    if (segment < segments && starts) {
        start = once(starts + segment);
        count = once(counts + segment);
        target = once(targets + segment);
    } else if (segment < segments) {
        start = pointers[segment] - BASE;
        count = pointers[segment + 1] - BASE - start;
    }
    indices += start + lane;
    values += start + lane;

    Index index[HELD], next_index[HELD];
    Value value[HELD], next_value[HELD];
    auto load_batch = [&](int first) {
#pragma unroll
        for (int h = 0; h < HELD; h++) {
            bool is_inside = first + h * LANES + lane < count;
            next_index[h] = is_inside ? __ldg(indices + first + h * LANES) - BASE : 0;
            next_value[h] = is_inside ? __ldg(values + first + h * LANES) : Value{};
        }
    };
    load_batch(0);
    // All groups of a warp go as far as its longest, so that they can shuffle together.
    int longest = count;
    for (int distance = LANES; distance < 32; distance *= 2)
        longest = max(longest, __shfl_xor_sync(WARP, longest, distance));

    Chunk sums[REPEAT] = {};
    for (int first = 0; first < longest; first += BATCH) {
#pragma unroll
        for (int h = 0; h < HELD; h++) index[h] = next_index[h], value[h] = next_value[h];
        load_batch(first + BATCH);
#pragma unroll 1
        for (int round = 0; round < BATCH && first + round < longest; round += UNROLL) {
            Chunk factors[UNROLL][REPEAT];
#pragma unroll
            for (int k = 0; k < UNROLL; k++) {
                Index col = __shfl_sync(WARP, index[k / LANES], leader + round + k % LANES);
#pragma unroll
                for (int r = 0; r < REPEAT; r++) {
                    int column = left + r * LANES * WIDE;
                    bool is_inside = first + round + k < count && column < columns;
                    factors[k][r] = is_inside ? chunk_at(x + Size(col) * columns + column) : Chunk{};
                }
            }
#pragma unroll
            for (int k = 0; k < UNROLL; k++) {
                Value own = from_lane(value[k / LANES], leader + round + k % LANES);
#pragma unroll
                for (int r = 0; r < REPEAT; r++)
#pragma unroll
                    for (int w = 0; w < WIDE; w++) sums[r].at[w] += own * factors[k][r].at[w];
            }
        }
    }
    if (segment >= segments) return;
#pragma unroll
    for (int r = 0; r < REPEAT; r++) {
        int column = left + r * LANES * WIDE;
        if (column >= columns) break;
        if (segment < pieces) *(Chunk*)(partial_sums + target * columns + column) = sums[r];
        else finish_chunk(y, rows, columns, target, column, sums[r], alpha, beta);
    }
}

// A warp for each long row and each eight columns. It adds in a fixed order, so a product gives the same bits twice.
KERNEL join_pieces(Size count, Size rows, Size columns, const Size* long_rows, const Size* long_pointers,
                   const Value* partial_sums, VECTORS) {
    Size warp = thread_number() / 32, eights = (columns + 7) / 8, own = warp / eights;
    if (own >= count) return;
    Size column = warp % eights * 8 + lane_number() % 8, stop = column < columns ? long_pointers[own + 1] : 0;
    Value sum{};
#pragma unroll 4
    for (Size piece = long_pointers[own] + lane_number() / 8; piece < stop; piece += 4)
        sum += once(partial_sums + piece * columns + column);
    sum += from_lane(sum, lane_number() ^ 8);
    sum += from_lane(sum, lane_number() ^ 16);
    if (lane_number() < 8 && column < columns)
        finish(y + (BY_COLUMNS ? column * rows + long_rows[own] : long_rows[own] * columns + column), sum, alpha, beta);
}

// An X that is stored by columns, as rows. A block turns 32 rows of 32 columns.
KERNEL to_rows(Size height, Size columns, Value* turned, VECTORS) {
    __shared__ Value tile[32][33];
    Size across = (columns + 31) / 32, top = blockIdx.x / across * 32, left = blockIdx.x % across * 32;
    int width = min(columns - left, Size(32));
    for (int column = threadIdx.x / 32; column < width; column += THREADS / 32)
        if (top + lane_number() < height)
            tile[column][lane_number()] = once(x + (left + column) * height + top + lane_number());
    __syncthreads();
    for (int k = threadIdx.x; k < 32 * width; k += THREADS)
        if (top + k / width < height)
            turned[(top + k / width) * columns + left + k % width] = tile[k % width][k / width];
}
