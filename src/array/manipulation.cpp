#include "strida/manipulation.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "strida/complex.hpp"

namespace strida {
namespace {

/// Fills in an extent of -1.
Shape resolve_shape(const Array& x, const Shape& requested) {
  Shape shape = requested;
  int64_t* unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  require_valid_shape("reshape", shape);
  if (unknown != shape.end()) *unknown = shape.product() != 0 ? x.size() / shape.product() : -1;
  if (shape.product() != x.size() || std::ranges::count(shape, -1) != 0) {
    fail<ValueError>("reshape: expected a shape with the {} elements of {}, got {}", x.size(),
                     to_string(x.shape()), to_string(requested));
  }
  return shape;
}

}  // namespace

Array reshape(const Array& x, const Shape& shape, const ReshapeOptions& options) {
  const Shape resolved = resolve_shape(x, shape);
  if (options.copy != true) {
    if (auto layout = reshaped(Handle::layout(x), resolved))
      return Handle::view(x, std::move(*layout));
  }
  if (options.copy == false) {
    fail<ValueError>("reshape: no view of this array has shape {}, and copy is false",
                     to_string(resolved));
  }
  return Handle::view(copy(x), dense_layout(resolved));
}

Array permute_dims(const Array& x, const Dims& axes) {
  if (axes.size() != x.ndim()) {
    fail<ValueError>("permute_dims: expected {} axes, got {}", x.ndim(), to_string(axes));
  }
  return Handle::view(x, permuted(Handle::layout(x), checked_axes("permute_dims", axes, x.ndim())));
}

Array matrix_transpose(const Array& x) {
  if (x.ndim() < 2) {
    fail<ValueError>("matrix_transpose: expected at least 2 axes, got shape {}",
                     to_string(x.shape()));
  }
  return moveaxis(x, -1, -2);
}

Array moveaxis(const Array& x, const Axes& source, const Axes& destination) {
  const Dims from = checked_axes("moveaxis", source, x.ndim());
  const Dims to = checked_axes("moveaxis", destination, x.ndim());
  if (from.size() != to.size()) {
    fail<ValueError>("moveaxis: expected as many destinations as sources, got {} and {}",
                     to_string(to), to_string(from));
  }
  const Dims order = permuted(order_ending_with(x.ndim(), from),
                              inverse_permutation(order_ending_with(x.ndim(), to)));
  return Handle::view(x, permuted(Handle::layout(x), order));
}

Array expand_dims(const Array& x, const Axes& axis) {
  if (!axis.listed()) fail<TypeError>("expand_dims: expected an axis");
  Dims added = checked_axes("expand_dims", axis, x.ndim() + axis.listed()->size());
  std::ranges::sort(added);
  Layout layout = Handle::layout(x);
  for (const int64_t place : added) {
    layout.shape.insert(static_cast<int>(place), 1);
    layout.strides.insert(static_cast<int>(place), 0);
  }
  require_valid_shape("expand_dims", layout.shape);
  return Handle::view(x, std::move(layout));
}

Array squeeze(const Array& x, const Axes& axis) {
  const Dims named = checked_axes("squeeze", axis, x.ndim());
  Dims kept;
  for (int place = 0; place < x.ndim(); ++place) {
    const bool is_named = std::ranges::count(named, place) != 0;
    if (is_named && axis.listed() && x.shape()[place] != 1) {
      fail<ValueError>("squeeze: expected extent 1 on axis {}, got shape {}", place,
                       to_string(x.shape()));
    }
    if (!is_named || x.shape()[place] != 1) kept.push_back(place);
  }
  return Handle::view(x, permuted(Handle::layout(x), kept));
}

Array broadcast_to(const Array& x, const Shape& shape) {
  require_valid_shape("broadcast_to", shape);
  return broadcast_checked("broadcast_to", x, shape);
}

Array flip(const Array& x, const FlipOptions& options) {
  Layout layout = Handle::layout(x);
  for (const int64_t axis : checked_axes("flip", options.axis, x.ndim())) {
    if (layout.shape[axis] < 2) continue;
    layout.offset += (layout.shape[axis] - 1) * layout.strides[axis];
    layout.strides[axis] = -layout.strides[axis];
  }
  return Handle::view(x, std::move(layout));
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Shape common;
  for (const Shape& shape : shapes) {
    require_valid_shape("broadcast_shapes", shape);
    common = broadcast_pair("broadcast_shapes", common, shape);
  }
  return common;
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  Shape common;
  for (const Array& x : arrays) common = broadcast_pair("broadcast_arrays", common, x.shape());
  std::vector<Array> views;
  views.reserve(arrays.size());
  for (const Array& x : arrays) views.push_back(broadcast_to(x, common));
  return views;
}

Array copy(const Array& x) {
  // Nodes never change, so a copy of a whole one is the same node in a new cell.
  if (is_contiguous(Handle::layout(x))) {
    const Array parts = as_parts(x);
    if (NodeRef node = Handle::lasting_node(x); node && node->size == parts.size()) {
      return from_parts(Handle::wrap(std::move(node), dense_layout(parts.shape())), x.dtype());
    }
  }
  if (is_complex(x.dtype())) return complex(real(x), imag(x));
  Input input[] = {x};
  return record_array(make_node(Node::Kind::map, x.dtype(), x.device(), x.shape()), input);
}

Array ascontiguousarray(const Array& x) { return is_contiguous(Handle::layout(x)) ? x : copy(x); }

}  // namespace strida
