#include "convert.hpp"

#include <utility>

#include "core/error.hpp"
#include "exchange.hpp"

namespace strida::python {
namespace {

Scalar integer_of(nb::handle integer) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow == 0) return value;
  const uint64_t large = PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  fail<OverflowError>("expected an integer that fits in 64 bits, got one of {} bits",
                      nb::cast<int64_t>(integer.attr("bit_length")()));
}

int64_t dimension_of(nb::handle object) {
  if (PyIndex_Check(object.ptr()) == 0) fail_type("an integer or a sequence of integers", object);
  const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), PyExc_ValueError);
  if (value == -1 && PyErr_Occurred() != nullptr) nb::raise_python_error();
  return value;
}

}  // namespace

nb::handle array_type;

nb::object to_object(Array array) {
  nb::object object = nb::inst_alloc(array_type);
  new (nb::inst_ptr<Array>(object)) Array(std::move(array));
  nb::inst_mark_ready(object);
  return object;
}

nb::str to_object(std::string_view text) { return nb::str(text.data(), text.size()); }

std::string class_name(nb::handle object) { return nb::inst_name(object).c_str(); }

void fail_type(const char* expected, nb::handle object) {
  fail<TypeError>("expected {}, got {}", expected, class_name(object));
}

bool is_sequence(nb::handle object) {
  if (PyTuple_Check(object.ptr())) return true;
  // NumPy's arrays and ours are sequences even when they are 0-d.
  return PySequence_Check(object.ptr()) != 0 &&
         !nb::getattr(object, "ndim", nb::int_(1)).equal(nb::int_(0));
}

std::optional<Scalar> plain_number(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr())) return PyFloat_AsDouble(object.ptr());
  if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
  if (PyLong_Check(object.ptr())) return integer_of(object);
  if (PyComplex_CheckExact(object.ptr())) {
    return Scalar(PyComplex_RealAsDouble(object.ptr()), PyComplex_ImagAsDouble(object.ptr()));
  }
  return std::nullopt;
}

Scalar Convert<Scalar>::from(nb::handle object) {
  std::optional<Scalar> number = plain_number(object);
  if (!number && nb::hasattr(object, "item")) number = plain_number(object.attr("item")());
  if (!number && PyFloat_Check(object.ptr())) number = PyFloat_AsDouble(object.ptr());
  if (!number) fail_type("a bool, an int, a float or a complex", object);
  return *number;
}

nb::object Convert<Scalar>::to(Scalar value) {
  if (value.dtype() == bool_) return nb::bool_(value.as<bool>());
  if (value.dtype() == int64) return nb::int_(value.as<int64_t>());
  if (value.dtype() == uint64) return nb::int_(value.as<uint64_t>());
  if (value.dtype() == complex128) {
    return checked(PyComplex_FromDoubles(value.as<double>(), value.imaginary()));
  }
  return nb::float_(value.as<double>());
}

Dims Convert<Dims>::from(nb::handle object) {
  if (!is_sequence(object)) return {dimension_of(object)};
  Dims dims;
  for (const nb::handle item : object) {
    if (dims.size() == max_rank) {
      fail<ValueError>("expected at most {} axes, got {}", max_rank, nb::len(object));
    }
    dims.push_back(dimension_of(item));
  }
  return dims;
}

nb::object Convert<Dims>::to(const Dims& dims) {
  nb::object tuple = checked(PyTuple_New(dims.size()));
  for (int axis = 0; axis < dims.size(); ++axis) {
    PyTuple_SetItem(tuple.ptr(), axis, nb::int_(dims[axis]).release().ptr());
  }
  return tuple;
}

std::vector<Array> Convert<std::vector<Array>>::from(nb::handle object) {
  const nb::tuple items(object);
  const Array* placed = nullptr;
  for (const nb::handle item : items) placed = placed != nullptr ? placed : array_in(item);
  std::vector<Array> arrays;
  for (const nb::handle item : items) {
    arrays.push_back(placed != nullptr ? to_array_beside(item, *placed) : to_array(item, {}));
  }
  return arrays;
}

nb::object Convert<std::vector<Array>>::to(const std::vector<Array>& arrays) {
  nb::list objects;
  for (const Array& array : arrays) objects.append(to_object(array));
  return nb::tuple(objects);
}

}  // namespace strida::python
