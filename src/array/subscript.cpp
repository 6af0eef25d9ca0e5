// `x[...]`, for reading and writing.

#include <algorithm>

#include "array/compaction.hpp"
#include "array/key.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

constexpr const char* assignment = "assignment";

using BinaryFunction = Array (*)(const ArrayLike&, const ArrayLike&);

/// Whether the result is a snapshot: of one element, or of what arrays and bools pick.
bool picks_snapshot(const Array& x, std::span<const Index> indices) {
  int integers = 0;
  for (const Index& index : indices) {
    const auto* array = index.as<Array>();
    if (index.as<bool>() != nullptr) return true;
    if (array != nullptr && (array->ndim() > 0 || array->dtype() == bool_)) return true;
    integers += array != nullptr || index.as<int64_t>() != nullptr ? 1 : 0;
  }
  return integers == x.ndim() && integers == std::ssize(indices);
}

/// The elements from which the key's mask chooses: its axes stand where it would put one.
Array candidates(const Key& key, const Key::Term& mask) {
  const Array rest = key.view();
  return Handle::view(
      rest, with_axes(Handle::layout(rest), key.place(), mask.axes.shape, mask.axes.strides));
}

/// A value for every candidate, if that can be had without knowing where the mask is true.
std::optional<Array> spread_over_mask(const Key& key, const Key::Term& mask, const Array& value) {
  const Array rest = key.view();
  if (const auto compaction = Compaction::behind(value);
      compaction && rest.ndim() == 0 && compaction->has_mask(mask.array)) {
    return compaction->values();
  }
  const int place = key.place();
  std::optional<Layout> layout =
      broadcast(Handle::layout(value), with_axes(Handle::layout(rest), place, {1}).shape);
  if (!layout) return {};
  layout->shape.erase(place);
  layout->strides.erase(place);
  return Handle::view(value, with_axes(*layout, place, mask.axes.shape));
}

/// Whether a mask picks rows so long that finding them costs less than passing over the others.
bool picks_long_rows(const Key& key) {
  constexpr int64_t long_row = 32;
  const Array row = key.view();
  return row.device() == Device() && key.place() == 0 && row.size() >= long_row;
}

/// Writes by a fused `where`, if the key and the value allow it.
bool assign_by_choosing(const Key& key, const Array& value) {
  const Key::Term* mask = key.lone_mask();
  if (mask == nullptr || picks_long_rows(key)) return false;
  const std::optional<Array> spread = spread_over_mask(key, *mask, value);
  if (!spread) return false;
  const Array target = candidates(key, *mask);
  const Array chosen = with_trailing_axes(mask->array, key.view().ndim() - key.place());
  const std::lock_guard lock(Handle::cell(target).assigning);
  write(target, where(chosen, *spread, target));
  return true;
}

void assign(const Array& target, const ArrayLike& value) {
  const Array source = assignable(assignment, target, value, target.ndim());
  const std::lock_guard lock(Handle::cell(target).assigning);
  write(target, broadcast_checked(assignment, source, target.shape()));
}

/// The order in which NumPy's "same kind" rule lets a result be stored.
int kind_rank(DType dtype) {
  if (is_inexact(dtype)) return is_complex(dtype) ? 4 : 3;
  return dtype == bool_ ? 0 : is_unsigned_integer(dtype) ? 1 : 2;
}

}  // namespace

int64_t Array::shape(int axis) const { return layout_.shape[checked_axis("shape", axis, ndim())]; }

Array Array::get(std::span<const Index> indices) const {
  const bool is_snapshot = picks_snapshot(*this, indices);
  const Key key(*this, indices, is_snapshot);
  if (key.is_basic()) return is_snapshot ? copy(key.view()) : key.view();
  if (const Key::Term* mask = key.lone_mask(); mask != nullptr && key.view().ndim() == 0) {
    return Compaction::select("index", candidates(key, *mask), mask->array);
  }
  return key.selection().read();
}

void Array::set(std::span<const Index> indices, const ArrayLike& value) const {
  const Key key(*this, indices);
  if (key.is_basic()) return assign(key.view(), value);
  const Array source = assignable(assignment, *this, value, key.view().ndim());
  if (assign_by_choosing(key, source)) return;
  const Selection selection = key.selection();
  selection.write(broadcast_checked(assignment, source, selection.origin.shape()));
}

Indexed Array::operator[](const Index& index) const {
  return (*this)[std::initializer_list<Index>{index}];
}

Indexed Array::operator[](std::initializer_list<Index> indices) const {
  return {get(indices), *this, indices};
}

void Indexed::operator=(const ArrayLike& value) && {
  // A snapshot that stayed would have to be computed before the write.
  Array::operator=(target_);
  target_.set(indices_, value);
}

void Indexed::operator=(const Indexed& value) && { std::move(*this) = ArrayLike(value); }

void update_in_place(Indexed&& target, BinaryFunction function, const ArrayLike& operand) {
  const Array value = target;
  update_in_place(value, function, operand);
  std::move(target) = value;
}

void update_in_place(const Array& target, BinaryFunction function, const ArrayLike& operand) {
  const Array result = function(target, operand);
  if (result.shape() != target.shape()) {
    fail<ValueError>("in-place operator: expected a result of the target's shape {}, got {}",
                     to_string(target.shape()), to_string(result.shape()));
  }
  if (kind_rank(result.dtype()) > kind_rank(target.dtype())) {
    fail<TypeError>("in-place operator: expected a result that {} can hold, got {}",
                    to_string(target.dtype()), to_string(result.dtype()));
  }
  const bool is_uniform = operand.array() == nullptr || operand.array()->ndim() == 0;
  if (const auto compaction = is_uniform ? Compaction::behind(target) : nullptr) {
    const Array updated = function(compaction->values(), operand);
    return compaction->reselect(target, astype(updated, target.dtype(), {.copy = false}));
  }
  assign(target, result);
}

}  // namespace strida
