#include "strida/creation.hpp"

#include "core/error.hpp"
#include "exchange.hpp"
#include "scalars.hpp"
#include "strida/manipulation.hpp"
#include "strida/views.hpp"

namespace strida::python {
namespace {

using MaybeDType = std::optional<DType>;
using MaybeDevice = std::optional<Device>;

constexpr int numpy_sample_count = 50;

ArrayObject as_array(Data data, MaybeDType dtype, MaybeDevice device,
                     std::optional<bool> wants_copy) {
  const Array* array = array_in(data.object);
  const bool unchanged = array != nullptr && dtype.value_or(array->dtype()) == array->dtype() &&
                         device.value_or(array->device()) == array->device();
  if (unchanged && wants_copy == true) return to_mutable_object(copy(*array));
  if (unchanged) return nb::borrow<ArrayObject>(data.object);
  if (wants_copy == false) return to_mutable_object(to_shared_array(data.object, {dtype, device}));
  return to_mutable_object(to_array(data.object, {dtype, device}));
}

/// A value that is not a plain number brings its own dtype, and broadcasts.
ArrayObject filled(const Shape& shape, Data value, const CreateOptions& options) {
  if (const auto number = plain_number(value.object)) {
    return to_mutable_object(full(shape, *number, options));
  }
  return to_mutable_object(copy(broadcast_to(to_array(value.object, options), shape)));
}

Array from_bytes(nb::handle buffer, MaybeDType wanted, int64_t count, int64_t offset,
                 MaybeDevice device) {
  const DType dtype = wanted.value_or(float64);
  const nb::object bytes = checked(PyMemoryView_FromObject(buffer.ptr())).attr("cast")("B");
  const auto size = static_cast<int64_t>(nb::len(bytes));
  if (offset < 0 || offset > size || count > (size - offset) / itemsize(dtype) ||
      (count < 0 && (size - offset) % itemsize(dtype) != 0)) {
    fail<ValueError>("frombuffer: expected {} {} elements from offset {}, got {} bytes in all",
                     count < 0 ? "whole" : std::to_string(count), to_string(dtype), offset, size);
  }
  const int64_t end = count < 0 ? size : offset + count * itemsize(dtype);
  return bitcast(to_array(bytes[nb::slice(offset, end)], {.device = device}), dtype);
}

void bind_numpy_conversions(nb::module_& module) {
  module.def(
      "array",
      [](Data data, MaybeDType dtype, std::optional<bool> copy, MaybeDevice device) {
        return as_array(data, dtype, device, copy);
      },
      "object"_a, "dtype"_a = nb::none(), nb::kw_only(), "copy"_a.none() = true,
      "device"_a = nb::none(), "`asarray`, but it copies a strida array too.");
  module.def("frombuffer", from_bytes, "buffer"_a, "dtype"_a = nb::none(), "count"_a = -1,
             "offset"_a = 0, nb::kw_only(), "device"_a = nb::none(),
             "A copy of `count` elements, or of all, that start `offset` bytes into a buffer.");
}

/// Binds `name(first, dtype=None, *, device=None)`.
template <class First>
void bind_filled(nb::module_& module, const char* name,
                 Array (*function)(const First&, const CreateOptions&), const char* description) {
  module.def(
      name,
      [function](const First& first, MaybeDType dtype, MaybeDevice device) {
        return to_mutable_object(function(first, {dtype, device}));
      },
      nb::arg(std::same_as<First, Array> ? "x" : "shape"), "dtype"_a = nb::none(), nb::kw_only(),
      "device"_a = nb::none(), description);
}

void bind_constants(nb::module_& module) {
  bind_filled(module, "empty", empty, "An array whose elements are yet to be written.");
  bind_filled(module, "zeros", zeros, "An array of zeros.");
  bind_filled(module, "ones", ones, "An array of ones.");
  bind_filled(module, "empty_like", empty_like, "`empty` with the shape, dtype and device of `x`.");
  bind_filled(module, "zeros_like", zeros_like, "Zeros with the shape, dtype and device of `x`.");
  bind_filled(module, "ones_like", ones_like, "Ones with the shape, dtype and device of `x`.");
  module.def(
      "full",
      [](const Shape& shape, Data value, MaybeDType dtype, MaybeDevice device) {
        return filled(shape, value, {dtype, device});
      },
      "shape"_a, "fill_value"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "An array in which every element is `fill_value`.");
  module.def(
      "full_like",
      [](const Array& x, Data value, MaybeDType dtype, MaybeDevice device) {
        return filled(x.shape(), value, {dtype.value_or(x.dtype()), device.value_or(x.device())});
      },
      "x"_a, "fill_value"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "`full` with the shape, dtype and device of `x`.");
}

void bind_patterns(nb::module_& module) {
  module.def(
      "arange",
      [](Scalar start, std::optional<Scalar> stop, Scalar step, MaybeDType dtype,
         MaybeDevice device) {
        return stop ? arange(start, *stop, step, {dtype, device})
                    : arange(0, start, step, {dtype, device});
      },
      "start"_a, "stop"_a = nb::none(), "step"_a = 1, "dtype"_a = nb::none(), nb::kw_only(),
      "device"_a = nb::none(),
      "`start, start + step, ...` up to but without `stop`. A lone number is the stop.");
  module.def(
      "linspace",
      [](Scalar start, Scalar stop, int64_t count, MaybeDType dtype, MaybeDevice device,
         bool endpoint) { return linspace(start, stop, count, {dtype, device, endpoint}); },
      "start"_a, "stop"_a, "num"_a = numpy_sample_count, nb::kw_only(), "dtype"_a = nb::none(),
      "device"_a = nb::none(), "endpoint"_a = true,
      "`num` evenly spaced numbers from `start` to `stop`.");
  module.def(
      "eye",
      [](int64_t rows, std::optional<int64_t> columns, Data k, MaybeDType dtype,
         MaybeDevice device) {
        // Clipped to 64 bits, which is far outside any matrix already.
        const int64_t diagonal = PyNumber_AsSsize_t(k.object.ptr(), nullptr);
        if (PyErr_Occurred() != nullptr) nb::raise_python_error();
        return eye(rows, {columns, diagonal, dtype, device});
      },
      "n_rows"_a, "n_cols"_a = nb::none(), "k"_a = 0, "dtype"_a = nb::none(), nb::kw_only(),
      "device"_a = nb::none(),
      "A matrix with ones on diagonal `k`, which is above the main one when positive.");
}

}  // namespace

void bind_creation(nb::module_& module) {
  module.def(
      "asarray",
      [](Data data, MaybeDType dtype, MaybeDevice device, std::optional<bool> copy) {
        return as_array(data, dtype, device, copy);
      },
      "obj"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "copy"_a = nb::none(),
      "An array from a number, nested sequences, a buffer or another library's array.\n\n"
      "Foreign memory is copied unless `copy` is false. Then it is shared, and operations on it "
      "run at the call. "
      "A strida array is returned as it is, unless its dtype or device must change or `copy` is "
      "true.");
  bind_numpy_conversions(module);
  bind_constants(module);
  bind_patterns(module);
}

}  // namespace strida::python
