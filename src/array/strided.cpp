// The functions that see how an array lies in memory.

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "array/arguments.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"
#include "strida/sharing.hpp"
#include "strida/views.hpp"

namespace strida {
namespace {

/// Whether a layout with elements visits only [0, size), however large its strides.
bool stays_within(const Layout& layout, int64_t size) {
  int64_t room_below = layout.offset;
  int64_t room_above = size - 1 - layout.offset;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    const int64_t steps = layout.shape[axis] - 1;
    const int64_t stride = layout.strides[axis];
    if (steps == 0) continue;
    if (stride > room_above / steps || stride < -(room_below / steps)) return false;
    (stride < 0 ? room_below : room_above) -= steps * std::abs(stride);
  }
  return true;
}

/// A stride that may be taken up to `count` times.
struct Stride {
  int64_t length, count;
};

/// Whether some numbers of these strides, which come longest first, add up to `distance`.
bool can_cover(std::span<const Stride> strides, int64_t distance) {
  if (strides.empty()) return distance == 0;
  const auto [length, count] = strides.front();
  int64_t divisor = length;
  int64_t reach_of_rest = 0;
  for (const Stride& shorter : strides.subspan(1)) {
    divisor = std::gcd(divisor, shorter.length);
    reach_of_rest += shorter.length * shorter.count;
  }
  if (distance % divisor != 0) return false;
  for (int64_t taken = std::min(count, distance / length);
       taken >= 0 && distance - taken * length <= reach_of_rest; --taken) {
    if (can_cover(strides.subspan(1), distance - taken * length)) return true;
  }
  return false;
}

/// The memory that `x` covers, in units of so many bytes from `base`.
Layout footprint(const Array& x, int unit, const void* base) {
  const int64_t units = itemsize(x.dtype()) / unit;
  Layout layout = Handle::layout(x);
  for (int64_t& stride : layout.strides) stride *= units;
  layout.offset = layout.offset * units + reinterpret_cast<intptr_t>(base) / unit;
  layout.shape.push_back(units);
  layout.strides.push_back(1);
  return layout;
}

/// The footprints of two arrays, if their ranges overlap. Arrays that are not views of one array
/// can meet only in memory that is shared with other code.
std::optional<std::array<Layout, 2>> overlapping_footprints(const Array& a, const Array& b) {
  const bool are_views = &Handle::cell(a) == &Handle::cell(b);
  const bool are_shared = is_shared(a) && is_shared(b) && a.device() == b.device();
  if (a.size() == 0 || b.size() == 0 || !(are_views || are_shared)) return {};
  const int unit = std::min(itemsize(part_dtype(a.dtype())), itemsize(part_dtype(b.dtype())));
  const auto base = [&](const Array& x) {
    return are_views ? nullptr : computed(x)->buffer->handle();
  };
  std::array layouts{footprint(a, unit, base(a)), footprint(b, unit, base(b))};
  const Reach of_a = reach(layouts[0]);
  const Reach of_b = reach(layouts[1]);
  if (of_a.first > of_b.last || of_b.first > of_a.last) return {};
  return layouts;
}

Shape shape_when_read_as(const Array& x, DType dtype) {
  Shape shape = x.shape();
  if (itemsize(dtype) == itemsize(x.dtype())) return shape;
  if (shape.empty() || shape.back() * itemsize(x.dtype()) % itemsize(dtype) != 0) {
    fail<ValueError>(
        "bitcast: expected a last axis that holds whole {} elements, got shape {} of {}",
        to_string(dtype), to_string(shape), to_string(x.dtype()));
  }
  shape.back() = shape.back() * itemsize(x.dtype()) / itemsize(dtype);
  return shape;
}

}  // namespace

Dims strides(const Array& x) { return Handle::layout(x).strides; }

Array as_strided(const Array& x, const Shape& shape, const Dims& strides) {
  require_valid_shape("as_strided", shape);
  if (strides.size() != shape.size()) {
    fail<ValueError>("as_strided: expected a stride for each axis of {}, got {}", to_string(shape),
                     to_string(strides));
  }
  if (shape.product() == 0) return Handle::view(x, dense_layout(shape));
  Layout layout{shape, strides, Handle::layout(x).offset};
  const int64_t available = Handle::node(x)->bytes() / itemsize(x.dtype());
  if (x.size() == 0 || !stays_within(layout, available)) {
    fail<ValueError>("as_strided: shape {} with steps of {} elements reaches outside the array",
                     to_string(shape), to_string(strides));
  }
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) layout.strides[axis] = 0;  // it is never taken, so it went unchecked
  }
  return Handle::view(x, std::move(layout));
}

bool may_share_memory(const Array& a, const Array& b) {
  return overlapping_footprints(a, b).has_value();
}

// Walking up from the start of one and down from the end of the other, they must meet.
bool shares_memory(const Array& a, const Array& b) {
  const auto layouts = overlapping_footprints(a, b);
  if (!layouts) return false;
  std::map<int64_t, int64_t, std::greater<>> counts;
  for (const Layout& layout : *layouts) {
    for (int axis = 0; axis < layout.rank(); ++axis) {
      if (layout.shape[axis] > 1 && layout.strides[axis] != 0) {
        counts[std::abs(layout.strides[axis])] += layout.shape[axis] - 1;
      }
    }
  }
  std::vector<Stride> all;
  for (const auto& [length, count] : counts) all.push_back({length, count});
  return can_cover(all, reach(layouts->back()).last - reach(layouts->front()).first);
}

Array bitcast(const Array& x, DType dtype) {
  if (dtype == x.dtype()) return copy(x);
  if (dtype == bool_) return bitcast(x, uint8) != 0;  // a bool must hold 0 or 1
  Shape stored = shape_when_read_as(x, dtype);
  if (is_complex(dtype)) stored.push_back(2);
  NodeRef node = make_node(Node::Kind::kernel, part_dtype(dtype), x.device(), stored);
  // The output starts as the bytes of the input, which leaves the kernel nothing to do.
  node->kernel = std::make_unique<Primitive>(
      text("bitcast of {} to {}", to_string(x.dtype()), to_string(dtype)),
      [](const Primitive::Call& /*call*/) {}, true);
  const Array whole = as_parts(copy(x));
  Input input[] = {whole};
  return from_parts(record_array(std::move(node), input), dtype);
}

}  // namespace strida
