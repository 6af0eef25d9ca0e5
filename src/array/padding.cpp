#include "strida/padding.hpp"

#include <array>
#include <utility>

#include "array/arguments.hpp"
#include "array/join.hpp"
#include "strida/manipulation.hpp"
#include "strida/views.hpp"

namespace strida {
namespace {

/// Boxes multiply with each axis, so past this many they are joined before the next one.
constexpr size_t max_boxes_to_divide = 16;

/// An array that is being put together, one axis at a time, from views of another.
class Mosaic {
 public:
  explicit Mosaic(const Array& x) : shape_(x.shape()) { start_from(x); }

  Array joined() const { return join(shape_, boxes_); }

  /// Replaces each box, which still spans `axis`, by the row of parts that `divide` makes of it.
  template <class Divide>
  void divide_along(int axis, const Divide& divide) {
    if (boxes_.size() > max_boxes_to_divide) start_from(joined());
    for (auto [box, origin] : std::exchange(boxes_, {})) {
      for (const Array& part : divide(box)) {
        if (part.size() != 0) boxes_.push_back({part, origin});
        origin[axis] += part.shape(axis);
      }
      shape_[axis] = origin[axis];
    }
  }

  /// Puts a slab of one value at each end of `axis`.
  void surround(int axis, AtEnds<int64_t>::Pair widths, const Array& before, const Array& after) {
    for (Piece& box : boxes_) box.origin[axis] += widths.before;
    const int64_t end = widths.before + shape_[axis];
    add_slab(axis, 0, widths.before, before);
    add_slab(axis, end, widths.after, after);
    shape_[axis] = end + widths.after;
  }

 private:
  void start_from(const Array& whole) { boxes_ = {{whole, Dims::filled(whole.ndim(), 0)}}; }

  void add_slab(int axis, int64_t start, int64_t width, const Array& value) {
    Shape shape = shape_;
    shape[axis] = width;
    Dims origin = Dims::filled(shape.size(), 0);
    origin[axis] = start;
    boxes_.push_back({broadcast_to(value, shape), origin});
  }

  Shape shape_;
  std::vector<Piece> boxes_;
};

/// The `width` slices that follow the end of `x`: a view, unless they are more than `x` has.
Array continuation(const Array& x, int axis, int64_t width, PadMode mode) {
  const int64_t extent = x.shape(axis);
  if (mode == PadMode::edge || extent == 1) {
    Shape shape = x.shape();
    shape[axis] = width;
    return broadcast_to(narrow(x, axis, -1, 1), shape);
  }
  const int64_t skipped = mode == PadMode::reflect ? 1 : 0;
  const Array forwards = narrow(x, axis, skipped, extent - skipped);
  const Array backwards = narrow(flip(x, {axis}), axis, skipped, extent - skipped);
  const bool wraps = mode == PadMode::wrap;
  if (width <= extent - skipped) return narrow(wraps ? forwards : backwards, axis, 0, width);

  const Array period = wraps ? forwards : concat({backwards, forwards}, {axis});
  Dims repetitions = Dims::filled(x.ndim(), 1);
  repetitions[axis] = ceil_div(width, period.shape(axis));
  return narrow(tile(period, repetitions), axis, 0, width);
}

template <class T>
typename AtEnds<T>::Pair ends_of(const AtEnds<T>& values, const Array& x, int axis) {
  const auto count = std::ssize(values.pairs);
  if (count != 1 && count != x.ndim()) {
    fail<ValueError>("pad: expected 1 (before, after) pair, or one for each of {} axes, got {}",
                     x.ndim(), count);
  }
  return values.pairs[count == 1 ? 0 : axis];
}

Shape padded_shape(const Array& x, const AtEnds<int64_t>& widths, PadMode mode) {
  Shape shape = x.shape();
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto [before, after] = ends_of(widths, x, axis);
    if (before < 0 || after < 0 || after > INT64_MAX - before - shape[axis]) {
      fail<ValueError>("pad: expected widths of at least 0 whose sum fits 64 bits, got {} and {}",
                       before, after);
    }
    if (mode != PadMode::constant && shape[axis] == 0 && before + after > 0) {
      fail<ValueError>("pad: expected elements to repeat along axis {}, got shape {}", axis,
                       to_string(x.shape()));
    }
    shape[axis] += before + after;
  }
  require_valid_shape("pad", shape);
  return shape;
}

/// For each axis, how many slices move from its end to its start.
Dims wrapped_counts(const Shape& shape, const Dims& shifts, const Dims& axes) {
  const int64_t count = broadcast_pair("roll", {shifts.size()}, {axes.size()})[0];
  Dims wrapped = Dims::filled(shape.size(), 0);
  for (int64_t place = 0; place < count; ++place) {
    const int axis = checked_axis("roll", axes[place % axes.size()], shape.size());
    const int64_t extent = std::max<int64_t>(shape[axis], 1);
    wrapped[axis] = (wrapped[axis] + shifts[place % shifts.size()] % extent + extent) % extent;
  }
  return wrapped;
}

}  // namespace

Array pad(const Array& x, const AtEnds<int64_t>& widths, const PadOptions& options) {
  const Shape shape = padded_shape(x, widths, options.mode);
  if (shape == x.shape()) return copy(x);
  if (shape.product() == 0) return copy(reshape(x, shape));
  Mosaic mosaic(x);
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto margins = ends_of(widths, x, axis);
    if (shape[axis] == x.shape(axis)) continue;
    if (options.mode == PadMode::constant) {
      const auto [before, after] = ends_of(options.constant_values, x, axis);
      mosaic.surround(axis, margins, storable_in("pad", x, before), storable_in("pad", x, after));
      continue;
    }
    mosaic.divide_along(axis, [&](const Array& box) {
      const Array mirrored = continuation(flip(box, {axis}), axis, margins.before, options.mode);
      return std::array{flip(mirrored, {axis}), box,
                        continuation(box, axis, margins.after, options.mode)};
    });
  }
  return mosaic.joined();
}

Array roll(const Array& x, const Dims& shift, const RollOptions& options) {
  if (!options.axis.listed()) return reshape(roll(reshape(x, {-1}), shift, {0}), x.shape());
  const Dims wrapped = wrapped_counts(x.shape(), shift, *options.axis.listed());
  if (x.size() == 0 || wrapped == Dims::filled(x.ndim(), 0)) return copy(x);
  Mosaic mosaic(x);
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (wrapped[axis] == 0) continue;
    const int64_t staying = x.shape(axis) - wrapped[axis];
    mosaic.divide_along(axis, [&](const Array& box) {
      return std::array{narrow(box, axis, staying, wrapped[axis]), narrow(box, axis, 0, staying)};
    });
  }
  return mosaic.joined();
}

Array tile(const Array& x, const Dims& repetitions) {
  require_valid_shape("tile", repetitions);
  Dims counts = repetitions;
  while (counts.size() < x.ndim()) counts.insert(0, 1);
  Array source = x;
  while (source.ndim() < counts.size()) source = expand_dims(source, 0);

  // Each axis of `x` lies inside one that counts its copies.
  const Layout& layout = Handle::layout(source);
  Layout copies{{}, {}, layout.offset};
  for (int axis = 0; axis < counts.size(); ++axis) {
    for (const auto& [extent, stride] : {std::pair(counts[axis], int64_t{0}),
                                         std::pair(layout.shape[axis], layout.strides[axis])}) {
      if (extent == 1) continue;
      copies.shape.push_back(extent);
      copies.strides.push_back(stride);
    }
  }
  require_valid_shape("tile", copies.shape);
  Shape shape = source.shape();
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] *= counts[axis];
  return reshape(Handle::view(x, std::move(copies)), shape, {.copy = true});
}

}  // namespace strida
