// `x[...]`, for reading and writing.

#include <algorithm>

#include "array/arguments.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

/// Appends the axis that a slice leaves, by Python's rules.
void add_slice(Layout& view, const Slice& slice, int64_t extent, int64_t stride) {
  if (slice.step == 0) fail<ValueError>("index: expected a slice step other than 0");
  const int64_t step = std::clamp(slice.step, -extent - 1, extent + 1);
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + extent;
  const auto bound = [&](const std::optional<int64_t>& given, int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : otherwise;
  };
  const int64_t start = bound(slice.start, step > 0 ? lowest : highest);
  const int64_t stop = bound(slice.stop, step > 0 ? highest : lowest);
  const int64_t distance = step > 0 ? stop - start : start - stop;
  const int64_t count = distance > 0 ? ceil_div(distance, std::abs(step)) : 0;
  if (count > 0) view.offset += start * stride;
  view.shape.push_back(count);
  view.strides.push_back(count > 1 ? stride * step : stride);
}

template <class Alternative>
int count_of(std::span<const Index> indices) {
  return static_cast<int>(std::ranges::count_if(
      indices, [](const Index& index) { return index.as<Alternative>() != nullptr; }));
}

Array view_of(const Array& x, std::span<const Index> indices) {
  const Layout& layout = Handle::layout(x);
  const int consumed = count_of<int64_t>(indices) + count_of<Slice>(indices);
  if (consumed > x.ndim()) {
    fail<IndexError>("index: expected at most {} indices for shape {}, got {}", x.ndim(),
                     to_string(x.shape()), consumed);
  }
  if (count_of<Ellipsis>(indices) > 1) fail<IndexError>("index: expected at most one ellipsis");

  Layout view{{}, {}, layout.offset};
  int axis = 0;
  const auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis)
      add_slice(view, {}, layout.shape[axis], layout.strides[axis]);
  };
  for (const Index& index : indices) {
    if (const auto* position = index.as<int64_t>()) {
      const int64_t extent = layout.shape[axis];
      if (*position < -extent || *position >= extent) {
        throw IndexError(IndexRule{"index", axis, extent}.violation(*position));
      }
      view.offset += (*position < 0 ? *position + extent : *position) * layout.strides[axis++];
    } else if (const auto* slice = index.as<Slice>()) {
      add_slice(view, *slice, layout.shape[axis], layout.strides[axis]);
      ++axis;
    } else if (index.as<Ellipsis>() != nullptr) {
      keep_axes(x.ndim() - consumed);
    } else {
      add_slice(view, {}, 1, 0);
    }
  }
  keep_axes(x.ndim() - axis);
  if (view.rank() > max_rank)
    fail<IndexError>("index: expected at most {} axes, got {}", max_rank, view.rank());
  return Handle::view(x, std::move(view));
}

void assign(const Array& target, const ArrayLike& value) {
  if (may_repeat(Handle::layout(target))) {
    fail<ValueError>(
        "assignment: expected a target whose elements are distinct, got a broadcast view");
  }
  Array source = storable_in("assignment", target, value);
  while (source.ndim() > target.ndim() && source.shape()[0] == 1) source = squeeze(source, 0);
  write(target, broadcast_checked("assignment", source, target.shape()));
}

/// The order in which NumPy's "same kind" rule lets a result be stored.
int kind_rank(DType dtype) {
  return dtype == bool_ ? 0 : is_unsigned_integer(dtype) ? 1 : is_integer(dtype) ? 2 : 3;
}

}  // namespace

int64_t Array::shape(int axis) const { return layout_.shape[checked_axis("shape", axis, ndim())]; }

Array Array::get(std::span<const Index> indices) const {
  Array view = view_of(*this, indices);
  return view.ndim() == 0 && count_of<Ellipsis>(indices) == 0 ? copy(view) : view;
}

void Array::set(std::span<const Index> indices, const ArrayLike& value) const {
  assign(view_of(*this, indices), value);
}

Indexed Array::operator[](const Index& index) const {
  return (*this)[std::initializer_list<Index>{index}];
}

Indexed Array::operator[](std::initializer_list<Index> indices) const {
  return {get(indices), view_of(*this, indices), {}};
}

void Indexed::operator=(const ArrayLike& value) && {
  // A snapshot that stayed would have to be computed before the write.
  Array::operator=(target_);
  target_.set(indices_, value);
}

void Indexed::operator=(const Indexed& value) && { std::move(*this) = ArrayLike(value); }

void update_in_place(Indexed&& target, Array (*function)(const ArrayLike&, const ArrayLike&),
                     const ArrayLike& operand) {
  const Array value = target;
  update_in_place(value, function, operand);
  std::move(target) = value;
}

void update_in_place(const Array& target, Array (*function)(const ArrayLike&, const ArrayLike&),
                     const ArrayLike& operand) {
  const Array result = function(target, operand);
  if (result.shape() != target.shape()) {
    fail<ValueError>("in-place operator: expected a result of the target's shape {}, got {}",
                     to_string(target.shape()), to_string(result.shape()));
  }
  if (kind_rank(result.dtype()) > kind_rank(target.dtype())) {
    fail<TypeError>("in-place operator: expected a result that {} can hold, got {}",
                    to_string(target.dtype()), to_string(result.dtype()));
  }
  assign(target, result);
}

}  // namespace strida
