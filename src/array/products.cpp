#include "strida/products.hpp"

#include <algorithm>
#include <numeric>

#include "array/arguments.hpp"
#include "array/einsum/contraction.hpp"
#include "strida/complex.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"
#include "strida/views.hpp"

namespace strida {
namespace {

/// `x` with the labels `first, first + 1, ...`
Term numbered(const Array& x, int first) {
  std::string labels(x.ndim(), '\0');
  std::iota(labels.begin(), labels.end(), static_cast<char>(first));
  return {x, labels};
}

Array sum_over_pairs(const char* function, const Array& a, const Array& b, const Dims& axes_of_a,
                     const Dims& axes_of_b) {
  const Dims in_a = checked_axes(function, axes_of_a, a.ndim());
  const Dims in_b = checked_axes(function, axes_of_b, b.ndim());
  if (permuted(a.shape(), in_a) != permuted(b.shape(), in_b)) {
    fail<ValueError>("{}: expected equal extents on axes {} of {} and axes {} of {}", function,
                     to_string(in_a), to_string(a.shape()), to_string(in_b), to_string(b.shape()));
  }
  const Term left = numbered(a, 0);
  Term right = numbered(b, a.ndim());
  for (int pair = 0; pair < in_a.size(); ++pair) right.labels[in_b[pair]] = left.labels[in_a[pair]];
  const std::string all = left.labels + right.labels;
  std::string output = all;
  std::erase_if(output, [&](char label) { return std::ranges::count(all, label) > 1; });
  return contract(function, {left, right}, output);
}

Array conjugate_product(const char* function, const Array& a, const Array& b, int axis) {
  const Array left = moveaxis(a, checked_axis(function, axis, a.ndim()), -1);
  const Array right = moveaxis(b, checked_axis(function, axis, b.ndim()), -1);
  if (left.shape(-1) != right.shape(-1)) {
    fail<ValueError>("{}: expected one extent on axis {}, got shapes {} and {}", function, axis,
                     to_string(a.shape()), to_string(b.shape()));
  }
  const int rank = broadcast_pair(function, left.shape(), right.shape()).size();
  const Term first = numbered(is_complex(a.dtype()) ? conj(left) : left, rank - a.ndim());
  const Term second = numbered(right, rank - b.ndim());
  const std::string& all = (a.ndim() == rank ? first : second).labels;
  return contract(function, {first, second}, all.substr(0, rank - 1));
}

}  // namespace

Array tensordot(const Array& a, const Array& b, int count) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
    fail<ValueError>("tensordot: expected from 0 to {} axes for shapes {} and {}, got {}",
                     std::min(a.ndim(), b.ndim()), to_string(a.shape()), to_string(b.shape()),
                     count);
  }
  return tensordot(a, b, order_ending_with(a.ndim(), {}).slice(a.ndim() - count, a.ndim()),
                   order_ending_with(count, {}));
}

Array tensordot(const Array& a, const Array& b, const Dims& axes_of_a, const Dims& axes_of_b) {
  return sum_over_pairs("tensordot", a, b, axes_of_a, axes_of_b);
}

Array vecdot(const Array& a, const Array& b, const VecdotOptions& options) {
  return conjugate_product("vecdot", a, b, options.axis);
}

Array vdot(const Array& a, const Array& b) {
  return conjugate_product("vdot", ravel(a), ravel(b), 0);
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return sum_over_pairs("dot", a, b, {-1}, {b.ndim() == 1 ? -1 : -2});
}

Array inner(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return sum_over_pairs("inner", a, b, {-1}, {-1});
}

Array outer(const Array& a, const Array& b) { return reshape(a, {-1, 1}) * reshape(b, {1, -1}); }

Array kron(const Array& a, const Array& b) {
  if (a.ndim() < b.ndim()) return kron(expand_dims(a, 0), b);
  if (b.ndim() < a.ndim()) return kron(a, expand_dims(b, 0));
  const Term blocks = numbered(a, 0);
  const Term within = numbered(b, a.ndim());
  std::string interleaved;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    if (a.shape(axis) != 1) interleaved += blocks.labels[axis];
    if (b.shape(axis) != 1) interleaved += within.labels[axis];
  }
  const Array product = contract("kron", {blocks, within}, interleaved);
  Shape shape = a.shape();
  for (int axis = 0; axis < a.ndim(); ++axis) shape[axis] *= b.shape(axis);
  return reshape(product, shape);
}

}  // namespace strida
