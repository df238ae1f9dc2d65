// The units of packing.py, a warp each. A unit's columns are 16-bit "near" codes or whole "far" ones.
// The compiler is also given FAR and ROW, the types of a far code and of a row, and TABLE:
//   NO_TABLE  a near code counts from the lane's column before it, or the unit's origin. A far code is a column;
//   WINDOW    a block copies the part of x that its units read into shared memory, and near codes count from there;
//   POPULAR   shared memory has the most used elements of x. Far codes past its end count on into x.
// Padding has a code with every bit set. `code_starts` has each unit's place in `near`, or the complement of its place
// in `far`.

#define NO_TABLE 0
#define WINDOW 1
#define POPULAR 2

typedef unsigned short Near;
typedef FAR Far;

constexpr Near NEAR_PADDING = 0xffff;

#define LANES_OF_CSR \
    Size units, Size pieces, const Size* starts, const Size* counts, const Size* origins, const Index* indices

// Marks the units in which some lane takes a step too long for a near code.
KERNEL find_far(LANES_OF_CSR, bool* is_far) {
    Size lane = thread_number(), unit = lane / 32;
    if (unit >= units) return;
    Size entry = starts[lane], before = origins[unit];
    bool is_too_long = false;
    for (Size left = counts[lane]; left > 0; left--, entry += unit < pieces ? 32 : 1) {
        Size column = indices[entry] - BASE;
        is_too_long |= column - before >= NEAR_PADDING;
        before = column;
    }
    is_too_long = __any_sync(WARP, is_too_long);
    if (lane_number() == 0) is_far[unit] = is_too_long;
}

KERNEL pack(LANES_OF_CSR, const Size* offsets, const Size* code_starts, const Stored* values, Near* near, Far* far,
            Stored* packed) {
    Size lane = thread_number(), unit = lane / 32;
    if (unit >= units) return;
    Size entry = starts[lane], left = counts[lane], before = origins[unit], code_start = code_starts[unit];
    for (Size slot = lane_number(); slot < offsets[unit + 1] - offsets[unit]; slot += 32, left--) {
        Size column = left > 0 ? indices[entry] - BASE : -1;
        if (code_start < 0) far[~code_start + slot] = column;
        else near[code_start + slot] = left > 0 ? column - before : NEAR_PADDING;
        if (FORM != CONSTANT) packed[offsets[unit] + slot] = left > 0 ? values[entry] : Stored{};
        if (TABLE == NO_TABLE) before = column;
        entry += unit < pieces ? 32 : 1;
    }
}

KERNEL gather_popular(Size count, const Size* columns, Value* popular, VECTORS) {
    if (thread_number() < count) popular[thread_number()] = x[columns[thread_number()]];
}

// One lane's sum over `count` steps. All loads of a round are issued before the first is used.
// `fetch` gives x for each code in turn.
template <class Code, class Fetch>
DEVICE Value lane_sum(const Code* codes, const Stored* values, const Value* value_table, int count, Fetch fetch) {
    constexpr Code PADDING = Code(-1);
    Value sum{};
    for (; count > 0; count -= UNROLL, codes += UNROLL * 32, values += UNROLL * 32) {
        Code code[UNROLL];
        Stored stored[UNROLL];
        Value factor[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            code[k] = k < count ? once(codes + k * 32) : PADDING;
            stored[k] = k < count ? stored_at(values + k * 32) : Stored{};
        }
#pragma unroll
        for (int k = 0; k < UNROLL; k++) factor[k] = code[k] != PADDING ? fetch(code[k]) : Value{};
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            // Padding is stored as 0, except beside a constant, which may be infinite.
            bool counts = FORM != CONSTANT || code[k] != PADDING;
            Value value = widened(stored[k], value_table);
            sum += (counts ? value : Value{}) * factor[k];
        }
    }
    return sum;
}

KERNEL packed(Size units, Size pieces, Size rows, Size cols, Size units_a_block, Size table_size, const Size* offsets,
              const Size* code_starts, const Size* origins, const ROW* targets, const Near* near, const Far* far,
              NARROW_VALUES, const Value* popular, const Size* piece_rows, Value* partial_sums, VECTORS) {
    extern __shared__ Value table[];
    const Value* nearest_values = nearest_table(value_table, distinct);
    Size unit = thread_number() / 32, step = Size(gridDim.x) * (THREADS / 32);
#if TABLE == WINDOW
    unit = blockIdx.x * units_a_block, step = THREADS / 32, units = min(units, unit + units_a_block);
    Size window = origins[unit];
    for (int k = threadIdx.x; k < min(table_size, cols - window); k += THREADS) table[k] = x[window + k];
    unit += threadIdx.x / 32;
    __syncthreads();
#elif TABLE == POPULAR
    for (int k = threadIdx.x; k < table_size; k += THREADS) table[k] = popular[k];
    unit = threadIdx.x / 32 * gridDim.x + blockIdx.x;
    __syncthreads();
#endif
    for (; unit < units; unit += step) {
        Size start = offsets[unit] + lane_number(), row = (unit - pieces) * 32 + lane_number();
        int count = (offsets[unit + 1] - offsets[unit]) / 32;
        if (unit < pieces) row = piece_rows[unit];
        else if (targets) row = once(targets + row);
        auto sum_of = [=](auto codes, auto fetch) {
            return lane_sum(codes, values + start, nearest_values, count, fetch);
        };
#if TABLE == WINDOW
        Value sum = sum_of(near + start, [=](Near code) { return table[code]; });
#elif TABLE == POPULAR
        Far known = table_size;
        Value sum = sum_of(far + start, [=](Far code) { return code < known ? table[code] : __ldg(x + (code - known)); });
#else
        Size code_start = code_starts[unit];
        Far column = origins[unit];
        Value sum = code_start < 0
            ? sum_of(far + ~code_start + lane_number(), [=](Far code) { return __ldg(x + code); })
            : sum_of(near + code_start + lane_number(), [&](Near code) { return __ldg(x + (column += code)); });
#endif
        if (unit < pieces) {
            sum = group_sum(sum, 32);
            if (lane_number() == 0 && row < 0) partial_sums[unit] = sum;
            if (lane_number() == 0 && row >= 0) finish(y + row, sum, alpha, beta);
        } else if (row >= 0 && row < rows) {
            finish(y + row, sum, alpha, beta);
        }
        if (TABLE == NO_TABLE) break;
    }
}

// Eight lanes for each row that has several pieces.
KERNEL join_pieces(Size count, const Size* rows, const Size* starts, const Size* stops, const Value* partial_sums,
                   VECTORS) {
    Size own = thread_number() / 8;
    Value sum{};
    if (own < count)
        for (Size k = starts[own] + threadIdx.x % 8; k < stops[own]; k += 8) sum += partial_sums[k];
    sum = group_sum(sum, 8);
    if (own < count && threadIdx.x % 8 == 0) finish(y + rows[own], sum, alpha, beta);
}
