// The units of packing.py, a warp each. The compiler is also given CODE, the type of a packed column, and TABLE:
//   NO_TABLE  a code counts from its unit's origin in x;
//   WINDOW    a block copies the part of x that its units read into shared memory, and codes count from there;
//   POPULAR   shared memory has the most used elements of x. Codes past its end count on into x.
// Padding has the value 0 and the code 0.

#define NO_TABLE 0
#define WINDOW 1
#define POPULAR 2

typedef CODE Code;

KERNEL pack(Size units, Size pieces, const Size* offsets, const Size* starts, const Size* counts, const Size* origins,
            const Index* indices, const Value* values, Code* codes, Value* packed) {
    Size lane = thread_number(), unit = lane / 32;
    if (unit >= units) return;
    Size entry = starts[lane], left = counts[lane], origin = origins[unit];
    for (Size slot = offsets[unit] + lane_number(); slot < offsets[unit + 1]; slot += 32, left--) {
        codes[slot] = left > 0 ? indices[entry] - BASE - origin : 0;
        packed[slot] = left > 0 ? values[entry] : Value{};
        entry += unit < pieces ? 32 : 1;
    }
}

KERNEL gather_popular(Size count, const Size* columns, Value* popular, VECTORS) {
    if (thread_number() < count) popular[thread_number()] = x[columns[thread_number()]];
}

KERNEL packed(Size units, Size pieces, Size rows, Size cols, Size units_a_block, Size table_size, const Size* offsets,
              const Size* origins, const ROW* targets, const Code* codes, const Value* values, const Value* popular,
              Value* partial_sums, VECTORS) {
    extern __shared__ Value table[];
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
        if (targets && unit >= pieces) row = once(targets + row);
#if TABLE == WINDOW
        auto fetch = [=](Code code) { return table[code]; };
#elif TABLE == POPULAR
        Code known = table_size;
        auto fetch = [=](Code code) { return code < known ? table[code] : __ldg(x + (code - known)); };
#else
        const Value* near = x + origins[unit];
        auto fetch = [=](Code code) { return __ldg(near + code); };
#endif
        Value sum = strided_sum(codes + start, values + start, 32, count, Code(0), fetch);
        if (unit < pieces) {
            sum = group_sum(sum, 32);
            if (lane_number() == 0) partial_sums[unit] = sum;
        } else if (row >= 0 && row < rows) {
            finish(y + row, sum, alpha, beta);
        }
        if (TABLE == NO_TABLE) break;
    }
}

// Eight lanes for each long row.
KERNEL join_pieces(Size count, const Size* rows, const Size* pointers, const Value* partial_sums, VECTORS) {
    Size own = thread_number() / 8;
    Value sum{};
    if (own < count)
        for (Size k = pointers[own] + threadIdx.x % 8; k < pointers[own + 1]; k += 8) sum += partial_sums[k];
    sum = group_sum(sum, 8);
    if (own < count && threadIdx.x % 8 == 0) finish(y + rows[own], sum, alpha, beta);
}
