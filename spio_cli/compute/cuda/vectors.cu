// The operations of a Space. Each block leaves its part of the total in the host's memory.

#define OPERATION(name, ...) KERNEL name(Size size, Value* totals, Value a, Value b, __VA_ARGS__)
#define EACH(at) _Pragma("unroll 4") for (Size at = thread_number(); at < size; at += Size(gridDim.x) * THREADS)
#define READ const Value* __restrict__
#define WRITTEN Value* __restrict__

#if COMPLEX
DEVICE Value conjugate(Value a) { return {a.x, -a.y}; }
DEVICE Value operator-(Value a) { return {-a.x, -a.y}; }
#else
DEVICE Value conjugate(Value a) { return a; }
#endif

DEVICE void leave(Value* totals, Value sum) {
    __shared__ Value of_warps[THREADS / 32];
    sum = group_sum(sum, 32);
    if (!lane_number()) of_warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x) return;
    for (int warp = 1; warp < THREADS / 32; warp++) sum += of_warps[warp];
    totals[blockIdx.x] = sum;
}

OPERATION(dot, READ x, READ y) {
    Value sum{};
    EACH(at) sum += conjugate(x[at]) * y[at];
    leave(totals, sum);
}

OPERATION(combine, const Value* x, Value* y) {
    Value sum{};
    EACH(at) {
        Value next = is_zero(b) ? a * x[at] : a * x[at] + b * y[at];
        y[at] = next;
        sum += conjugate(next) * next;
    }
    leave(totals, sum);
}

OPERATION(rescale, const Value* x, Value* y, READ factors) {
    Value sum{};
    EACH(at) {
        Value old = x[at];
        Value next = is_zero(b) ? a * factors[at] * old : a * factors[at] * old + b * y[at];
        y[at] = next;
        sum += conjugate(old) * next;
    }
    leave(totals, sum);
}

// p may be r itself.
OPERATION(advance, WRITTEN x, Value* r, const Value* p, READ q) {
    Value sum{};
    EACH(at) {
        Value moved = x[at] + a * p[at];
        Value next = r[at] + -a * q[at];
        x[at] = moved;
        r[at] = next;
        sum += conjugate(next) * next;
    }
    leave(totals, sum);
}
