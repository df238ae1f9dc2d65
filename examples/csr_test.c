/* A unit test of a CSR kernel, for real values.
 *     spio convert examples/heat.mtx heat.raw --fixture
 *     cc -I heat.raw examples/csr_test.c -o csr_test && ./csr_test heat.raw
 */
#include "matrix.h"

#if !defined(MATRIX_LAYOUT_CSR) || defined(MATRIX_X_COLUMNS) || MATRIX_IS_COMPLEX
#error "this test needs a real CSR fixture with one x: leave out --format and --fixture-columns"
#endif

static void multiply(const matrix_fixture *a, matrix_scalar_t *y) {
    for (int64_t row = 0; row < MATRIX_ROWS; row++) {
        y[row] = 0;
        for (int64_t k = a->pointers[row] - MATRIX_BASE; k < a->pointers[row + 1] - MATRIX_BASE; k++)
            y[row] += a->values[k] * a->x[a->indices[k] - MATRIX_BASE];
    }
}

int main(int argc, char **argv) {
    static matrix_scalar_t y[MATRIX_ROWS];
    matrix_fixture a;
    if (matrix_load(&a, argc > 1 ? argv[1] : ".")) return 2;
    memset(y, 0xff, sizeof y); /* NaN, so that a row which is never written fails */
    multiply(&a, y);
    int64_t wrong = matrix_check(&a, y);
    matrix_free(&a);
    return wrong != 0;
}
