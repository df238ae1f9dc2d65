// Values in the forms of narrowing.py, for the algorithms that repack. The compiler is also given STORED, the type of
// a stored value, FORM, and SHARED_VALUES: the room in shared memory for a copy of the table of values, or 0.

#define PLAIN 0
#define CODED 1
#define CONSTANT 2

typedef STORED Stored;

#define NARROW_VALUES const Stored* values, const Value* __restrict__ value_table, Size distinct

// The table to look values up in. The whole block must call it.
DEVICE const Value* nearest_table(const Value* value_table, int distinct) {
#if SHARED_VALUES
    __shared__ Value copy[SHARED_VALUES];
    for (int k = threadIdx.x; k < distinct; k += THREADS) copy[k] = value_table[k];
    __syncthreads();
    return copy;
#else
    return value_table;
#endif
}

DEVICE Stored stored_at(const Stored* address) { return FORM == CONSTANT ? Stored{} : once(address); }

DEVICE Value widened(Stored stored, const Value* __restrict__ value_table) {
#if FORM == CONSTANT
    return __ldg(value_table + 1);
#elif FORM == CODED
    return value_table[stored];
#elif COMPLEX
    return {stored.x, stored.y};
#else
    return stored;
#endif
}
