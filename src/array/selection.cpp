#include "array/selection.hpp"

#include <algorithm>
#include <utility>

#include "core/interruption.hpp"
#include "plan/evaluate.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/indexing.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"
#include "strida/sharing.hpp"

namespace strida {
namespace {

/// The same selection from the real array of a complex one's parts.
Selection of_parts(Selection selection) {
  selection.origin = as_parts(selection.origin);
  for (Pick& pick : selection.picks) {
    pick.indices = with_trailing_axes(pick.indices, 1);
    pick.stride *= 2;
  }
  return selection;
}

/// `start` plus each pick's indices times its stride, all in steps of `unit` elements.
Array offsets_of(const std::vector<Pick>& picks, int64_t start, int64_t unit) {
  std::optional<Array> total;
  for (const Pick& pick : picks) {
    const Array term = pick.stride == unit ? pick.indices : pick.indices * (pick.stride / unit);
    total = total ? *total + term : term;
  }
  return start == 0 ? total.value() : total.value() + start / unit;
}

// ---- Reading

Array gather(const Array& origin, const Pick& pick) {
  const char* function = pick.rule.function;
  require_kernel_size(function, origin.device(), Handle::node(origin)->size,
                      itemsize(origin.dtype()));
  NodeRef node = make_node(Node::Kind::gather, origin.dtype(), origin.device(), origin.shape());
  node->index_rule = pick.rule;
  node->gather_stride = pick.stride;
  const Array indices = broadcast_checked(function, pick.indices, origin.shape());
  Input inputs[] = {origin, indices};
  return record_array(std::move(node), inputs);
}

/// The indices counted from the start, by way of a gather that stands still and only checks them.
Array checked_when_read(const Pick& pick) {
  const Array& indices = pick.indices;
  const Array zero = zeros({}, {indices.dtype(), indices.device()});
  const Array checked_zero =
      gather(broadcast_checked(pick.rule.function, zero, indices.shape()), {indices, pick.rule, 0});
  return indices + where(indices < 0, pick.rule.extent, checked_zero);
}

/// One gather from all the memory that the picks span. The error of a pick comes before its own.
Array gather_across(const Array& origin, std::vector<Pick> picks) {
  Layout axes;
  for (Pick& pick : picks) {
    if (!pick.is_checked) pick.indices = checked_when_read(pick);
    axes.shape.push_back(pick.rule.extent);
    axes.strides.push_back(pick.stride);
  }
  const auto [first, last] = reach(axes);
  Layout lowest = Handle::layout(origin);
  lowest.offset += first;
  const IndexRule span{picks.front().rule.function, 0, last - first + 1};
  return gather(Handle::view(origin, lowest), {offsets_of(picks, -first, 1), span, 1});
}

// ---- Writing

/// Sees all the memory behind a selection as [outer, extent, inner], where indices count along
/// the middle. The selection's axes before `first` are outer, and those from `last` on inner.
class Blocks {
 public:
  explicit Blocks(const Selection& selection)
      : selection_(selection),
        layout_(Handle::layout(selection.origin)),
        size_(Handle::node(selection.origin)->size),
        slab_(size_),
        last_(layout_.rank()) {
    while (first_ < last_ && spans_slab(first_)) slab_ /= layout_.shape[first_++];
    while (last_ > first_ && extends_row(last_ - 1)) inner_ *= layout_.shape[--last_];
  }

  Array target() const {
    return Handle::view(selection_.origin, dense_layout({size_ / slab_, slab_ / inner_, inner_}));
  }

  /// Takes an array of the selection's shape.
  Array as_three_axes(const Array& x) const {
    // An axis that is all broadcast stays so, even if the others must be copied to be merged.
    Layout distinct = Handle::layout(x);
    Shape merged;
    for (const auto& [first, last] : {std::pair(0, first_), {first_, last_}, {last_, x.ndim()}}) {
      const Layout part{distinct.shape.slice(first, last), distinct.strides.slice(first, last)};
      const bool is_broadcast = distinct_size(part) == 1;
      if (is_broadcast) std::fill_n(distinct.shape.begin() + first, last - first, 1);
      merged.push_back(is_broadcast ? 1 : part.size());
    }
    return broadcast_to(reshape(Handle::view(x, distinct), merged),
                        {size_ / slab_, layout_.shape.slice(first_, last_).product(), inner_});
  }

  Array indices() const {
    std::vector<Pick> picks = selection_.picks;
    const CreateOptions options{picks.front().indices.dtype(), selection_.origin.device()};
    const Shape& shape = layout_.shape;
    for (int axis = first_; axis < last_; ++axis) {
      if (shape[axis] == 1 || layout_.strides[axis] == 0) continue;
      const Array each = with_trailing_axes(arange(shape[axis], options), shape.size() - 1 - axis);
      picks.push_back({each, {}, layout_.strides[axis]});
    }
    const Array offsets = offsets_of(picks, layout_.offset, inner_);
    return as_three_axes(broadcast_checked("assignment", offsets, shape));
  }

 private:
  // The picked axes have stride 0, so they pass neither test.
  bool spans_slab(int axis) const {
    return layout_.shape[axis] == 1 || layout_.shape[axis] * layout_.strides[axis] == slab_;
  }
  bool extends_row(int axis) const {
    if (layout_.shape[axis] == 1) return true;
    const auto is_aligned = [row = inner_ * layout_.shape[axis]](int64_t step) {
      return step % row == 0;
    };
    return layout_.strides[axis] == inner_ && is_aligned(slab_) && is_aligned(layout_.offset) &&
           std::ranges::all_of(layout_.strides.slice(first_, axis), is_aligned) &&
           std::ranges::all_of(selection_.picks, is_aligned, &Pick::stride);
  }

  const Selection& selection_;
  const Layout& layout_;
  int64_t size_, slab_, inner_ = 1;
  int first_ = 0, last_;
};

/// Whether each index sends a whole slice, and a good part of the target is written on a GPU, whose
/// scatter would settle duplicates element by element.
bool sends_many_slices(const Array& target, const Array& indices) {
  constexpr int64_t smallest_slice = 4;
  constexpr int64_t slices_per_index = 8;
  Layout slice = Handle::layout(indices);
  const int64_t count = std::exchange(slice.shape[1], 1);
  return target.device() != Device() && slice.size() >= smallest_slice &&
         distinct_size(slice) == 1 && count * slices_per_index >= target.shape(1);
}

/// Settles duplicates among the slices, so that each of the target's can fetch its own.
Array with_last_slices(const Array& target, const Array& indices, const Array& updates) {
  const CreateOptions options{int32, target.device()};
  const Array winners = scatter(full({target.shape(1)}, -1, options), indices[{0, Slice{}, 0}],
                                arange(indices.shape(1), options));
  return where(with_trailing_axes(winners, 1) >= 0, take(updates, winners, {.axis = 1}), target);
}

}  // namespace

Array Selection::read() const {
  if (picks.empty()) return copy(origin);
  for (const Pick& pick : picks) require_indexable(pick.rule, origin.size());
  if (origin.size() == 0) return empty(origin.shape(), {origin.dtype(), origin.device()});
  if (is_complex(origin.dtype())) return from_parts(of_parts(*this).read(), origin.dtype());
  return picks.size() == 1 ? gather(origin, picks.front()) : gather_across(origin, picks);
}

void Selection::write(const Array& values) const {
  if (origin.size() == 0) return;
  if (is_complex(origin.dtype())) return of_parts(*this).write(as_parts(values));
  Selection checked = *this;
  for (Pick& pick : checked.picks) {
    if (!pick.is_checked) pick.indices = checked_now(pick.indices, pick.rule);
  }
  Cell& cell = Handle::cell(origin);
  const std::lock_guard lock(cell.assigning);
  if (picks.empty()) return strida::write(origin, values);
  const Blocks blocks(checked);
  const Array indices = blocks.indices();
  const Array updates = blocks.as_three_axes(values);
  const Array target = blocks.target();
  if (is_shared(target)) return scatter_in_place(target, indices, updates);
  run_small_readers(cell);
  strida::write(target, sends_many_slices(target, indices)
                            ? with_last_slices(target, indices, updates)
                            : scatter(target, indices, updates, {.axis = 1}));
}

Array kernel_indices(const char* function, const Array& x, const Array& indices) {
  require_same_device(function, x, indices);
  require_integer(function, "indices", indices);
  // Wrapped to a negative number, a huge index would count from the end.
  if (indices.dtype() == uint64) return astype(minimum(indices, INT64_MAX), int64);
  const DType least = std::max(x.size(), Handle::node(x)->size) > INT32_MAX ? int64 : int32;
  return astype(indices, promote_types(indices.dtype(), least), {.copy = false});
}

void require_indexable(const IndexRule& rule, int64_t index_count) {
  if (rule.extent == 0 && index_count > 0) {
    fail<IndexError>("{}: every index is out of range for axis {} of size 0", rule.function,
                     rule.axis);
  }
}

Array with_trailing_axes(const Array& x, int count) {
  return Handle::view(x, with_axes(Handle::layout(x), x.ndim(), Dims::filled(count, 1)));
}

Layout with_axes(Layout layout, int axis, const Shape& shape, const Dims& strides) {
  for (int added = 0; added < shape.size(); ++added) {
    layout.shape.insert(axis + added, shape[added]);
    layout.strides.insert(axis + added, strides.empty() ? 0 : strides[added]);
  }
  return layout;
}

Bounds bounds_of(const Array& integers) {
  const Array lowest = min(integers);
  const Array highest = max(integers);
  const NodeRef both[] = {Handle::node(lowest), Handle::node(highest)};
  evaluate(both);
  return {lowest.item<int64_t>(), highest.item<int64_t>()};
}

Array checked_now(const Array& indices, const IndexRule& rule) {
  const auto [lowest, highest] = bounds_of(indices);
  if (highest >= rule.extent) throw IndexError(rule.violation(highest));
  if (lowest < -rule.extent) throw IndexError(rule.violation(lowest));
  return lowest >= 0 ? indices : where(indices < 0, indices + rule.extent, indices);
}

std::vector<Array> unravel(const Array& positions, const Shape& shape) {
  if (shape.empty()) return {};
  // Narrow division is the faster on every device.
  const bool is_narrow = shape.size() > 1 && shape.product() <= INT32_MAX && positions.size() > 0;
  Array rest = astype(positions, is_narrow ? int32 : int64, {.copy = false});
  std::vector<Array> coordinates;
  for (int axis = shape.size() - 1; axis > 0; --axis) {
    const Array outer = floor_divide(rest, shape[axis]);
    coordinates.push_back(astype(rest - outer * shape[axis], int64, {.copy = false}));
    rest = outer;
  }
  coordinates.push_back(copy(astype(rest, int64, {.copy = false})));
  std::ranges::reverse(coordinates);
  return coordinates;
}

std::vector<Pick> picks_at(const char* function, const Array& positions, Layout axes) {
  if (positions.size() == 0) return {};
  Dims* const strides[] = {&axes.strides};
  merge_axes(axes.shape, strides);
  if (axes.rank() == 0) axes = {{1}, {0}};
  std::vector<Pick> picks;
  for (Array& coordinate : unravel(positions, axes.shape)) {
    const auto axis = static_cast<int>(picks.size());
    picks.push_back(
        {std::move(coordinate), {function, axis, axes.shape[axis]}, axes.strides[axis], true});
  }
  return picks;
}

Array assignable(const char* function, const Array& target, const ArrayLike& value, int rank) {
  // A bad index behind the value must raise now, or it would take the whole target with it.
  if (const Array* array = value.array(); array != nullptr && Handle::node(*array)->may_fault) {
    supervised([&] { computed(*array); });
  }
  if (may_repeat(Handle::layout(target))) {
    fail<ValueError>("{}: expected a target whose elements are distinct, got a broadcast view",
                     function);
  }
  Array source = storable_in(function, target, value);
  while (source.ndim() > rank && source.shape()[0] == 1) source = squeeze(source, 0);
  return source;
}

}  // namespace strida
