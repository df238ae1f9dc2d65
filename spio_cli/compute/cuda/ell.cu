// ELL, HELL and DIA: a thread a row, so that a warp reads neighbouring slots.
// With too few rows to fill the device, the grid's second dimension shares out each row, `span` slots at a time.

DEVICE Value padded_sum(const Index* indices, const Value* values, Size stride, int count, const Value* x) {
    auto fetch = [=](Index col) { return col < 0 ? Value{} : x[col - BASE]; };
    return strided_sum(indices, values, stride, count, Index(-1), fetch);
}

DEVICE void finish_share(Value* y, Value sum, Scalar alpha, Scalar beta) {
    if (gridDim.y == 1) finish(y, sum, alpha, beta);
    else add_to(y, alpha * sum);
}

KERNEL ell(Size rows, Size width, Size span, Size pitch, const Index* indices, const Value* values, VECTORS) {
    Size row = thread_number(), first = blockIdx.y * span, start = first * pitch + row;
    if (row >= rows) return;
    finish_share(y + row, padded_sum(indices + start, values + start, pitch, min(span, width - first), x), alpha, beta);
}

KERNEL dia(Size rows, Size width, Size span, Size cols, const Index* __restrict__ offsets, const Value* values,
           VECTORS) {
    Size row = thread_number();
    if (row >= rows) return;
    int first = blockIdx.y * span, last = min(first + span, width);
    Value sum{};
    for (values += first * rows + row; first < last; first += UNROLL, values += UNROLL * rows) {
        Value value[UNROLL], factor[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) value[k] = first + k < last ? once(values + k * rows) : Value{};
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            Size col = first + k < last ? row + offsets[first + k] : -1;
            factor[k] = col >= 0 && col < cols ? x[col] : Value{};
        }
#pragma unroll
        for (int k = 0; k < UNROLL; k++) sum += term_of(value[k], factor[k]);
    }
    finish_share(y + row, sum, alpha, beta);
}

// The compiler is also given HACK, the hack size. `order` is null unless the rows are reordered.
#define HELL_ARRAYS \
    const Pointer* offsets, const Index* lengths, const Index* order, const Index* indices, const Value* values

// The first `span` slots of each row.
KERNEL hell(Size rows, Size span, HELL_ARRAYS, VECTORS) {
    Size row = thread_number();
    if (row >= rows) return;
    Size start = offsets[row / HACK] + row % HACK, target = order ? once(order + row) : row;
    int count = min(Size(once(lengths + row)), span);
    finish(y + target, padded_sum(indices + start, values + start, HACK, count, x), alpha, beta);
}

// The rest of the long rows: a warp for each listed piece of `span` slots of 32 rows.
KERNEL hell_rest(Size pieces, const Size* first_rows, const Size* first_slots, Size rows, Size span, HELL_ARRAYS,
                 VECTORS) {
    Size piece = thread_number() / 32;
    if (piece >= pieces) return;
    Size row = first_rows[piece] + lane_number(), first = first_slots[piece];
    if (row >= rows || lengths[row] <= first) return;
    Size start = offsets[row / HACK] + row % HACK + first * HACK;
    Value sum = padded_sum(indices + start, values + start, HACK, min(lengths[row] - first, span), x);
    add_to(y + (order ? order[row] : row), alpha * sum);
}

KERNEL ell_scatter(Size rows, Size width, Size span, Size pitch, const Index* indices, const Value* values, VECTORS) {
    Size row = thread_number(), first = blockIdx.y * span;
    if (row >= rows) return;
    Value factor = alpha * x[row];
    for (Size k = first; k < min(first + span, width); k++) {
        Index col = once(indices + k * pitch + row);
        if (col >= 0) add_to(y + (col - BASE), once(values + k * pitch + row) * factor);
    }
}

KERNEL hell_scatter(Size rows, HELL_ARRAYS, VECTORS) {
    Size row = thread_number();
    if (row >= rows) return;
    Value factor = alpha * x[order ? order[row] : row];
    for (Size k = 0, slot = offsets[row / HACK] + row % HACK; k < lengths[row]; k++, slot += HACK)
        add_to(y + (once(indices + slot) - BASE), once(values + slot) * factor);
}

// A diagonal of the transpose is a diagonal too, so this one gathers.
KERNEL dia_transposed(Size cols, Size width, Size span, Size rows, const Index* offsets, const Value* values, VECTORS) {
    Size col = thread_number(), first = blockIdx.y * span;
    if (col >= cols) return;
    Value sum{};
#pragma unroll 4
    for (Size k = first; k < min(first + span, width); k++) {
        Size row = col - offsets[k];
        if (row >= 0 && row < rows) sum += once(values + k * rows + row) * x[row];
    }
    finish_share(y + col, sum, alpha, beta);
}
