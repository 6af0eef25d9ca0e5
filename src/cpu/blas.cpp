#include "cpu/blas.hpp"

#include <cblas.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include "core/interruption.hpp"

// OpenBLAS has this for its own fork handler, and its headers leave it out.
extern "C" int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)

namespace strida::cpu {
namespace {

// OpenBLAS's own threads would spin against the pool. Whether its initializer has run or not, this
// leaves it with none.
[[maybe_unused]] const int threads_stopped = [] {
  openblas_set_num_threads(1);
  return blas_thread_shutdown_();
}();

template <class T, class Single, class Double>
constexpr auto for_type(Single for_float, Double for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

/// BLAS cannot be interrupted, so a product with more work than a cube of this side is cut up.
constexpr int64_t interruptible_side = 2048;

/// Cuts an axis, which has these strides in two matrices, so that BLAS's integers can describe it.
Chunks fitting_parts(int64_t extent, int64_t stride, int64_t other_stride, bool is_long) {
  constexpr int64_t largest = std::numeric_limits<blasint>::max() / 2;
  if (std::max(stride, other_stride) > largest) return Chunks::of_size(extent, 1);
  return Chunks::at_most(extent, ceil_div(extent, is_long ? interruptible_side : largest));
}

/// The stride as BLAS wants it. An axis of extent 1 may have any.
blasint stride_of(int64_t extent, int64_t stride, int64_t least = 1) {
  return static_cast<blasint>(extent == 1 ? least : stride);
}

/// A matrix as BLAS's row-major routines take it.
template <class T>
struct Operand {
  explicit Operand(const Matrix<T>& matrix) {
    const bool row_major =
        matrix.column_stride == 1 && (matrix.rows == 1 || matrix.row_stride >= matrix.columns);
    const Matrix<T> stored = row_major ? matrix : matrix.transposed();
    transpose = row_major ? CblasNoTrans : CblasTrans;
    rows = static_cast<blasint>(stored.rows);
    columns = static_cast<blasint>(stored.columns);
    pitch = stride_of(stored.rows, stored.row_stride, stored.columns);
  }

  CBLAS_TRANSPOSE transpose;
  blasint rows, columns, pitch;
};

// Each of these computes `output = product + kept * output`.

template <class T>
void multiply_column(const Matrix<const T>& matrix, const Matrix<const T>& column,
                     const Matrix<T>& output, T kept) {
  const blasint step = stride_of(column.rows, column.row_stride);
  if (matrix.rows == 1) {
    const T dot = for_type<T>(cblas_sdot, cblas_ddot)(
        static_cast<blasint>(column.rows), matrix.data,
        stride_of(matrix.columns, matrix.column_stride), column.data, step);
    *output.data = kept == 0 ? dot : *output.data + dot;
    return;
  }
  const Operand stored(matrix);
  for_type<T>(cblas_sgemv, cblas_dgemv)(
      CblasRowMajor, stored.transpose, stored.rows, stored.columns, 1, matrix.data, stored.pitch,
      column.data, step, kept, output.data, stride_of(output.rows, output.row_stride));
}

template <class T>
void multiply_fitting(const Product<T>& product, T kept) {
  const auto& [left, right, output] = product;
  if (product.columns() == 1) return multiply_column(left, right, output, kept);
  if (product.rows() == 1) {
    return multiply_column(right.transposed(), left.transposed(), output.transposed(), kept);
  }
  const Operand a(left);
  const Operand b(right);
  const Operand c(output);
  for_type<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, a.transpose, b.transpose, c.rows, c.columns,
                                        static_cast<blasint>(product.depth()), 1, left.data,
                                        a.pitch, right.data, b.pitch, kept, output.data, c.pitch);
}

}  // namespace

template <class T>
void blas_multiply(const Product<T>& product) {
  const auto& [left, right, output] = product;
  const bool is_long =
      product.rows() * product.columns() >
      interruptible_side * interruptible_side * interruptible_side / product.depth();
  const Chunks rows = fitting_parts(product.rows(), left.row_stride, output.row_stride, is_long);
  const Chunks columns = fitting_parts(product.columns(), right.column_stride, 1, is_long);
  const Chunks layers =
      fitting_parts(product.depth(), left.column_stride, right.row_stride, is_long);
  for (int64_t row = 0; row < rows.count(); ++row) {
    for (int64_t column = 0; column < columns.count(); ++column) {
      for (int64_t layer = 0; layer < layers.count(); ++layer) {
        check_interrupt();
        multiply_fitting<T>(product.block(rows[row], columns[column], layers[layer]),
                            layer > 0 ? 1 : 0);
      }
    }
  }
}

template void blas_multiply(const Product<float>&);
template void blas_multiply(const Product<double>&);

}  // namespace strida::cpu
