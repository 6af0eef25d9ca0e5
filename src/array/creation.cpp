#include "strida/creation.hpp"

#include <cmath>

#include "array/arguments.hpp"
#include "array/map.hpp"
#include "plan/devices.hpp"
#include "strida/complex.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

struct Placement {
  DType dtype;
  Device device;
};

/// `natural` is the dtype when none is given, as far as the device has it.
Placement resolve(const CreateOptions& options, DType natural) {
  const Device device = options.device ? *options.device : default_device();
  return {options.dtype ? *options.dtype : available_dtype(natural, device), device};
}

CreateOptions like(const Array& x, const CreateOptions& options) {
  return {options.dtype.value_or(x.dtype()), options.device.value_or(x.device())};
}

Array iota(int64_t count, Device device) {
  return record_array(make_node(Node::Kind::iota, int64, device, {count}), {});
}

/// A dense copy of host elements on the CPU.
Array copy_from_host(const void* data, DType dtype, const Layout& layout) {
  Backend& host = backend_of(Device());
  if (layout.size() == 0) return empty(layout.shape, {dtype, Device()});
  const int width = itemsize(dtype);
  make_node(Node::Kind::data, dtype, Device(), layout.shape);  // checks the shape
  if (is_contiguous(layout) && dtype != bool_) {
    BufferRef buffer = host.allocator().allocate(layout.size() * width);
    host.upload(*buffer, static_cast<const char*>(data) + layout.offset * width, buffer->bytes());
    return Handle::adopt(Device(), std::move(buffer), dtype, layout.shape);
  }
  const auto [first, last] = reach(layout);
  const int64_t span = last - first + 1;
  const Array borrowed = Handle::adopt(
      Device(),
      std::make_shared<Buffer>(static_cast<const char*>(data) + first * width, span * width),
      dtype == bool_ ? uint8 : dtype, {span});
  // `borrowed` is held until the copy is made, so the planner never reuses its buffer.
  const Array view = Handle::view(borrowed, {layout.shape, layout.strides, layout.offset - first});
  Array result = copy(astype(view, dtype, {.copy = false}));
  computed(result);
  return result;
}

/// How many of `start, start + step, ...` come before `stop`.
int64_t count_steps(Scalar start, Scalar stop, Scalar step, bool are_integers) {
  if (step.as<double>() == 0) fail<ValueError>("arange: expected a step other than 0");
  // long double holds every 64-bit integer on the platforms that strida builds for.
  const auto exact = [](Scalar value) -> long double {
    return value.dtype() == uint64 ? static_cast<long double>(value.as<uint64_t>())
                                   : value.as<int64_t>();
  };
  const long double count =
      are_integers ? std::ceil((exact(stop) - exact(start)) / exact(step))
                   : std::ceil((stop.as<double>() - start.as<double>()) / step.as<double>());
  if (!(count < static_cast<long double>(INT64_MAX))) {
    fail<ValueError>("arange: expected a finite number of steps that fits 64 bits");
  }
  return count > 0 ? static_cast<int64_t>(count) : 0;
}

Array evenly_spaced(double start, double stop, const Array& positions, bool endpoint) {
  const int64_t intervals = endpoint ? positions.size() - 1 : positions.size();
  const double step = intervals > 0 ? (stop - start) / static_cast<double>(intervals) : 0;
  const Array values = astype(positions, default_float(positions.device())) * step + start;
  return endpoint && intervals > 0 ? where(positions == intervals, stop, values) : values;
}

}  // namespace

Array from_memory(const void* data, DType dtype, const Layout& layout,
                  const CreateOptions& options) {
  const auto [wanted, device] = resolve({options.dtype.value_or(dtype), options.device}, dtype);
  return asarray(copy_from_host(data, dtype, layout), {wanted, device});
}

Array asarray(const ArrayLike& x, const CreateOptions& options) {
  if (x.array() == nullptr) return full({}, x.scalar(), options);
  const Array& array = *x.array();
  const auto [dtype, device] = resolve(like(array, options), array.dtype());
  if (supports(array.device(), dtype))
    return astype(array, dtype, {.copy = false}).to_device(device);
  return astype(array.to_device(device), dtype, {.copy = false});
}

// Zeros, so that no result ever shows what the memory held before.
Array empty(const Shape& shape, const CreateOptions& options) { return zeros(shape, options); }
Array zeros(const Shape& shape, const CreateOptions& options) { return full(shape, 0.0, options); }
Array ones(const Shape& shape, const CreateOptions& options) { return full(shape, 1.0, options); }

Array full(const Shape& shape, Scalar value, const CreateOptions& options) {
  const auto [dtype, device] = resolve(options, value.dtype());
  if (is_complex(dtype)) {
    const CreateOptions of_parts{part_dtype(dtype), device};
    return complex(full(shape, value.as<double>(), of_parts),
                   full(shape, value.imaginary(), of_parts));
  }
  NodeRef node = make_node(Node::Kind::constant, dtype, device, shape);
  node->constant = checked_bits("full", value, dtype);
  return record_array(std::move(node), {});
}

Array empty_like(const Array& x, const CreateOptions& options) {
  return empty(x.shape(), like(x, options));
}
Array zeros_like(const Array& x, const CreateOptions& options) {
  return zeros(x.shape(), like(x, options));
}
Array ones_like(const Array& x, const CreateOptions& options) {
  return ones(x.shape(), like(x, options));
}
Array full_like(const Array& x, Scalar value, const CreateOptions& options) {
  return full(x.shape(), value, like(x, options));
}

Array arange(Scalar start, Scalar stop, Scalar step, const CreateOptions& options) {
  if (is_complex(start.dtype()) || is_complex(stop.dtype()) || is_complex(step.dtype())) {
    fail<TypeError>("arange: expected real numbers, got a complex one");
  }
  const bool are_integers =
      start.dtype() != float64 && stop.dtype() != float64 && step.dtype() != float64;
  const auto [dtype, device] = resolve(options, are_integers ? int64 : float64);
  Array values = iota(count_steps(start, stop, step, are_integers), device);
  if (are_integers) {
    const bool wraps_like_int64 = is_integer(dtype);
    if (values.size() > 0) checked_bits("arange", start, dtype);
    if (!wraps_like_int64 && start.dtype() == uint64)
      return arange(start.as<double>(), stop, step, options);
    start = start.as<int64_t>();
    step = step.as<int64_t>();
  } else {
    values = astype(values, default_float(device));
  }
  if (step.as<double>() != 1) values = values * step;
  if (start.as<double>() != 0) values = values + start;
  return astype(values, dtype, {.copy = false});
}

Array arange(Scalar stop, const CreateOptions& options) { return arange(0, stop, 1, options); }

Array linspace(Scalar start, Scalar stop, int64_t count, const LinspaceOptions& options) {
  if (count < 0) fail<ValueError>("linspace: expected a count of at least 0, got {}", count);
  const bool has_complex_end = is_complex(start.dtype()) || is_complex(stop.dtype());
  const auto [dtype, device] =
      resolve({options.dtype, options.device}, has_complex_end ? complex128 : float64);
  const Array positions = iota(count, device);
  Array values = evenly_spaced(start.as<double>(), stop.as<double>(), positions, options.endpoint);
  if (has_complex_end) {
    values = complex(
        values, evenly_spaced(start.imaginary(), stop.imaginary(), positions, options.endpoint));
  } else if (is_integer(dtype)) {
    values = floor(values);
  }
  return astype(values, dtype, {.copy = false});
}

Array eye(int64_t n_rows, const EyeOptions& options) {
  const auto [dtype, device] = resolve({options.dtype, options.device}, float64);
  const Array rows = expand_dims(iota(n_rows, device), 1);
  const Array columns = iota(options.n_cols.value_or(n_rows), device);
  return astype(columns - rows == options.k, dtype, {.copy = false});
}

}  // namespace strida
