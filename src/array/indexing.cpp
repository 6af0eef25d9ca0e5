#include "strida/indexing.hpp"

#include "array/compaction.hpp"
#include "array/selection.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"

namespace strida {
namespace {

Array flattened(const Array& x) { return reshape(x, {x.size()}); }

Array in_mode(const Array& indices, int64_t extent, IndexMode mode) {
  if (mode == IndexMode::raise || extent == 0) return indices;
  return mode == IndexMode::wrap ? remainder(indices, extent)
                                 : minimum(maximum(indices, 0), extent - 1);
}

Array take_slices(const char* function, const Array& x, const Array& indices,
                  const TakeOptions& options) {
  const Array source = options.axis ? x : flattened(x);
  const int axis = checked_axis(function, options.axis.value_or(0), source.ndim());
  Layout layout = Handle::layout(source);
  const IndexRule rule{function, axis, layout.shape[axis]};
  const Array places = in_mode(kernel_indices(function, x, indices), rule.extent, options.mode);
  const Pick pick{with_trailing_axes(places, source.ndim() - 1 - axis), rule, layout.strides[axis]};
  layout.shape.erase(axis);
  layout.strides.erase(axis);
  return Selection{Handle::view(source, with_axes(layout, axis, indices.shape())), {pick}}.read();
}

Selection along_axis(const char* function, const Array& x, const Array& indices, int given_axis) {
  const int axis = checked_axis(function, given_axis, x.ndim());
  if (indices.ndim() != x.ndim()) {
    fail<ValueError>("{}: expected indices with {} axes, got shape {}", function, x.ndim(),
                     to_string(indices.shape()));
  }
  Layout first = Handle::layout(x);
  const Pick pick{kernel_indices(function, x, indices),
                  {function, axis, first.shape[axis]},
                  first.strides[axis]};
  first.shape[axis] = 1;
  first.strides[axis] = 0;
  const Shape shape = broadcast_pair(function, first.shape, indices.shape());
  return {broadcast_checked(function, Handle::view(x, first), shape), {pick}};
}

/// The first `count` elements of `values` repeated end to end.
Array cycled(const Array& values, int64_t count) {
  const Array copies =
      broadcast_to(flattened(values), {ceil_div(count, values.size()), values.size()});
  return flattened(copies)[Slice{0, count}];
}

/// Integers as int64, once they are known to lie in [0, extent).
Array checked_coordinates(const char* function, const Array& integers, int64_t extent,
                          IndexMode mode) {
  const Array wide = astype(kernel_indices(function, integers, integers), int64, {.copy = false});
  if (wide.size() == 0 || (mode != IndexMode::raise && extent > 0)) {
    return in_mode(wide, extent, mode);
  }
  if (const auto [lowest, highest] = bounds_of(wide); lowest < 0 || highest >= extent) {
    fail<ValueError>("{}: expected indices in [0, {}), got {}", function, extent,
                     lowest < 0 ? lowest : highest);
  }
  return wide;
}

/// Refuses a count that is negative, or so large that `slices` of them overflow.
void require_repeats(Bounds counts, int64_t slices) {
  const int64_t most = INT64_MAX / std::max<int64_t>(slices, 1);
  if (counts.lowest < 0 || counts.highest > most) {
    fail<ValueError>("repeat: expected counts from 0 to {}, got {}", most,
                     counts.lowest < 0 ? counts.lowest : counts.highest);
  }
}

Array repeat_evenly(const Array& x, int axis, int64_t count) {
  require_repeats({count, count}, std::max(x.size(), x.shape()[axis]));
  Shape shape = x.shape();
  const Array slices = reshape(
      x, {shape.slice(0, axis + 1).product(), 1, shape.slice(axis + 1, x.ndim()).product()});
  shape[axis] *= count;
  return reshape(broadcast_to(slices, {slices.shape(0), count, slices.shape(2)}), shape,
                 {.copy = true});
}

/// `i`, `counts[i]` times, for each `i`: the number of runs that have ended at each place.
Array run_numbers(const Array& counts) {
  require_repeats(bounds_of(counts), counts.size());
  const Array ends = cumulative_sum(counts);
  const auto total = ends[-1].item<int64_t>();
  const DType dtype = counts.size() <= INT32_MAX ? int32 : int64;
  const Array ended = scatter(zeros({total + 1}, {dtype, counts.device()}), ends, 1,
                              {.reduce = ScatterReduce::sum});
  return cumulative_sum(ended, {.dtype = dtype})[Slice{0, total}];
}

}  // namespace

Array take(const Array& x, const Array& indices, const TakeOptions& options) {
  return take_slices("take", x, indices, options);
}

Array take_along_axis(const Array& x, const Array& indices, const TakeAlongOptions& options) {
  return along_axis("take_along_axis", x, indices, options.axis).read();
}

void put(const Array& x, const Array& indices, const ArrayLike& values,
         const IndexOptions& options) {
  const Array given = flattened(kernel_indices("put", x, indices));
  const Array source = assignable("put", x, values, max_rank);
  if (given.size() == 0) return;
  if (source.size() == 0) fail<ValueError>("put: expected at least one value");
  const Array positions = checked_now(in_mode(given, x.size(), options.mode), {"put", 0, x.size()});
  const Layout& layout = Handle::layout(x);
  const Selection selection{Handle::view(x, {given.shape(), {0}, layout.offset}),
                            picks_at("put", positions, layout)};
  selection.write(cycled(source, given.size()));
}

void put_along_axis(const Array& x, const Array& indices, const ArrayLike& values,
                    const TakeAlongOptions& options) {
  constexpr const char* function = "put_along_axis";
  const Selection selection = along_axis(function, x, indices, options.axis);
  const Array source = assignable(function, x, values, x.ndim());
  selection.write(broadcast_checked(function, source, selection.origin.shape()));
}

Array compress(const Array& condition, const Array& x, const SliceOptions& options) {
  if (condition.ndim() != 1) {
    fail<ValueError>("compress: expected a 1-d condition, got shape {}",
                     to_string(condition.shape()));
  }
  if (!options.axis && condition.size() == x.size()) {
    return Compaction::select("compress", flattened(x), condition);
  }
  return take_slices("compress", x, true_positions("compress", condition), {options.axis});
}

Array extract(const Array& condition, const Array& x) { return compress(flattened(condition), x); }

Array repeat(const Array& x, const ArrayLike& repeats, const SliceOptions& options) {
  const Array source = options.axis ? x : flattened(x);
  const int axis = checked_axis("repeat", options.axis.value_or(0), source.ndim());
  const Array counts =
      asarray(repeats, {.device = repeats.array() ? repeats.array()->device() : Device()});
  require_integer("repeat", "counts", counts);
  if (counts.size() == 1 && counts.ndim() <= 1) {
    return repeat_evenly(source, axis, counts.item<int64_t>());
  }
  if (counts.shape() != Shape{source.shape()[axis]}) {
    fail<ValueError>("repeat: expected 1 or {} counts, got shape {}", source.shape()[axis],
                     to_string(counts.shape()));
  }
  if (counts.size() == 0) return copy(source);
  return take_slices("repeat", source, run_numbers(kernel_indices("repeat", x, counts)), {axis});
}

std::vector<Array> unravel_index(const Array& indices, const Shape& shape) {
  const int64_t size = broadcast_shapes({shape}).product();
  return unravel(checked_coordinates("unravel_index", indices, size, IndexMode::raise), shape);
}

Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape,
                        const IndexOptions& options) {
  if (shape.empty() || std::ssize(coordinates) != shape.size()) {
    fail<ValueError>("ravel_multi_index: expected one array for each axis of shape {}, got {}",
                     to_string(shape), coordinates.size());
  }
  const Dims strides = dense_layout(broadcast_shapes({shape})).strides;
  Array positions = zeros({}, {int64, coordinates.front().device()});
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Array coordinate =
        checked_coordinates("ravel_multi_index", coordinates[axis], shape[axis], options.mode);
    positions = positions + coordinate * strides[axis];
  }
  return positions;
}

Array one_hot(const Array& labels, int64_t classes, const OneHotOptions& options) {
  if (classes < 0) fail<ValueError>("one_hot: expected at least 0 classes, got {}", classes);
  const int axis = checked_axis("one_hot", options.axis, labels.ndim() + 1);
  const Array given = kernel_indices("one_hot", labels, labels);
  const Array each = arange(classes, {classes <= INT32_MAX ? int32 : int64, labels.device()});
  return astype(expand_dims(given, axis) == with_trailing_axes(each, labels.ndim() - axis),
                options.dtype.value_or(default_float(labels.device())));
}

}  // namespace strida
