#pragma once

#include <cstdint>

#include "cpu/share.hpp"

namespace strida::cpu {

template <class T>
struct Matrix {
  T* data;
  int64_t rows, columns;
  int64_t row_stride, column_stride;

  T& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  Matrix block(Share row, Share column) const {
    return {&(*this)(row.first, column.first), row.count, column.count, row_stride, column_stride};
  }
};

/// `output = left @ right`. The output's column stride is 1, as is one stride of each operand.
template <class T>
struct Product {
  Matrix<const T> left, right;
  Matrix<T> output;

  int64_t rows() const { return output.rows; }
  int64_t columns() const { return output.columns; }
  int64_t depth() const { return left.columns; }
  Product block(Share row, Share column, Share depth) const {
    return {left.block(row, depth), right.block(depth, column), output.block(row, column)};
  }
};

}  // namespace strida::cpu
