// A unit test of a HELL kernel, for real values and rows in their own order.
//     spio convert examples/heat.mtx heat.raw --format hell --fixture
//     nvcc -arch=native -I heat.raw examples/hell_test.cu -o hell_test && ./hell_test heat.raw
#include "matrix.h"

#if !defined(MATRIX_LAYOUT_HELL) || defined(MATRIX_X_COLUMNS) || MATRIX_IS_COMPLEX
#error "this test needs a real HELL fixture with one x: pass --format hell, and leave out --fixture-columns"
#endif

__global__ void multiply(matrix_fixture a, matrix_scalar_t *y) {
    int64_t row = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row >= MATRIX_ROWS) return;
    int64_t slot = a.hack_offsets[row / MATRIX_HACK_SIZE] + row % MATRIX_HACK_SIZE;
    y[row] = 0;
    for (int k = 0; k < a.row_lengths[row]; k++, slot += MATRIX_HACK_SIZE)
        y[row] += a.values[slot] * a.x[a.indices[slot] - MATRIX_BASE];
}

int main(int argc, char **argv) {
    matrix_fixture a, on_gpu;
    matrix_scalar_t *y;
    if (matrix_load(&a, argc > 1 ? argv[1] : ".")) return 2;
    if (matrix_to_gpu(&on_gpu, &a) || matrix_new_gpu_result(&y)) return 2;
    multiply<<<(MATRIX_ROWS + 255) / 256, 256>>>(on_gpu, y);
    return matrix_check_gpu(&a, y) != 0;
}
