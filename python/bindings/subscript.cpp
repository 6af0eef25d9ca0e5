#include "subscript.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"

namespace strida::python {
namespace {

bool is_list_or_tuple(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyRange_Check(object.ptr());
}

/// NumPy's arrays and bools claim to be integers too.
bool is_integer_like(nb::handle object) {
  if (PyIndex_Check(object.ptr()) == 0) return false;
  if (!nb::hasattr(object, "__array_interface__")) return true;
  return object.attr("ndim").equal(nb::int_(0)) &&
         nb::str("iu").attr("count")(object.attr("dtype").attr("kind")).equal(nb::int_(1));
}

Index index_of(const Array& x, nb::handle object) {
  if (PySlice_Check(object.ptr())) {
    Py_ssize_t start = 0, stop = 0, step = 0;
    if (PySlice_Unpack(object.ptr(), &start, &stop, &step) != 0) nb::raise_python_error();
    return Slice{start, stop, step};
  }
  if (object.is_none()) return newaxis;
  if (object.ptr() == Py_Ellipsis) return ellipsis;
  if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
  if (const Array* array = array_in(object)) return *array;
  if (PyLong_CheckExact(object.ptr()) || is_integer_like(object)) {
    const Py_ssize_t position = PyNumber_AsSsize_t(object.ptr(), PyExc_IndexError);
    if (position == -1 && PyErr_Occurred() != nullptr) nb::raise_python_error();
    return position;
  }
  const bool is_data = is_operand(object) && !PyFloat_Check(object.ptr());
  try {
    if (is_data) return indices_into(x, object);
  } catch (const TypeError& error) {
    fail<IndexError>("index: {}", error.what());
  }
  fail<IndexError>(
      "index: expected an integer, a slice, ..., None, or an array of integers or bools, got {}",
      class_name(object));
}

/// Arrays among the indices may have to be computed.
template <class Use>
auto use_indices(std::span<const Index> indices, const Use& use) {
  const auto is_array = [](const Index& index) { return index.as<Array>() != nullptr; };
  if (std::ranges::none_of(indices, is_array)) return use(indices);
  return without_gil([&] { return use(indices); });
}

/// Calls `use` with what stands between the brackets.
template <class Use>
auto with_indices(const Array& x, nb::handle key, const Use& use) {
  if (!PyTuple_Check(key.ptr())) {
    const Index only = index_of(x, key);
    return use_indices({&only, 1}, use);
  }
  std::vector<Index> indices;
  indices.reserve(nb::len(key));
  for (const nb::handle item : nb::borrow<nb::tuple>(key)) indices.push_back(index_of(x, item));
  return use_indices(indices, use);
}

}  // namespace

Array get_by_key(const Array& x, nb::handle key) {
  return with_indices(x, key, [&](std::span<const Index> indices) { return x.get(indices); });
}

void set_by_key(const Array& x, nb::handle key, nb::handle value) {
  const auto set = [&](const ArrayLike& values) {
    with_indices(x, key, [&](std::span<const Index> indices) { x.set(indices, values); });
  };
  if (array_in(value) != nullptr || PyFloat_CheckExact(value.ptr()) || PyLong_Check(value.ptr())) {
    set(Operand(value, &x));
  } else {
    set(values_for(x, value));
  }
}

Array indices_into(const Array& x, nb::handle indices) {
  const Array array = to_array_beside(indices, x);
  return array.size() == 0 && is_list_or_tuple(indices) ? asarray(array, {int64}) : array;
}

Array values_for(const Array& target, nb::handle values) {
  const Array* array = array_in(values);
  return array != nullptr ? *array : to_array(values, {target.dtype(), target.device()});
}

}  // namespace strida::python
