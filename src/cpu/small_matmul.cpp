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

/// The last block along each axis overlaps the one before it.
template <int height, class D, class T>
void multiply_blocks(D d, const Product<T>& product) {
  constexpr int64_t lanes = hn::MaxLanes(D{});
  if constexpr (lanes > 1) {
    if (product.columns() < lanes) return multiply_blocks<height>(hn::Half<D>{}, product);
  }
  if constexpr (height > 1) {
    if (product.rows() < height) return multiply_blocks<height / 2>(d, product);
  }
  for (int64_t row = 0; row < product.rows(); row += height) {
    for (int64_t column = 0; column < product.columns(); column += lanes) {
      multiply_block<height>(d, product, std::min(row, product.rows() - height),
                             std::min(column, product.columns() - lanes));
    }
  }
}

template <class T>
void multiply(const Product<T>& product) {
  constexpr int height = 4;
  const auto& [left, right, output] = product;
  if (right.column_stride == 1 || right.columns == 1) {
    return multiply_blocks<height>(hn::ScalableTag<T>{}, product);
  }
  T packed[small_extent * small_extent];
  for (int64_t row = 0; row < right.rows; ++row) {
    for (int64_t column = 0; column < right.columns; ++column) {
      packed[row * right.columns + column] = right(row, column);
    }
  }
  multiply_blocks<height>(
      hn::ScalableTag<T>{},
      Product<T>{left, {packed, right.rows, right.columns, right.columns, 1}, output});
}

void multiply_floats(const Product<float>& product) { multiply(product); }
void multiply_doubles(const Product<double>& product) { multiply(product); }

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);

void small_multiply(const Product<float>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(product);
}

void small_multiply(const Product<double>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(product);
}

}  // namespace strida::cpu
#endif
