#pragma once

#include <cstdint>

#include "cpu/chunks.hpp"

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
  Matrix block(Interval row, Interval column) const {
    return {&(*this)(row.first, column.first), row.size, column.size, row_stride, column_stride};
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
  Product block(Interval row, Interval column, Interval depth) const {
    return {left.block(row, depth), right.block(depth, column), output.block(row, column)};
  }
};

/// `count` products of one shape, whose outputs are adjacent.
template <class T>
struct Products {
  Product<T> first;
  int64_t count = 1;
  int64_t left_step = 0, right_step = 0;

  int64_t outputs() const { return first.rows() * first.columns(); }
  Product<T> operator[](int64_t index) const {
    Product<T> product = first;
    product.left.data += index * left_step;
    product.right.data += index * right_step;
    product.output.data += index * outputs();
    return product;
  }
  Products slice(Interval some) const {
    return {(*this)[some.first], some.size, left_step, right_step};
  }
};

}  // namespace strida::cpu
