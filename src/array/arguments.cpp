#include "array/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "plan/devices.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

void require_whole_part_fits(std::string_view function, double value, DType dtype) {
  if (std::isnan(value)) {
    fail<ValueError>("{}: expected a number that {} can hold, got NaN", function, to_string(dtype));
  }
  if (std::trunc(value) < lowest_value(dtype).as<double>() ||
      value >= highest_value(dtype).as<double>() + 1) {
    fail<OverflowError>("{}: the float {} is out of range for {}", function, value,
                        to_string(dtype));
  }
}

}  // namespace

int checked_axis(std::string_view function, int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail<AxisError>("{}: axis {} is out of range for an array of {} axes", function, axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims checked_axes(std::string_view function, const Axes& axes, int rank) {
  if (!axes.listed()) return order_ending_with(rank, {});
  Dims checked;
  for (const int64_t axis : *axes.listed()) {
    const int from_start = checked_axis(function, axis, rank);
    if (std::ranges::count(checked, from_start) != 0) {
      fail<ValueError>("{}: expected distinct axes, got {}", function, to_string(*axes.listed()));
    }
    checked.push_back(from_start);
  }
  return checked;
}

void require_same_device(std::string_view function, const Array& a, const Array& b) {
  if (a.device() != b.device()) {
    fail<DeviceError>("{}: expected arrays on one device, got {} and {}; move one with to_device",
                      function, to_string(a.device()), to_string(b.device()));
  }
}

void require_real(std::string_view function, const Array& x) {
  if (is_complex(x.dtype())) {
    fail<TypeError>("{}: expected real numbers, got {}", function, to_string(x.dtype()));
  }
}

void require_integer(std::string_view function, std::string_view what, const Array& x) {
  if (!is_integer(x.dtype())) {
    fail<TypeError>("{}: expected integer {}, got {}", function, what, to_string(x.dtype()));
  }
}

void require_kernel_size(std::string_view function, Device device, int64_t elements,
                         int element_bytes) {
  const Limits& limits = backend_of(device).limits();
  const int64_t allowed = std::min(limits.kernel_elements, limits.kernel_bytes / element_bytes);
  if (elements > allowed) {
    fail<DeviceError>("{}: {} takes at most {} elements of {} bytes here, got {}", function,
                      to_string(device), allowed, element_bytes, elements);
  }
}

void require_valid_shape(std::string_view function, const Shape& shape) {
  int64_t size = 1;
  const auto is_bad = [&](int64_t extent) {
    return extent < 0 || __builtin_mul_overflow(size, std::max<int64_t>(extent, 1), &size);
  };
  if (shape.size() > max_rank || std::ranges::any_of(shape, is_bad)) {
    fail<ValueError>(
        "{}: expected at most {} extents, none negative, whose product fits 64 bits, got {}",
        function, max_rank, to_string(shape));
  }
}

Shape broadcast_pair(std::string_view function, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (int axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = result[result.size() - shorter.size() + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      fail<ValueError>("{}: expected shapes that broadcast together, got {} and {}", function,
                       to_string(a), to_string(b));
    }
  }
  return result;
}

Array broadcast_checked(std::string_view function, const Array& x, const Shape& shape) {
  auto layout = broadcast(Handle::layout(x), shape);
  if (!layout) {
    fail<ValueError>("{}: expected a shape that broadcasts to {}, got {}", function,
                     to_string(shape), to_string(x.shape()));
  }
  return Handle::view(x, std::move(*layout));
}

Bits checked_bits(std::string_view function, Scalar value, DType dtype) {
  if (is_integer(value.dtype()) && is_integer(dtype) && !fits(value, dtype)) {
    const std::string digits = value.dtype() == uint64 ? std::to_string(value.as<uint64_t>())
                                                       : std::to_string(value.as<int64_t>());
    fail<OverflowError>("{}: the integer {} is out of range for {}", function, digits,
                        to_string(dtype));
  }
  if (is_floating(value.dtype()) && is_integer(dtype)) {
    require_whole_part_fits(function, value.as<double>(), dtype);
  }
  if (is_complex(value.dtype()) && !is_complex(dtype)) {
    if (dtype == bool_) return value.as<double>() != 0 || value.imaginary() != 0 ? 1 : 0;
    fail<TypeError>("{}: expected a real number for {}, got a complex one", function,
                    to_string(dtype));
  }
  return to_bits(value, part_dtype(dtype));
}

Array storable_in(std::string_view function, const Array& model, const ArrayLike& value) {
  if (const Array* array = value.array()) {
    require_same_device(function, model, *array);
    return astype(*array, model.dtype(), {.copy = false});
  }
  checked_bits(function, value.scalar(), model.dtype());
  return full({}, value.scalar(), {model.dtype(), model.device()});
}

Array dense(const Array& x) {
  const Layout& layout = Handle::layout(x);
  return layout.offset == 0 && is_contiguous(layout) ? x : copy(x);
}

Dims order_ending_with(int rank, const Dims& last) {
  Dims order;
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(last, axis) == 0) order.push_back(axis);
  }
  for (const int64_t axis : last) order.push_back(axis);
  return order;
}

}  // namespace strida
