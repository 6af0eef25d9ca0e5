#include "strida/sorting.hpp"

#include "array/complex_parts.hpp"
#include "array/narrow.hpp"
#include "array/rows.hpp"
#include "strida/creation.hpp"
#include "strida/indexing.hpp"

namespace strida {
namespace {

/// NumPy's order: by real part, then imaginary, but with any NaN after all numbers. Stable sorts go
/// from the least significant key to the most.
Array complex_order(const Array& x, const SortOptions& options) {
  const auto [real_part, imaginary_part] = parts_of(x);
  const Array nans = astype(isnan(real_part), uint8) * 2 + isnan(imaginary_part);
  const TakeAlongOptions along{options.axis};
  Array order = argsort(imaginary_part, options);
  for (const Array& key : {real_part, nans}) {
    order = take_along_axis(order, argsort(take_along_axis(key, order, along), options), along);
  }
  return order;
}

Array sort_rows(const Array& x, const SortOptions& options, bool gives_indices) {
  const char* function = gives_indices ? "argsort" : "sort";
  const int axis = checked_axis(function, options.axis, x.ndim());
  if (x.shape()[axis] <= 1) return gives_indices ? zeros_like(x, {int64}) : copy(x);
  if (is_narrow_float(x.dtype()))
    return narrowed(sort_rows(widened(x), options, gives_indices), x.dtype());
  if (is_complex(x.dtype())) {
    const Array order = complex_order(x, options);
    return gives_indices ? order : take_along_axis(x, order, {axis});
  }
  const DType dtype = gives_indices ? int64 : x.dtype();
  require_kernel_size(function, x.device(), x.size(), std::max(itemsize(dtype), 4));

  const Array rows = dense_rows(x, axis);
  NodeRef node = make_node(Node::Kind::kernel, dtype, x.device(), rows.shape());
  node->kernel = std::make_unique<Primitive>(
      text("{} the rows of {}", function, to_string(rows.shape())),
      [descending = options.descending, gives_indices](const Primitive::Call& call) {
        SortCall sort{rows_of(call.inputs[0]), descending};
        (gives_indices ? sort.indices : sort.values) = call.outputs[0].get();
        call.backend.sort(sort);
      });
  Input input[] = {rows};
  return moveaxis(record_array(std::move(node), input), -1, axis);
}

}  // namespace

Array sort(const Array& x, const SortOptions& options) { return sort_rows(x, options, false); }
Array argsort(const Array& x, const SortOptions& options) { return sort_rows(x, options, true); }

}  // namespace strida
