#include "exchange.hpp"

#include <memory>

#include "buffers.hpp"
#include "core/dtype.hpp"
#include "core/error.hpp"
#include "dlpack.hpp"
#include "strida/manipulation.hpp"

namespace strida::python {
namespace {

Array copy_of(const SharedMemory& memory, const CreateOptions& options) {
  return without_gil(
      [&] { return from_memory(memory.data, memory.dtype, memory.layout, options); });
}

/// NumPy turns what `memory_of` declines into aligned elements in this machine's byte order.
Array through_numpy(nb::handle object, const CreateOptions& options) {
  const nb::object array = numpy().attr("asarray")(object);
  if (const auto memory = memory_of(array)) return copy_of(*memory, options);
  const nb::str name(array.attr("dtype").attr("name"));
  if (!dtype_named(name.c_str())) {
    fail<TypeError>("asarray: expected bools or numbers of a strida dtype, got {} with dtype {}",
                    class_name(object), name.c_str());
  }
  return copy_of(memory_of(array.attr("astype")(name)).value(), options);
}

/// As a tensor of PyTorch does, or any array on a GPU. NumPy's own arrays are better read by NumPy.
bool offers_only_dlpack(nb::handle object) {
  return nb::hasattr(object, "__dlpack__") && !nb::hasattr(object, "__array_interface__");
}

bool is_nested_sequence(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyRange_Check(object.ptr());
}

/// The innermost first item of nested sequences.
nb::object first_leaf(nb::handle sequence) {
  nb::object item = nb::borrow(sequence);
  for (int depth = 0; is_nested_sequence(item) && nb::len(item) > 0; ++depth) {
    if (depth == max_rank)
      fail<ValueError>("asarray: expected at most {} axes, got more", max_rank);
    item = checked(PySequence_GetItem(item.ptr(), 0));
  }
  return item;
}

/// Sequences of our arrays are joined on their device.
Array stack_items(nb::handle sequence, const CreateOptions& options) {
  std::vector<Array> items;
  for (const nb::handle item : sequence) items.push_back(to_array(item, options));
  return stack(items);
}

Array from_sequence(nb::handle sequence, CreateOptions options) {
  const nb::object leaf = first_leaf(sequence);
  if (const Array* first = array_in(leaf)) {
    options.device = options.device.value_or(first->device());
    return stack_items(sequence, options);
  }
  const bool numpy_converts = options.dtype && is_in_numpy(*options.dtype);
  const nb::object array =
      numpy().attr("asarray")(sequence, numpy_converts ? numpy_dtype(*options.dtype) : nb::none());
  const Device device = options.device ? *options.device : default_device();
  if (!options.dtype && default_float(device) != float64) {
    if (array.attr("dtype").equal(numpy_dtype(float64))) options.dtype = float32;
    if (array.attr("dtype").equal(numpy_dtype(complex128))) options.dtype = complex64;
  }
  return through_numpy(array, options);
}

/// The elements from `next` on, as lists nested from `axis` inwards.
nb::object nest(const Array& x, int axis, const std::byte*& next) {
  if (axis == x.ndim()) {
    const Scalar element = read_element(next, x.dtype());
    next += itemsize(x.dtype());
    return Convert<Scalar>::to(element);
  }
  const int64_t extent = x.shape()[axis];
  nb::object list = checked(PyList_New(extent));
  for (int64_t position = 0; position < extent; ++position) {
    PyList_SetItem(list.ptr(), position, nest(x, axis + 1, next).release().ptr());
  }
  return list;
}

/// An int beside floats becomes a float, so it need not fit in 64 bits.
std::optional<Scalar> number_beside(nb::handle object, std::optional<DType> dtype) {
  if (!PyLong_CheckExact(object.ptr()) || !dtype || !is_inexact(*dtype))
    return plain_number(object);
  try {
    return plain_number(object);
  } catch (const OverflowError&) {
    return plain_number(checked(PyNumber_Float(object.ptr())));
  }
}

}  // namespace

Array to_array(nb::handle object, const CreateOptions& options) {
  if (const Array* array = array_in(object)) {
    return without_gil([&] { return asarray(*array, options); });
  }
  if (const auto number = number_beside(object, options.dtype)) return asarray(*number, options);
  if (is_nested_sequence(object)) return from_sequence(object, options);
  if (const auto memory = memory_of(object)) return copy_of(*memory, options);
  if (!offers_only_dlpack(object)) return through_numpy(object, options);
  const Array shared = import_dlpack(object, std::nullopt, std::nullopt);
  const Device natural = shared.device() == Device() ? default_device() : shared.device();
  const Array converted = asarray(shared, {options.dtype, options.device.value_or(natural)});
  return is_shared(converted) ? copy(converted) : converted;
}

Array to_shared_array(nb::handle object, const CreateOptions& options) {
  std::optional<Array> shared;
  if (const Array* own = array_in(object)) {
    shared = *own;
  } else if (const auto memory = memory_of(object)) {
    shared = from_shared(*memory);
  } else if (offers_only_dlpack(object)) {
    shared = import_dlpack(object, std::nullopt, false);
  } else {
    fail<ValueError>(
        "asarray: copy=False expects aligned elements of a strida dtype in native byte order, got "
        "{}",
        class_name(object));
  }
  const DType dtype = options.dtype.value_or(shared->dtype());
  const Device device = options.device.value_or(shared->device());
  if (dtype != shared->dtype() || device != shared->device()) {
    fail<ValueError>("asarray: copy=False expects {} elements on {}, got {} on {}",
                     to_string(dtype), to_string(device), to_string(shared->dtype()),
                     to_string(shared->device()));
  }
  return *shared;
}

Array to_array_beside(nb::handle object, const Array& neighbor) {
  const Array* array = array_in(object);
  return array != nullptr ? *array : to_array(object, {.device = neighbor.device()});
}

nb::object to_nested_lists(const Array& x) {
  const auto elements = std::make_unique_for_overwrite<std::byte[]>(x.nbytes());
  without_gil([&] { x.copy_to(elements.get()); });
  const std::byte* next = elements.get();
  return nest(x, 0, next);
}

nb::tuple pickled_state(const Array& x) {
  const nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, x.nbytes()));
  char* elements = PyBytes_AsString(bytes.ptr());
  without_gil([&] { x.copy_to(elements); });
  return nb::make_tuple(bytes, x.dtype(), x.shape(), x.device());
}

Array from_pickled_state(const nb::tuple& state) {
  const auto bytes = nb::cast<nb::bytes>(state[0]);
  const DType dtype = Convert<DType>::from(state[1]);
  const Device device = Convert<Device>::from(state[3]);
  const Layout flat{{static_cast<int64_t>(bytes.size()) / itemsize(dtype)}, {1}};
  const Array elements =
      without_gil([&] { return from_memory(bytes.data(), dtype, flat, {dtype, device}); });
  return reshape(elements, Convert<Shape>::from(state[2]));
}

bool is_operand(nb::handle object) {
  return object.type().is(array_type) || PyFloat_Check(object.ptr()) ||
         PyLong_Check(object.ptr()) || PyComplex_Check(object.ptr()) ||
         is_nested_sequence(object) || nb::hasattr(object, "__array_interface__");
}

ArrayLike Operand::convert(nb::handle object, const Array* neighbor) {
  const auto dtype = neighbor != nullptr ? std::optional(neighbor->dtype()) : std::nullopt;
  if (const auto number = number_beside(object, dtype)) return *number;
  return copied_.emplace(neighbor != nullptr ? to_array_beside(object, *neighbor)
                                             : to_array(object, {}));
}

}  // namespace strida::python
