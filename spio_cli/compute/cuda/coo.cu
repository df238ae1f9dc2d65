// COO, sorted by row. Both kernels add to y.

constexpr int RUN = 4;

template <class T> struct __align__(sizeof(T) * RUN < 16 ? 8 : 16) Run { T at[RUN]; };

template <class T> DEVICE Run<T> load_run(const T* array, Size first, Size size, T absent) {
    Run<T> run;
    if (first + RUN <= size && sizeof(run) >= 16) {
#pragma unroll
        for (int k = 0; k < int(sizeof(run) / 16); k++) ((int4*)&run)[k] = once((const int4*)(array + first) + k);
    } else {
#pragma unroll
        for (int k = 0; k < RUN; k++) run.at[k] = first + k < size ? once(array + first + k) : absent;
    }
    return run;
}

// Each thread sums RUN entries, and a segmented scan joins the warp's threads: a row costs a warp one atomic addition.
KERNEL coo(Size nnz, const Index* rows, const Index* cols, const Value* values, VECTORS) {
    Size first = thread_number() * RUN;
    int lane = lane_number();
    Run<Index> row = load_run(rows, first, nnz, rows[nnz - 1]), col = load_run(cols, first, nnz, Index(BASE));
    Run<Value> term = load_run(values, first, nnz, Value{});
#pragma unroll
    for (int k = 0; k < RUN; k++) term.at[k] = first + k < nnz ? term.at[k] * x[col.at[k] - BASE] : Value{};

    Value head{}, tail = term.at[0];
#pragma unroll
    for (int k = 1; k < RUN; k++) {
        if (row.at[k] != row.at[k - 1]) {
            if (row.at[k - 1] == row.at[0]) head = tail;
            else add_to(y + (row.at[k - 1] - BASE), alpha * tail);
            tail = Value{};
        }
        tail += term.at[k];
    }
    Index first_row = row.at[0], last_row = row.at[RUN - 1];
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        Value before = from_lane(tail, lane - distance);
        if (__shfl_up_sync(WARP, last_row, distance) == last_row && lane >= distance) tail += before;
    }
    Value before = from_lane(tail, lane - 1);
    bool continues = __shfl_up_sync(WARP, last_row, 1) == first_row && lane > 0;
    bool is_continued = __shfl_down_sync(WARP, first_row, 1) == last_row && lane < 31;
    if (first_row != last_row) add_to(y + (first_row - BASE), alpha * (continues ? head + before : head));
    if (!is_continued) add_to(y + (last_row - BASE), alpha * tail);
}

KERNEL scatter(Size nnz, const Index* rows, const Index* cols, const Value* values, VECTORS) {
    Size k = thread_number();
    if (k < nnz) add_to(y + (once(cols + k) - BASE), alpha * once(values + k) * x[once(rows + k) - BASE]);
}
