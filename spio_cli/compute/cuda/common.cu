// Put before every other file. The compiler is given REAL, COMPLEX, INDEX, POINTER, BASE, THREADS and UNROLL.

typedef long long Size;
typedef INDEX Index;
typedef POINTER Pointer;

constexpr unsigned WARP = 0xffffffffu;

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define ROOMY_KERNEL extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
#define DEVICE __device__ __forceinline__
// Every product ends with these parameters: y = alpha * A * x + beta * y.
#define VECTORS const Value* __restrict__ x, Value* __restrict__ y, Scalar alpha, Scalar beta

// The matrix is read once, so it is marked to leave the caches first; x stays.
template <class T> DEVICE T once(const T* address) { return __ldcs(address); }

DEVICE bool has_bits(float a) { return __float_as_int(a); }
DEVICE bool has_bits(double a) { return __double_as_longlong(a); }

#if COMPLEX
#define PAIR_OF(real) real##2
#define PAIR(real) PAIR_OF(real)
typedef PAIR(REAL) Value;

DEVICE Value operator+(Value a, Value b) { return {a.x + b.x, a.y + b.y}; }
DEVICE Value operator*(Value a, Value b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
// Alpha or beta. A real one scales each part alone, so that it turns no infinity into NaN.
struct Scalar : Value {};
DEVICE Value operator*(Scalar a, Value b) { return a.y == 0 ? Value{a.x * b.x, a.x * b.y} : Value(a) * b; }
DEVICE void operator+=(Value& a, Value b) { a = a + b; }
DEVICE bool is_zero(Value a) { return a.x == 0 && a.y == 0; }
DEVICE bool is_entry(Value a) { return has_bits(a.x) || has_bits(a.y); }
DEVICE Value from_lane(Value a, int lane) { return {__shfl_sync(WARP, a.x, lane), __shfl_sync(WARP, a.y, lane)}; }
DEVICE void add_to(Value* target, Value a) {
    atomicAdd(&target->x, a.x);
    atomicAdd(&target->y, a.y);
}
#else
typedef REAL Value;
typedef REAL Scalar;

DEVICE bool is_zero(Value a) { return a == 0; }
DEVICE bool is_entry(Value a) { return has_bits(a); }
DEVICE Value from_lane(Value a, int lane) { return __shfl_sync(WARP, a, lane); }
DEVICE void add_to(Value* target, Value a) { atomicAdd(target, a); }
#endif

// For a slot that may be fill, where 0 times an infinity in x must not spoil the row.
DEVICE Value term_of(Value value, Value factor) { return value * (is_entry(value) ? factor : Value{}); }

DEVICE Size thread_number() { return Size(blockIdx.x) * THREADS + threadIdx.x; }
DEVICE int lane_number() { return threadIdx.x & 31; }

// The sum over each aligned group of `lanes` lanes, a power of two. The whole warp must call it.
DEVICE Value group_sum(Value sum, int lanes) {
    for (int distance = lanes >> 1; distance; distance >>= 1) sum += from_lane(sum, lane_number() ^ distance);
    return sum;
}

// With beta = 0, y is not read, so that it may hold anything.
DEVICE void finish(Value* y, Value sum, Scalar alpha, Scalar beta) {
    *y = is_zero(beta) ? alpha * sum : alpha * sum + beta * *y;
}

// The sum of `count` slots, `stride` apart. All loads of a round are issued before the first is used.
// `fetch` gives x for a stored index; `absent` is one that it can take for a slot past the end.
template <class Code, class Fetch>
DEVICE Value strided_sum(const Code* codes, const Value* values, Size stride, int count, Code absent, Fetch fetch) {
    Value sum{};
    for (; count > 0; count -= UNROLL, codes += UNROLL * stride, values += UNROLL * stride) {
        Code code[UNROLL];
        Value value[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            code[k] = k < count ? once(codes + k * stride) : absent;
            value[k] = k < count ? once(values + k * stride) : Value{};
        }
#pragma unroll
        for (int k = 0; k < UNROLL; k++) sum += value[k] * (k < count ? fetch(code[k]) : Value{});
    }
    return sum;
}

// For kernels that then add to y.
KERNEL scale(Size size, VECTORS) {
    Size row = thread_number();
    if (row < size) finish(y + row, Value{}, Scalar{}, beta);
}
