#include "array/complex_products.hpp"

#include "array/arguments.hpp"
#include "array/complex_parts.hpp"
#include "strida/creation.hpp"
#include "strida/linalg.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

Array columns(const Array& rows, const Slice& slice) { return rows[{ellipsis, slice}]; }

/// Axes `axis` and `axis + 1`, counted from the end, as one.
Array merge_with_next(const Array& x, int axis) {
  Shape shape = x.shape();
  shape[x.ndim() + axis] *= x.shape(axis + 1);
  shape.erase(x.ndim() + axis + 1);
  return reshape(x, shape);
}

/// Complex matrices as real ones of twice the width, and back.
Array side_by_side(const Array& z) { return merge_with_next(as_parts(ascontiguousarray(z)), -2); }

Array paired_up(const Array& x) {
  Shape shape = x.shape();
  shape.back() /= 2;
  shape.push_back(2);
  return from_parts(reshape(x, shape), promote_types(x.dtype(), complex64));
}

}  // namespace

// Each round multiplies one half of a row by the other.
Array complex_product(const Array& rows) {
  const int64_t length = rows.shape(-1);
  if (length == 1) return copy(squeeze(rows, -1));
  const int64_t half = length / 2;
  const Array product = complex_product(columns(rows, {0, half}) * columns(rows, {half, 2 * half}));
  return length % 2 == 0 ? product : product * squeeze(columns(rows, {length - 1}), -1);
}

// The running products of neighbouring pairs are every second result, and give the others.
Array complex_running_product(const Array& rows) {
  const int64_t length = rows.shape(-1);
  if (length <= 1 || rows.size() == 0) return copy(rows);
  const Array at_odd =
      complex_running_product(columns(rows, {0, length - 1, 2}) * columns(rows, {1, length, 2}));
  const Array at_even = columns(at_odd, {0, (length - 1) / 2}) * columns(rows, {2, length, 2});
  const Array result = empty_like(rows);
  result[{ellipsis, Slice{0, 1}}] = columns(rows, {0, 1});
  result[{ellipsis, Slice{1, length, 2}}] = at_odd;
  result[{ellipsis, Slice{2, length, 2}}] = at_even;
  return result;
}

// One real product in each case, for which the smaller operand is rearranged.
Array complex_matmul(const Array& a, const Array& b) {
  if (!is_complex(a.dtype())) return paired_up(matmul(a, side_by_side(b)));
  if (a.size() < b.size()) {
    const int64_t rows = a.shape(-2);
    const Array both = complex_matmul(concat({real(a), imag(a)}, {-2}), b);
    const Parts upper = parts_of(both[{ellipsis, Slice{0, rows}, Slice{}}]);
    const Parts lower = parts_of(both[{ellipsis, Slice{rows}, Slice{}}]);
    return complex(upper.real - lower.imag, upper.imag + lower.real);
  }
  // Each row of `b` meets a real part of `a`, and i times that row the imaginary part after it.
  const Array expanded = merge_with_next(stack({b, assemble(times_i(parts_of(b)))}, {-2}), -3);
  return complex_matmul(side_by_side(a), expanded);
}

}  // namespace strida
