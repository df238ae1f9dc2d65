/* A test of y = Ax, for C99, C++ and CUDA. `spio convert --fixture` wrote this file, and the next one replaces it.
 *
 *     matrix_fixture a;
 *     if (matrix_load(&a, folder)) return 2;
 *     ... compute y, of MATRIX_ROWS elements, from the arrays of `a` and from a.x ...
 *     return matrix_check(&a, y) != 0;
 */
#ifndef SPIO_MATRIX_H
#define SPIO_MATRIX_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MATRIX_NAME ""
#define MATRIX_IS_COMPLEX 0
#define MATRIX_LAYOUT "csr"
#define MATRIX_LAYOUT_CSR 1
#define MATRIX_DTYPE "float64"
#define MATRIX_DTYPE_FLOAT64 1
#define MATRIX_ROWS 4
#define MATRIX_COLS 4
#define MATRIX_NNZ 8
#define MATRIX_BASE 0
#define MATRIX_POINTERS_COUNT 5
#define MATRIX_INDICES_COUNT 8
#define MATRIX_VALUES_COUNT 8
#define MATRIX_X_COUNT 4
#define MATRIX_Y_COUNT 4
#define MATRIX_TOLERANCE_COUNT 4

typedef double matrix_real_t;

/* To use your own complex type, define MATRIX_COMPLEX as its name before you include this file. */
#if MATRIX_IS_COMPLEX && !defined(MATRIX_COMPLEX)
typedef struct { matrix_real_t re, im; } matrix_complex_t;
#define MATRIX_COMPLEX matrix_complex_t
#endif

/* A value is an entry of the matrix, and a scalar is an element of x or y. Then comes each array's element. */
typedef double matrix_value_t;
typedef double matrix_scalar_t;
typedef int32_t matrix_pointers_t;
typedef int32_t matrix_indices_t;
typedef double matrix_values_t;
typedef double matrix_x_t;
typedef double matrix_y_t;
typedef double matrix_tolerance_t;

/* If this does not compile, MATRIX_COMPLEX has the wrong precision. */
typedef char matrix_scalar_size_check[sizeof(matrix_scalar_t) == (1 + MATRIX_IS_COMPLEX) * sizeof(matrix_real_t) ? 1 : -1];

/* The layout's arrays, x, the expected y, and how far rounding may move each element of y. */
typedef struct {
    matrix_pointers_t *pointers;
    matrix_indices_t *indices;
    matrix_values_t *values;
    matrix_x_t *x;
    matrix_y_t *y;
    matrix_tolerance_t *tolerance;
} matrix_fixture;

/* A file of exactly `bytes` bytes in new memory; or NULL, after a message. */
static inline void *matrix_read_file(const char *folder, const char *name, size_t bytes) {
    char path[4096];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = length > 0 && (size_t)length < sizeof path ? fopen(path, "rb") : NULL;
    void *data;
    if (!file) {
        fprintf(stderr, "%s/%s: cannot be opened\n", folder, name);
        return NULL;
    }
    data = malloc(bytes ? bytes : 1);
    if (!data) {
        fprintf(stderr, "%s: out of memory\n", path);
    } else if (fread(data, 1, bytes, file) != bytes || fgetc(file) != EOF) {
        fprintf(stderr, "%s: is not %zu bytes long; compile with the matrix.h of this folder\n", path, bytes);
        free(data);
        data = NULL;
    }
    fclose(file);
    return data;
}

static inline void matrix_free(matrix_fixture *fixture) {
    free(fixture->pointers);
    free(fixture->indices);
    free(fixture->values);
    free(fixture->x);
    free(fixture->y);
    free(fixture->tolerance);
    memset(fixture, 0, sizeof *fixture);
}

/* Reads every array into host memory. Returns 0; or 1, after a message on stderr and with nothing left to free. */
static inline int matrix_load(matrix_fixture *fixture, const char *folder) {
    const uint16_t one = 1;
    memset(fixture, 0, sizeof *fixture);
    if (*(const unsigned char *)&one != 1) {
        fprintf(stderr, "%s: the files are little-endian, and this machine is not\n", folder);
        return 1;
    }
#define MATRIX_READ(array, count) \
    do { \
        size_t bytes = (size_t)(count) * sizeof(matrix_##array##_t); \
        fixture->array = (matrix_##array##_t *)matrix_read_file(folder, #array ".bin", bytes); \
        if (!fixture->array) { \
            matrix_free(fixture); \
            return 1; \
        } \
    } while (0)
    MATRIX_READ(pointers, MATRIX_POINTERS_COUNT);
    MATRIX_READ(indices, MATRIX_INDICES_COUNT);
    MATRIX_READ(values, MATRIX_VALUES_COUNT);
    MATRIX_READ(x, MATRIX_X_COUNT);
    MATRIX_READ(y, MATRIX_Y_COUNT);
    MATRIX_READ(tolerance, MATRIX_TOLERANCE_COUNT);
#undef MATRIX_READ
    return 0;
}

/* Returns how many rows of y, in host memory, are wrong, and names the first few on stderr. NaN is wrong. */
static inline int64_t matrix_check(const matrix_fixture *fixture, const matrix_scalar_t *y) {
    const int64_t most_named = 5;
    int64_t wrong = 0;
    for (int64_t row = 0; row < MATRIX_ROWS; row++) {
        const double tolerance = fixture->tolerance[row];
        matrix_real_t found[2] = {0, 0}, expected[2] = {0, 0}; /* the real and the imaginary part */
        int is_right = 1;
        memcpy(found, y + row, sizeof *y);
        memcpy(expected, fixture->y + row, sizeof *y);
        for (int part = 0; part < 2; part++) {
            const double error = (double)found[part] - (double)expected[part];
            is_right = is_right && -tolerance <= error && error <= tolerance;
        }
        if (is_right) continue;
        wrong++;
        if (wrong > most_named) continue;
        fprintf(stderr, "y[%lld]: expected %.17g", (long long)row, (double)expected[0]);
        if (MATRIX_IS_COMPLEX) fprintf(stderr, "%+.17gi", (double)expected[1]);
        fprintf(stderr, ", found %.17g", (double)found[0]);
        if (MATRIX_IS_COMPLEX) fprintf(stderr, "%+.17gi", (double)found[1]);
        fprintf(stderr, " (tolerance %.2g)\n", tolerance);
    }
    if (wrong) fprintf(stderr, "wrong rows: %lld of %lld\n", (long long)wrong, (long long)MATRIX_ROWS);
    return wrong;
}

#ifdef __CUDACC__
/* Returns 0; or 1, after a message. */
static inline int matrix_cuda_failed(cudaError_t status) {
    if (status != cudaSuccess) fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}

template <typename Element> static inline int matrix_copy_to_gpu(Element **copy, const Element *array, size_t count) {
    return matrix_cuda_failed(cudaMalloc(copy, count * sizeof(Element))) ||
           matrix_cuda_failed(cudaMemcpy(*copy, array, count * sizeof(Element), cudaMemcpyHostToDevice));
}

/* Copies every array into device memory. A kernel can take `on_gpu` by value. Returns 0; or 1, after a message. */
static inline int matrix_to_gpu(matrix_fixture *on_gpu, const matrix_fixture *fixture) {
    if (matrix_copy_to_gpu(&on_gpu->pointers, fixture->pointers, MATRIX_POINTERS_COUNT)) return 1;
    if (matrix_copy_to_gpu(&on_gpu->indices, fixture->indices, MATRIX_INDICES_COUNT)) return 1;
    if (matrix_copy_to_gpu(&on_gpu->values, fixture->values, MATRIX_VALUES_COUNT)) return 1;
    if (matrix_copy_to_gpu(&on_gpu->x, fixture->x, MATRIX_X_COUNT)) return 1;
    if (matrix_copy_to_gpu(&on_gpu->y, fixture->y, MATRIX_Y_COUNT)) return 1;
    if (matrix_copy_to_gpu(&on_gpu->tolerance, fixture->tolerance, MATRIX_TOLERANCE_COUNT)) return 1;
    return 0;
}

/* A y in device memory, full of NaN so that a row which is never written fails. Returns 0; or 1, after a message. */
static inline int matrix_new_gpu_result(matrix_scalar_t **y) {
    const size_t bytes = MATRIX_ROWS * sizeof(matrix_scalar_t);
    return matrix_cuda_failed(cudaMalloc(y, bytes)) || matrix_cuda_failed(cudaMemset(*y, 0xff, bytes));
}

/* matrix_check for a y in device memory, once the kernels have ended. Returns -1 if one of them failed. */
static inline int64_t matrix_check_gpu(const matrix_fixture *fixture, const matrix_scalar_t *y) {
    const size_t bytes = MATRIX_ROWS * sizeof(matrix_scalar_t);
    matrix_scalar_t *copy = (matrix_scalar_t *)malloc(bytes + 1);
    const int has_failed = matrix_cuda_failed(copy ? cudaGetLastError() : cudaErrorMemoryAllocation) ||
                           matrix_cuda_failed(cudaDeviceSynchronize()) ||
                           matrix_cuda_failed(cudaMemcpy(copy, y, bytes, cudaMemcpyDeviceToHost));
    const int64_t wrong = has_failed ? -1 : matrix_check(fixture, copy);
    free(copy);
    return wrong;
}
#endif

#endif
