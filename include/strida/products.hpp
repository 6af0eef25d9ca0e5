#pragma once

#include <string_view>
#include <vector>

#include "strida/array.hpp"

// Sums of products. Each becomes matrix products where that pays, and else one fused reduction.

namespace strida {

/// Einstein's notation: `einsum("ij,jk->ik", {a, b})` is a matrix product.
///
/// A letter names an axis, and `...` any others, which broadcast. A letter repeated within an
/// operand takes a diagonal, and one that the output lacks is summed over. With no `->` the output
/// is `...` and then the letters that occur once, sorted. Operands are combined in pairs, in the
/// cheapest order. A lone operand of which nothing is summed gives a view.
Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

/// The sum of products over the last `count` axes of `a` and the first `count` of `b`.
Array tensordot(const Array& a, const Array& b, int count = 2);
/// The same over the listed axes, which pair up in order.
Array tensordot(const Array& a, const Array& b, const Dims& axes_of_a, const Dims& axes_of_b);

struct VecdotOptions {
  int axis = -1;
};
/// `sum(conj(a) * b)` along one axis; the others broadcast.
Array vecdot(const Array& a, const Array& b, const VecdotOptions& options = {});
/// `vecdot` of the flattened arrays.
Array vdot(const Array& a, const Array& b);

/// Over the last axis of `a` and the second to last, or only, axis of `b`. A 0-d array scales.
Array dot(const Array& a, const Array& b);
/// Over the last axis of each. A 0-d array scales.
Array inner(const Array& a, const Array& b);
/// The matrix of each element of `a` times each of `b`.
Array outer(const Array& a, const Array& b);
/// The Kronecker product: a block for each element of `a`, which is that element times `b`.
Array kron(const Array& a, const Array& b);

}  // namespace strida
