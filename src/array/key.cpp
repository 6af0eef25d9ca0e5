#include "array/key.hpp"

#include <algorithm>

#include "array/compaction.hpp"

namespace strida {
namespace {

constexpr const char* function = "index";

int axes_consumed_by(const Index& index) {
  if (const auto* array = index.as<Array>()) return array->dtype() == bool_ ? array->ndim() : 1;
  return index.as<int64_t>() != nullptr || index.as<Slice>() != nullptr ? 1 : 0;
}

/// The number of axes that an ellipsis stands for.
int skipped_axes(const Array& x, std::span<const Index> indices) {
  int consumed = 0;
  int ellipses = 0;
  for (const Index& index : indices) {
    consumed += axes_consumed_by(index);
    ellipses += index.as<Ellipsis>() != nullptr ? 1 : 0;
  }
  if (consumed > x.ndim()) {
    fail<IndexError>("index: expected at most {} indices for shape {}, got {}", x.ndim(),
                     to_string(x.shape()), consumed);
  }
  if (ellipses > 1) fail<IndexError>("index: expected at most one ellipsis");
  return x.ndim() - consumed;
}

void require_rank(int rank) {
  if (rank > max_rank) fail<IndexError>("index: expected at most {} axes, got {}", max_rank, rank);
}

Shape broadcast_indices(const Shape& a, const Shape& b) {
  try {
    return broadcast_pair(function, a, b);
  } catch (const ValueError& error) {
    throw IndexError(error.what());
  }
}

/// As in NumPy, an empty axis of a mask fits any.
void require_fitting_mask(const Key::Term& mask) {
  for (int axis = 0; axis < mask.axes.rank(); ++axis) {
    const int64_t extent = mask.array.shape()[axis];
    if (extent != 0 && extent != mask.axes.shape[axis]) {
      fail<IndexError>("index: expected a mask of size {} along axis {}, got {}",
                       mask.axes.shape[axis], mask.first_axis + axis, extent);
    }
  }
}

}  // namespace

Key::Key(const Array& x, std::span<const Index> indices, bool gathers)
    : x_(x), view_{{}, {}, Handle::layout(x).offset} {
  const int skipped = skipped_axes(x, indices);
  for (const Index& index : indices) add(index, skipped, gathers);
  keep_axes(x.ndim() - axis_);
  require_rank(view_.rank());
}

void Key::add(const Index& index, int skipped_axes, bool gathers) {
  if (const auto* position = index.as<int64_t>()) return add_position(*position);
  if (const auto* keep = index.as<bool>()) return add_flag(*keep);
  if (const auto* array = index.as<Array>()) {
    if (!is_integer(array->dtype()) && array->dtype() != bool_) {
      fail<IndexError>("index: expected an array of integers or bools, got {}",
                       to_string(array->dtype()));
    }
    if (array->ndim() > 0) return add_term(*array);
    if (array->dtype() == bool_) return add_flag(array->item<bool>());
    if (gathers && array->device() == x_.device()) return add_term(*array);
    const Scalar position = array->item();
    return add_position(fits(position, int64) ? position.as<int64_t>() : INT64_MAX);
  }
  has_gap_ = place_.has_value();
  if (const auto* slice = index.as<Slice>()) return add_slice(*slice);
  if (index.as<Ellipsis>() != nullptr) return keep_axes(skipped_axes);
  view_.shape.push_back(1);
  view_.strides.push_back(0);
}

// Beside an array, an integer counts as one too.
void Key::note_advanced_index() {
  if (!place_) place_ = view_.rank();
  is_separated_ = has_gap_;
}

void Key::add_position(int64_t position) {
  note_advanced_index();
  const int64_t extent = x_.shape()[axis_];
  if (position < -extent || position >= extent) {
    throw IndexError(IndexRule{function, axis_, extent}.violation(position));
  }
  view_.offset +=
      (position < 0 ? position + extent : position) * Handle::layout(x_).strides[axis_++];
}

void Key::add_slice(const Slice& slice) {
  if (slice.step == 0) fail<ValueError>("index: expected a slice step other than 0");
  const int64_t extent = x_.shape()[axis_];
  const int64_t stride = Handle::layout(x_).strides[axis_++];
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
  if (count > 0) view_.offset += start * stride;
  view_.shape.push_back(count);
  view_.strides.push_back(count > 1 ? stride * step : stride);
}

void Key::keep_axes(int count) {
  for (; count > 0; --count) add_slice({});
}

void Key::add_flag(bool keep) {
  note_advanced_index();
  picked_shape_ = broadcast_indices(picked_shape_.value_or(Shape()), {keep ? 1 : 0});
}

void Key::add_term(const Array& array) {
  note_advanced_index();
  require_same_device(function, x_, array);
  const int end = axis_ + axes_consumed_by(array);
  const Layout axes{x_.shape().slice(axis_, end), Handle::layout(x_).strides.slice(axis_, end)};
  terms_.push_back({array, axis_, axes});
  if (array.dtype() == bool_) require_fitting_mask(terms_.back());
  axis_ = end;
}

const Key::Term* Key::lone_mask() const {
  if (terms_.size() != 1 || picked_shape_) return nullptr;
  const Term& term = terms_.front();
  return term.array.dtype() == bool_ && term.array.shape() == term.axes.shape ? &term : nullptr;
}

Selection Key::selection() const {
  Shape picked = picked_shape_.value_or(Shape());
  std::vector<Pick> picks;
  for (const Term& term : terms_) {
    if (term.array.dtype() == bool_) {
      const Array positions = true_positions(function, term.array);
      std::ranges::move(picks_at(function, positions, term.axes), std::back_inserter(picks));
      picked = broadcast_indices(picked, positions.shape());
    } else {
      picks.push_back({kernel_indices(function, x_, term.array),
                       {function, term.first_axis, term.axes.shape[0]},
                       term.axes.strides[0]});
      picked = broadcast_indices(picked, term.array.shape());
    }
  }
  require_rank(view_.rank() + picked.size());
  for (Pick& pick : picks) pick.indices = with_trailing_axes(pick.indices, view_.rank() - place());
  return {Handle::view(x_, with_axes(view_, place(), picked)), std::move(picks)};
}

}  // namespace strida
