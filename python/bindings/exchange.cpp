#include "exchange.hpp"

#include <bit>
#include <cstring>
#include <memory>

#include "core/dtype.hpp"
#include "core/error.hpp"
#include "strida/manipulation.hpp"

namespace strida::python {
namespace {

/// An object's memory, borrowed through the buffer protocol.
class BorrowedMemory {
 public:
  BorrowedMemory(nb::handle object, int flags)
      : borrowed_(PyObject_GetBuffer(object.ptr(), &view_, flags) == 0) {
    if (!borrowed_) PyErr_Clear();
  }
  BorrowedMemory(const BorrowedMemory&) = delete;
  BorrowedMemory& operator=(const BorrowedMemory&) = delete;
  ~BorrowedMemory() {
    if (borrowed_) PyBuffer_Release(&view_);
  }

  explicit operator bool() const { return borrowed_; }
  const Py_buffer& view() const { return view_; }

 private:
  Py_buffer view_{};
  bool borrowed_;
};

/// Reads a format of the `struct` module. None for a foreign byte order or a type that we lack.
std::optional<DType> dtype_in(const Py_buffer& view) {
  constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
  std::string_view format = view.format != nullptr ? view.format : "B";
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with(native_order)) {
    format.remove_prefix(1);
  }
  if (format == "?") return bool_;
  if (format == "f") return float32;
  if (format == "d") return float64;
  if (format.size() != 1) return std::nullopt;
  const auto width = static_cast<int>(view.itemsize);
  if (format.find_first_of("bhilqn") == 0) return signed_of_width(width);
  if (format.find_first_of("BHILQN") == 0) return unsigned_of_width(width);
  return std::nullopt;
}

/// None unless every element is aligned.
std::optional<Layout> layout_in(const Py_buffer& view) {
  if (view.ndim > max_rank) {
    fail<ValueError>("asarray: expected at most {} axes, got {}", max_rank, view.ndim);
  }
  if (view.len > 0 && reinterpret_cast<uintptr_t>(view.buf) % view.itemsize != 0)
    return std::nullopt;
  if (view.ndim > 0 && view.strides == nullptr) return std::nullopt;
  Layout layout;
  for (int axis = 0; axis < view.ndim; ++axis) {
    if (view.strides[axis] % view.itemsize != 0) return std::nullopt;
    layout.shape.push_back(view.shape[axis]);
    layout.strides.push_back(view.strides[axis] / view.itemsize);
  }
  return layout;
}

std::optional<Array> from_buffer(nb::handle object, const CreateOptions& options) {
  const BorrowedMemory memory(object, PyBUF_RECORDS_RO);
  if (!memory) return std::nullopt;
  const std::optional<DType> dtype = dtype_in(memory.view());
  if (!dtype) return std::nullopt;
  const std::optional<Layout> layout = layout_in(memory.view());
  if (!layout) return std::nullopt;
  return without_gil([&] { return from_memory(memory.view().buf, *dtype, *layout, options); });
}

nb::module_ numpy() { return nb::module_::import_("numpy"); }

/// NumPy turns what `from_buffer` declines into aligned elements in this machine's byte order.
Array through_numpy(nb::handle object, const CreateOptions& options) {
  const nb::object array = numpy().attr("asarray")(object);
  if (std::optional<Array> result = from_buffer(array, options)) return *result;
  const nb::str name = nb::borrow<nb::str>(array.attr("dtype").attr("name"));
  if (dtype_named(name.c_str())) return from_buffer(array.attr("astype")(name), options).value();
  fail<TypeError>("asarray: expected bools, integers, float32 or float64, got {} with dtype {}",
                  class_name(object), name.c_str());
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
  const nb::object wanted =
      options.dtype ? to_object(to_string(*options.dtype)) : nb::object(nb::none());
  const nb::object array = numpy().attr("asarray")(sequence, wanted);
  if (!options.dtype && array.attr("dtype").equal(to_object(to_string(float64)))) {
    options.dtype = default_float(options.device ? *options.device : default_device());
  }
  return through_numpy(array, options);
}

/// The elements from `next` on, as lists nested from `axis` inwards.
nb::object nest(const Array& x, int axis, const std::byte*& next) {
  if (axis == x.ndim()) {
    Bits bits = 0;
    std::memcpy(&bits, next, itemsize(x.dtype()));
    next += itemsize(x.dtype());
    return Convert<Scalar>::to(from_bits(bits, x.dtype()));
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
  if (!PyLong_CheckExact(object.ptr()) || !dtype || !is_floating(*dtype))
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
  if (std::optional<Array> array = from_buffer(object, options)) return *array;
  return through_numpy(object, options);
}

Array to_array_beside(nb::handle object, const Array& neighbor) {
  const Array* array = array_in(object);
  return array != nullptr ? *array : to_array(object, {.device = neighbor.device()});
}

nb::object to_numpy(const Array& x) {
  nb::object array = numpy().attr("empty")(x.shape(), to_object(to_string(x.dtype())));
  const BorrowedMemory memory(array, PyBUF_CONTIG);
  if (!memory) throw std::bad_alloc();
  without_gil([&] { x.copy_to(memory.view().buf); });
  return array;
}

nb::object to_nested_lists(const Array& x) {
  const auto elements = std::make_unique_for_overwrite<std::byte[]>(x.nbytes());
  without_gil([&] { x.copy_to(elements.get()); });
  const std::byte* next = elements.get();
  return nest(x, 0, next);
}

bool is_operand(nb::handle object) {
  return object.type().is(array_type) || PyFloat_Check(object.ptr()) ||
         PyLong_Check(object.ptr()) || is_nested_sequence(object) ||
         nb::hasattr(object, "__array_interface__");
}

ArrayLike Operand::convert(nb::handle object, const Array* neighbor) {
  const auto dtype = neighbor != nullptr ? std::optional(neighbor->dtype()) : std::nullopt;
  if (const auto number = number_beside(object, dtype)) return *number;
  return copied_.emplace(neighbor != nullptr ? to_array_beside(object, *neighbor)
                                             : to_array(object, {}));
}

}  // namespace strida::python
