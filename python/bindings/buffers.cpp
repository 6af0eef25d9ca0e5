#include "buffers.hpp"

#include <bit>
#include <memory>

#include "core/dtype.hpp"
#include "core/error.hpp"

namespace strida::python {
namespace {

constexpr int array_interface_version = 3;

/// The last reference may go on any thread, and even after Python has shut down.
void release(Py_buffer* view) {
  if (Py_IsInitialized() != 0) {
    const nb::gil_scoped_acquire acquired;
    PyBuffer_Release(view);
  }
  delete view;
}

/// Null if the object has no buffer.
std::shared_ptr<const Py_buffer> borrow_buffer(nb::handle object) {
  auto view = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(object.ptr(), view.get(), PyBUF_RECORDS_RO) == 0) {
    return {view.release(), release};
  }
  PyErr_Clear();
  return nullptr;
}

/// Reads a format of the `struct` module. None for a foreign byte order or a type that we lack.
std::optional<DType> dtype_in(const Py_buffer& view) {
  constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
  constexpr std::pair<std::string_view, DType> named[] = {{"?", bool_},      {"e", float16},
                                                          {"f", float32},    {"d", float64},
                                                          {"Zf", complex64}, {"Zd", complex128}};
  std::string_view format = view.format != nullptr ? view.format : "B";
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with(native_order)) {
    format.remove_prefix(1);
  }
  for (const auto& [name, dtype] : named) {
    if (format == name) return dtype;
  }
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

std::optional<SharedMemory> memory_of_buffer(nb::handle object) {
  const std::shared_ptr<const Py_buffer> view = borrow_buffer(object);
  const std::optional<DType> dtype = view ? dtype_in(*view) : std::nullopt;
  const std::optional<Layout> layout = dtype ? layout_in(*view) : std::nullopt;
  if (!layout) return std::nullopt;
  return SharedMemory{view->buf, *dtype, *layout, Device(), view->readonly != 0, view};
}

/// No format names the dtypes of ml_dtypes, so their arrays are borrowed as integers.
std::optional<SharedMemory> memory_of_narrow_floats(nb::handle object) {
  if (!nb::isinstance(object, numpy().attr("ndarray"))) return std::nullopt;
  const auto dtype = dtype_named(nb::str(object.attr("dtype").attr("name")).c_str());
  if (!dtype || is_in_numpy(*dtype) || !nb::cast<bool>(object.attr("dtype").attr("isnative"))) {
    return std::nullopt;
  }
  const nb::object integers = object.attr("view")(numpy_dtype(unsigned_of_width(itemsize(*dtype))));
  std::optional<SharedMemory> memory = memory_of_buffer(integers);
  if (memory) memory->dtype = *dtype;
  return memory;
}

/// NumPy's scalars offer plain bytes when no format names their dtype.
bool hides_its_dtype(nb::handle object, const SharedMemory& memory) {
  return memory.dtype == uint8 && nb::hasattr(object, "dtype") &&
         !object.attr("dtype").equal(numpy_dtype(uint8));
}

}  // namespace

nb::module_ numpy() { return nb::module_::import_("numpy"); }

nb::object numpy_dtype(DType dtype) {
  if (!is_in_numpy(dtype)) nb::module_::import_("ml_dtypes");  // which registers the name
  return numpy().attr("dtype")(to_object(to_string(dtype)));
}

std::optional<SharedMemory> memory_of(nb::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) == 0) return std::nullopt;
  std::optional<SharedMemory> memory = memory_of_buffer(object);
  if (!memory) return memory_of_narrow_floats(object);
  return hides_its_dtype(object, *memory) ? std::nullopt : memory;
}

nb::object to_numpy(const Array& x) {
  nb::object array = numpy().attr("empty")(x.shape(), numpy_dtype(x.dtype()));
  const SharedMemory memory = memory_of(array).value();
  without_gil([&] { x.copy_to(memory.data); });
  return array;
}

nb::object share_with_numpy(const Array& x) {
  auto memory = std::make_unique<SharedMemory>(without_gil([&] { return share(x); }));
  Dims byte_strides = memory->layout.strides;
  for (int64_t& stride : byte_strides) stride *= itemsize(x.dtype());
  nb::dict interface;
  interface["version"] = array_interface_version;
  interface["data"] = nb::make_tuple(reinterpret_cast<uintptr_t>(memory->data), memory->read_only);
  interface["typestr"] = to_object(text("|V{}", itemsize(x.dtype())));
  interface["shape"] = x.shape();
  interface["strides"] = byte_strides;
  const nb::capsule loan(memory.release(),
                         [](void* ended) noexcept { delete static_cast<SharedMemory*>(ended); });
  // NumPy keeps the object that describes the memory, and so the loan.
  const nb::object described = nb::module_::import_("types").attr("SimpleNamespace")(
      "__array_interface__"_a = interface, "loan"_a = loan);
  return numpy().attr("asarray")(described).attr("view")(numpy_dtype(x.dtype()));
}

}  // namespace strida::python
