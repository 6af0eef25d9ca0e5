#include "array/complex_reduction.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "array/complex_parts.hpp"
#include "strida/creation.hpp"
#include "strida/indexing.hpp"
#include "strida/linalg.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"

namespace strida {
namespace {

/// A long sum is folded into this many columns, from a length at which the extra kernel is cheap.
constexpr int64_t folded_columns = 256;
constexpr int64_t least_folded_size = 1 << 19;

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

// A sum down columns need not take the parts apart.
Array complex_sum(const Array& z, const Dims& axes) {
  if (is_stored_run(z) && z.size() > 1) {
    if (std::ranges::count(axes, z.ndim() - 1) == 0) {
      return from_parts(sum(as_parts(z), {.axis = axes}), z.dtype());
    }
    if (axes.size() == z.ndim() && z.size() >= least_folded_size) {
      const Array flat = reshape(z, {-1});
      const int64_t folded = z.size() - z.size() % folded_columns;
      const Array table = reshape(columns(flat, {0, folded}), {-1, folded_columns});
      return sum(complex_sum(table, {0})) + sum(columns(flat, {folded}));
    }
  }
  return on_each_part(z, [&](const Array& part) { return sum(part, {.axis = axes}); });
}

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
  const Array place = arange(length, {int64, rows.device()});
  const Array latest = take(at_odd, (place - 1) >> 1, {-1});
  return where(place == 0, rows, where(place & 1, latest, latest * rows));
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
