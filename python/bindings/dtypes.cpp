#include <nanobind/stl/string.h>

#include <iterator>

#include "core/dtype.hpp"
#include "core/error.hpp"
#include "exchange.hpp"
#include "strida/elementwise.hpp"
#include "strida/limits.hpp"

namespace strida::python {
namespace {

/// What Python holds. There is one for each dtype.
struct DTypeObject {
  DType dtype;
};
nb::handle dtype_objects[std::size(all_dtypes)];

std::optional<DType> try_dtype(nb::handle object) {
  if (object.type().is(dtype_objects[0].type())) return nb::cast<DTypeObject&>(object).dtype;
  if (object.is(reinterpret_cast<PyObject*>(&PyBool_Type))) return bool_;
  if (object.is(reinterpret_cast<PyObject*>(&PyLong_Type))) return int64;
  if (object.is(reinterpret_cast<PyObject*>(&PyFloat_Type))) return float64;
  if (nb::isinstance<nb::str>(object)) {
    if (const auto dtype = dtype_named(nb::str(object).c_str())) return dtype;
  }
  if (object.is_none()) return std::nullopt;  // which NumPy takes for float64
  try {
    const nb::object name = nb::module_::import_("numpy").attr("dtype")(object).attr("name");
    return dtype_named(nb::str(name).c_str());
  } catch (const nb::python_error&) {
    return std::nullopt;
  }
}

DType dtype_of_argument(nb::handle object) {
  const Array* array = array_in(object);
  return array != nullptr ? array->dtype() : Convert<DType>::from(object);
}

bool is_of_kind(DType dtype, nb::handle kind) {
  if (nb::isinstance<nb::tuple>(kind)) {
    bool found = false;
    for (const nb::handle choice : kind) found |= is_of_kind(dtype, choice);
    return found;
  }
  if (!nb::isinstance<nb::str>(kind)) return dtype == Convert<DType>::from(kind);
  const auto name = nb::cast<std::string>(kind);
  if (name == "bool") return dtype == bool_;
  if (name == "signed integer") return is_signed_integer(dtype);
  if (name == "unsigned integer") return is_unsigned_integer(dtype);
  if (name == "integral") return is_integer(dtype);
  if (name == "real floating") return is_floating(dtype);
  if (name == "complex floating") return is_complex(dtype);
  if (name == "numeric") return dtype != bool_;
  fail<ValueError>("isdtype: expected a kind such as \"integral\" or \"real floating\", got \"{}\"",
                   name);
}

const char* kind_letter(DTypeObject self) {
  if (is_inexact(self.dtype)) return is_complex(self.dtype) ? "c" : "f";
  if (is_integer(self.dtype)) return is_signed_integer(self.dtype) ? "i" : "u";
  return "b";
}

DType combined_dtype(const nb::args& arguments) {
  std::vector<Array> stand_ins;
  stand_ins.reserve(arguments.size());  // the operands point into it
  std::vector<ArrayLike> operands;
  for (const nb::handle argument : arguments) {
    if (const Array* array = array_in(argument)) {
      operands.emplace_back(*array);
    } else if (const auto number = plain_number(argument)) {
      operands.emplace_back(*number);
    } else {
      const DType dtype = Convert<DType>::from(argument);
      operands.emplace_back(
          stand_ins.emplace_back(empty({}, {.dtype = dtype, .device = Device()})));
    }
  }
  if (operands.empty()) fail<ValueError>("result_type: expected at least one argument, got none");
  return result_type(operands);
}

void bind_dtype_class(nb::module_& module) {
  const auto name = [](DTypeObject self) { return to_object(to_string(self.dtype)); };
  nb::class_<DTypeObject>(module, "DType", nb::is_final(),
                          "The type of an array's elements. It equals its name and NumPy's dtype.")
      .def(nb::new_([](DType dtype) { return dtype; }), "dtype"_a)
      .def_prop_ro("name", name, "NumPy's name, such as \"int32\".")
      .def_prop_ro("kind", kind_letter, "NumPy's letter: b, i, u, f for every real float, or c.")
      .def_prop_ro(
          "itemsize", [](DTypeObject self) { return itemsize(self.dtype); },
          "Bytes in one element.")
      .def(
          "__call__",
          [](DTypeObject self, Data value) {
            return to_array(value.object, {.dtype = self.dtype});
          },
          "value"_a, "`asarray` with this dtype, which stands in for NumPy's scalar types.")
      .def_prop_ro("__numpy_dtype__",
                   [name](DTypeObject self) {
                     return nb::module_::import_("numpy").attr("dtype")(name(self));
                   })
      .def(
          "__eq__",
          [](DTypeObject self, nb::handle other) { return try_dtype(other) == self.dtype; },
          nb::arg().none(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [name](DTypeObject self) { return nb::hash(name(self)); })
      .def("__str__", name)
      .def("__repr__", [](DTypeObject self) { return text("strida.{}", to_string(self.dtype)); })
      .def("__reduce__", [](nb::handle self) {
        return nb::make_tuple(self.type(), nb::make_tuple(nb::str(self)));
      });
  for (const DType dtype : all_dtypes) {
    dtype_objects[static_cast<int>(dtype)] = nb::cast(DTypeObject{dtype}).release();
  }
}

void bind_limits(nb::module_& module) {
  nb::class_<FloatInfo>(module, "FloatInfo", "What `finfo` returns.")
      .def_ro("dtype", &FloatInfo::dtype)
      .def_ro("bits", &FloatInfo::bits)
      .def_ro("precision", &FloatInfo::precision)
      .def_ro("eps", &FloatInfo::eps)
      .def_ro("max", &FloatInfo::max)
      .def_ro("min", &FloatInfo::min)
      .def_ro("smallest_normal", &FloatInfo::smallest_normal)
      .def_ro("tiny", &FloatInfo::smallest_normal)
      .def_ro("smallest_subnormal", &FloatInfo::smallest_subnormal);
  nb::class_<IntegerInfo>(module, "IntegerInfo", "What `iinfo` returns.")
      .def_ro("dtype", &IntegerInfo::dtype)
      .def_ro("bits", &IntegerInfo::bits)
      .def_ro("max", &IntegerInfo::max)
      .def_ro("min", &IntegerInfo::min);
  module.def(
      "finfo", [](nb::handle type) { return finfo(dtype_of_argument(type)); }, "type"_a,
      "The limits of a float dtype or of a complex one's parts, or of an array's.");
  module.def(
      "iinfo", [](nb::handle type) { return iinfo(dtype_of_argument(type)); }, "type"_a,
      "The limits of an integer dtype, or of an array's.");
}

}  // namespace

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : all_dtypes) {
    if (to_string(dtype) == name) return dtype;
  }
  return std::nullopt;
}

DType Convert<DType>::from(nb::handle object) {
  if (const std::optional<DType> dtype = try_dtype(object)) return *dtype;
  fail<TypeError>("dtype: expected bool or an integer, float or complex dtype, got {}",
                  nb::repr(object).c_str());
}

nb::object Convert<DType>::to(DType dtype) {
  return nb::borrow(dtype_objects[static_cast<int>(dtype)]);
}

void bind_dtypes(nb::module_& module) {
  bind_dtype_class(module);
  bind_limits(module);
  module.def("promote_types", promote_types, "type1"_a, "type2"_a,
             "The dtype in which arrays of these two are combined.");
  module.def("result_type", combined_dtype, "arrays_and_dtypes"_a,
             nb::sig("def result_type(*arrays_and_dtypes: object) -> DType"),
             "The dtype in which these arrays, dtypes and numbers are combined.");
  module.def(
      "can_cast", [](nb::handle from, DType to) { return can_cast(dtype_of_argument(from), to); },
      "from_"_a, "to"_a, "Whether promotion takes the dtype, or the array's, to `to`.");
  module.def("isdtype", is_of_kind, "dtype"_a, "kind"_a,
             "Whether `dtype` is of a kind such as \"integral\", is a given dtype, or matches any "
             "in a tuple.");
}

}  // namespace strida::python
