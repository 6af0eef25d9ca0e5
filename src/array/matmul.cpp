#include "array/arguments.hpp"
#include "array/complex_reduction.hpp"
#include "array/narrow.hpp"
#include "strida/elementwise.hpp"
#include "strida/linalg.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"

namespace strida {
namespace {

/// The strides under which BLAS takes a [batch, rows, columns] view, if there are any.
std::optional<Layout> blas_layout(Layout layout) {
  const int64_t rows = layout.shape[1];
  const int64_t columns = layout.shape[2];
  Dims& strides = layout.strides;
  if (layout.shape[0] == 1) strides[0] = 0;
  if (columns == 1) strides[2] = strides[1] == 1 ? rows : 1;
  if (rows == 1) strides[1] = strides[2] == 1 ? columns : 1;
  const bool by_rows = strides[2] == 1 && strides[1] >= columns;
  const bool by_columns = strides[1] == 1 && strides[2] >= rows;
  if (strides[0] < 0 || !(by_rows || by_columns)) return {};
  return layout;
}

/// `x` broadcast over `batch`, as [batch, rows, columns]; copied only if BLAS cannot take it.
Array blas_operand(const Array& x, const Shape& batch) {
  Shape full = batch;
  full.push_back(x.shape(-2));
  full.push_back(x.shape(-1));
  const Shape stacked{batch.product(), x.shape(-2), x.shape(-1)};
  const auto view_of = [&](const Array& source) -> std::optional<Array> {
    auto layout = reshaped(*broadcast(Handle::layout(source), full), stacked);
    if (layout) layout = blas_layout(*layout);
    return layout ? std::optional(Handle::view(source, *layout)) : std::nullopt;
  };
  if (auto view = view_of(x)) return *view;
  if (auto view = view_of(copy(x))) return *view;
  return *view_of(copy(broadcast_to(x, full)));
}

Array float_product(const Array& a, const Array& b, const Shape& batch) {
  Shape shape = batch;
  shape.push_back(a.shape(-2));
  shape.push_back(b.shape(-1));
  // Matrices that all meet one right operand are one tall matrix.
  const bool is_tall = b.size() == b.shape(-2) * b.shape(-1) && is_contiguous(Handle::layout(a));
  const Array left =
      is_tall ? blas_operand(reshape(a, {-1, a.shape(-1)}), {}) : blas_operand(a, batch);
  const Array right =
      is_tall ? blas_operand(reshape(b, {b.shape(-2), b.shape(-1)}), {}) : blas_operand(b, batch);
  for (const int64_t size :
       {Handle::node(left)->size, Handle::node(right)->size, shape.product()}) {
    require_kernel_size("matmul", a.device(), size, itemsize(a.dtype()));
  }
  NodeRef node = make_node(Node::Kind::kernel, a.dtype(), a.device(), shape);
  node->kernel = std::make_unique<Primitive>(
      text("matmul of {} and {}", to_string(a.shape()), to_string(b.shape())),
      [](const Primitive::Call& call) {
        call.backend.matmul({call.inputs[0], call.inputs[1], call.outputs[0].get()});
      });
  Input inputs[] = {left, right};
  return record_array(std::move(node), inputs);
}

/// A fused product and sum, for the dtypes that BLAS lacks. The broadcast is never stored.
Array composed_product(const Array& a, const Array& b) {
  return sum(expand_dims(a, -1) * expand_dims(b, -3), {.axis = -2, .dtype = b.dtype()});
}

/// The product of two stacks of matrices, in `dtype`.
Array stacked_product(const Array& a, const Array& b, DType dtype) {
  if (is_narrow_float(dtype)) return narrowed(stacked_product(a, b, float32), dtype);
  const Shape batch =
      broadcast_pair("matmul", a.shape().slice(0, a.ndim() - 2), b.shape().slice(0, b.ndim() - 2));
  const Array left = astype(a, is_complex(a.dtype()) ? dtype : part_dtype(dtype), {.copy = false});
  const Array right = astype(b, dtype, {.copy = false});
  const bool is_dot = a.shape(-2) == 1 && b.shape(-1) == 1;
  const bool suits_blas =
      is_inexact(dtype) && a.size() != 0 && b.size() != 0 && !is_dot && a.shape(-1) > 1;
  if (!suits_blas) return composed_product(left, right);
  return is_complex(dtype) ? complex_matmul(left, right) : float_product(left, right, batch);
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  require_same_device("matmul", a, b);
  if (a.ndim() == 0 || b.ndim() == 0 || a.shape(-1) != b.shape(b.ndim() == 1 ? -1 : -2)) {
    fail<ValueError>("matmul: expected shapes (..., m, k) and (..., k, n), got {} and {}",
                     to_string(a.shape()), to_string(b.shape()));
  }
  const ArrayLike operands[] = {a, b};
  Array product = stacked_product(a.ndim() == 1 ? expand_dims(a, 0) : a,
                                  b.ndim() == 1 ? expand_dims(b, 1) : b, result_type(operands));
  if (a.ndim() == 1) product = squeeze(product, -2);
  return b.ndim() == 1 ? squeeze(product, -1) : product;
}

}  // namespace strida
