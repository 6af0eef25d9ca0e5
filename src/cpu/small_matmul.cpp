#include "cpu/small_matmul.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small_matmul.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int block_height = 4;

/// One vector of the output in each of `height` rows.
template <int height, class D, class T>
HWY_INLINE void multiply_block(D d, const Product<T>& product, int64_t row, int64_t column) {
  hn::Vec<D> sums[height];
  HWY_UNROLL(4)
  for (int below = 0; below < height; ++below) sums[below] = hn::Zero(d);
  for (int64_t step = 0; step < product.depth(); ++step) {
    const auto right = hn::LoadU(d, product.right.data + step * product.right.row_stride + column);
    HWY_UNROLL(4)
    for (int below = 0; below < height; ++below) {
      sums[below] = hn::MulAdd(hn::Set(d, product.left(row + below, step)), right, sums[below]);
    }
  }
  T* output = &product.output(row, column);
  const int64_t pitch = product.output.row_stride;
  HWY_UNROLL(4)
  for (int below = 0; below < height; ++below) hn::StoreU(sums[below], d, output + below * pitch);
}

/// Copies the right operand if its rows are not contiguous.
template <class T>
HWY_INLINE void pack_rows(Matrix<const T>& right, T* packed) {
  if (right.column_stride == 1 || right.columns == 1) return;
  for (int64_t row = 0; row < right.rows; ++row) {
    for (int64_t column = 0; column < right.columns; ++column) {
      packed[row * right.columns + column] = right(row, column);
    }
  }
  right = {packed, right.rows, right.columns, right.columns, 1};
}

/// Takes the largest block that fits. The last along each axis overlaps the one before it.
template <int height, class D, class T>
void multiply(D d, const Products<T> products) {
  constexpr int64_t lanes = hn::MaxLanes(D{});
  const int64_t last_row = products.first.rows() - height;
  const int64_t last_column = products.first.columns() - lanes;
  if constexpr (lanes > 1) {
    if (last_column < 0) return multiply<height>(hn::Half<D>{}, products);
  }
  if constexpr (height > 1) {
    if (last_row < 0) return multiply<height - 1>(d, products);
  }
  T packed[small_extent * small_extent];
  for (int64_t index = 0; index < products.count; ++index) {
    Product<T> product = products[index];
    pack_rows(product.right, packed);
    for (int64_t row = 0; row < product.rows(); row += height) {
      for (int64_t column = 0; column < product.columns(); column += lanes) {
        multiply_block<height>(d, product, std::min(row, last_row), std::min(column, last_column));
      }
    }
  }
}

void multiply_floats(const Products<float>& products) {
  multiply<block_height>(hn::ScalableTag<float>{}, products);
}
void multiply_doubles(const Products<double>& products) {
  multiply<block_height>(hn::ScalableTag<double>{}, products);
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);

void small_multiply(const Products<float>& products) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(products);
}

void small_multiply(const Products<double>& products) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(products);
}

}  // namespace strida::cpu
#endif
