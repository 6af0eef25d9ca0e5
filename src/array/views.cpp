#include "strida/views.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "strida/manipulation.hpp"

namespace strida {

Array transpose(const Array& x, const Axes& axes) {
  Dims order = checked_axes("transpose", axes, x.ndim());
  if (!axes.listed()) std::ranges::reverse(order);
  return permute_dims(x, order);
}

Array swapaxes(const Array& x, int axis1, int axis2) {
  Dims order = order_ending_with(x.ndim(), {});
  std::swap(order[checked_axis("swapaxes", axis1, x.ndim())],
            order[checked_axis("swapaxes", axis2, x.ndim())]);
  return permute_dims(x, order);
}

Array narrow(const Array& x, int axis, int64_t start, int64_t length) {
  axis = checked_axis("narrow", axis, x.ndim());
  Layout layout = Handle::layout(x);
  const int64_t extent = layout.shape[axis];
  const int64_t first = start < 0 ? start + extent : start;
  if (first < 0 || length < 0 || length > extent - first) {
    fail<IndexError>("narrow: {} slices from {} are out of range for axis {} of size {}", length,
                     start, axis, extent);
  }
  if (length > 0) layout.offset += first * layout.strides[axis];
  layout.shape[axis] = length;
  return Handle::view(x, std::move(layout));
}

Array ravel(const Array& x) { return reshape(ascontiguousarray(x), {x.size()}); }

Array flatten(const Array& x) { return reshape(copy(x), {x.size()}); }

Array atleast_1d(const Array& x) { return x.ndim() < 1 ? expand_dims(x, 0) : x; }

Array atleast_2d(const Array& x) { return x.ndim() < 2 ? expand_dims(atleast_1d(x), 0) : x; }

Array atleast_3d(const Array& x) { return x.ndim() < 3 ? expand_dims(atleast_2d(x), 2) : x; }

Array rot90(const Array& x, const RotateOptions& options) {
  const Dims plane = checked_axes("rot90", options.axes, x.ndim());
  if (plane.size() != 2) fail<ValueError>("rot90: expected 2 axes, got {}", to_string(plane));
  const auto from = static_cast<int>(plane[0]);
  const auto towards = static_cast<int>(plane[1]);
  constexpr int full_turn = 4;
  Array turned = x;
  for (int64_t turns = (options.k % full_turn + full_turn) % full_turn; turns > 0; --turns) {
    turned = swapaxes(flip(turned, {towards}), from, towards);
  }
  return turned;
}

Array diagonal(const Array& x, const DiagonalOptions& options) {
  const Dims plane = checked_axes("diagonal", Dims{options.axis1, options.axis2}, x.ndim());
  const Layout matrix = permuted(Handle::layout(x), plane);
  const int64_t offset = std::clamp(options.offset, -matrix.shape[0], matrix.shape[1]);
  const int64_t row = std::max<int64_t>(-offset, 0);
  const int64_t column = std::max<int64_t>(offset, 0);
  const int64_t length = std::min(matrix.shape[0] - row, matrix.shape[1] - column);

  const Dims others = order_ending_with(x.ndim(), plane).slice(0, x.ndim() - 2);
  Layout layout = permuted(Handle::layout(x), others);
  layout.shape.push_back(length);
  layout.strides.push_back(matrix.strides[0] + matrix.strides[1]);
  if (length > 0) layout.offset += row * matrix.strides[0] + column * matrix.strides[1];
  return Handle::view(x, std::move(layout));
}

Array sliding_window_view(const Array& x, const Shape& window_shape, const WindowOptions& options) {
  const Dims axes = options.axis.listed().value_or(order_ending_with(x.ndim(), {}));
  if (axes.size() != window_shape.size()) {
    fail<ValueError>("sliding_window_view: expected a window extent for each of {} axes, got {}",
                     axes.size(), to_string(window_shape));
  }
  Layout layout = Handle::layout(x);
  for (int place = 0; place < axes.size(); ++place) {
    const int axis = checked_axis("sliding_window_view", axes[place], x.ndim());
    const int64_t window = window_shape[place];
    if (window < 0 || window > layout.shape[axis]) {
      fail<ValueError>("sliding_window_view: expected a window that fits in shape {}, got {}",
                       to_string(x.shape()), to_string(window_shape));
    }
    layout.shape[axis] -= window - 1;
    layout.shape.push_back(window);
    layout.strides.push_back(layout.strides[axis]);
  }
  require_valid_shape("sliding_window_view", layout.shape);
  return Handle::view(x, std::move(layout));
}

}  // namespace strida
