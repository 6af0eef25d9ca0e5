// The attributes and methods of `Array`.

#include <nanobind/stl/string.h>

#include "buffers.hpp"
#include "core/error.hpp"
#include "dlpack.hpp"
#include "exchange.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"
#include "strida/numeric.hpp"
#include "strida/reduction.hpp"
#include "strida/views.hpp"

namespace strida::python {
namespace {

/// Above that of masked arrays and the like, so that they leave an operator to us.
constexpr double numpy_priority = 100;

nb::object item(const Array& x) {
  return Convert<Scalar>::to(without_gil([&] { return x.item(); }));
}

bool truth(const Array& x) {
  if (x.size() != 1) {
    fail<ValueError>("bool: expected one element, got shape {}; use any or all",
                     to_string(x.shape()));
  }
  return static_cast<bool>(nb::bool_(item(x)));
}

nb::object number(const char* function, const Array& x) {
  if (x.size() != 1) {
    fail<TypeError>("{}: expected one element, got shape {}", function, to_string(x.shape()));
  }
  return item(x);
}

nb::object rounded(const Array& x, std::optional<int> decimals) {
  if (decimals) return to_object(round(x, *decimals));
  return nb::module_::import_("builtins").attr("round")(number("round", x));
}

nb::int_ as_index(const Array& x) {
  if (x.ndim() != 0 || !is_integer(x.dtype())) {
    fail<TypeError>("index: expected a 0-d array of integers, got shape {} and dtype {}",
                    to_string(x.shape()), to_string(x.dtype()));
  }
  return nb::int_(item(x));
}

Array move_to(const Array& x, Device device, nb::handle stream) {
  if (!stream.is_none())
    fail<ValueError>("to_device: expected no stream, got {}", class_name(stream));
  return without_gil([&] { return x.to_device(device); });
}

nb::object export_to_numpy(const Array& x, nb::handle dtype, std::optional<bool> copy) {
  if (x.device() != Device()) {
    fail<TypeError>(
        "__array__: expected an array on the cpu, got one on {}; call to_device(\"cpu\")",
        to_string(x.device()));
  }
  const nb::object array = copy == true ? to_numpy(x) : share_with_numpy(x);
  const nb::object may_copy = copy == false ? nb::object(nb::bool_(false)) : nb::none();
  return dtype.is_none() ? array : numpy().attr("asarray")(array, dtype, "copy"_a = may_copy);
}

nb::object array_namespace(const Array& /*x*/, nb::handle version) {
  nb::module_ strida = nb::module_::import_("strida");
  const nb::object newest = strida.attr("__array_api_version__");
  if (!version.is_none() && (version < nb::str("2021.12") || version > newest)) {
    fail<ValueError>("__array_namespace__: expected a version from 2021.12 to {}, got {}",
                     nb::str(newest).c_str(), nb::str(version).c_str());
  }
  return strida;
}

nb::str formatted(const Array& x, const nb::str& specification) {
  const nb::object shown = x.ndim() == 0 && nb::len(specification) > 0
                               ? item(x)
                               : to_object(without_gil([&] { return to_string(x); }));
  return nb::str(checked(PyObject_Format(shown.ptr(), specification.ptr())));
}

void bind_attributes(nb::class_<Array>& type) {
  type.def_prop_ro(
          "shape", [](const Array& x) { return x.shape(); }, "The extent of each axis.")
      .def_prop_ro("ndim", &Array::ndim, "The number of axes.")
      .def_prop_ro("size", &Array::size, "The number of elements.")
      .def_prop_ro("nbytes", &Array::nbytes, "The bytes that the elements take when dense.")
      .def_prop_ro("dtype", &Array::dtype, "The type of the elements.")
      .def_prop_ro("device", &Array::device, "Where the array lives and is computed.")
      .def_prop_ro(
          "T", [](const Array& x) { return transpose(x); },
          "A view with the axes in reverse order.")
      .def_prop_ro("mT", matrix_transpose, "A view with the last two axes swapped.");
}

void bind_reads(nb::class_<Array>& type) {
  type.def("item", item, nb::sig("def item(self) -> typing.Any"),
           "The only element, as a Python number.")
      .def("tolist", to_nested_lists, nb::sig("def tolist(self) -> typing.Any"),
           "The elements as nested lists of Python numbers.")
      .def("to_device", move_to, "device"_a, nb::kw_only(), "stream"_a = nb::none(),
           "This array if it is on `device` already, else a copy there.")
      .def("__bool__", truth)
      .def("__int__",
           [](const Array& x) { return nb::int_(checked(PyNumber_Long(number("int", x).ptr()))); })
      .def("__float__", [](const Array& x) { return nb::float_(number("float", x)); })
      .def(
          "__complex__",
          [](const Array& x) { return nb::handle(&PyComplex_Type)(number("complex", x)); },
          nb::sig("def __complex__(self) -> strida._typing.Complex"))
      .def("__index__", as_index)
      .def("__str__", [](const Array& x) { return without_gil([&] { return to_string(x); }); })
      .def("__repr__", [](const Array& x) { return without_gil([&] { return repr(x); }); })
      .def("__format__", formatted);
}

void bind_rounding(nb::class_<Array>& type) {
  type.def("__round__", rounded, "ndigits"_a = nb::none(),
           nb::sig("def __round__(self, ndigits: int | None = None) -> typing.Any"));
  for (const char* name : {"trunc", "floor", "ceil"}) {
    type.def(text("__{}__", name).c_str(), [name](const Array& x) {
      return nb::int_(nb::module_::import_("math").attr(name)(number(name, x)));
    });
  }
}

void bind_protocols(nb::class_<Array>& type) {
  type.def(
          "__iter__",
          [](nb::handle self) {
            nb::len(self);  // refuses a 0-d array
            return checked(PySeqIter_New(self.ptr()));
          },
          nb::sig("def __iter__(self) -> collections.abc.Iterator[Array]"))
      .def("__contains__",
           [](const Array& x, Data value) {
             return truth(any(equal(x, Operand(value.object, &x))));
           })
      .def("__copy__", [](const Array& x) { return copy(x); })
      .def("__deepcopy__", [](const Array& x, nb::handle /*memo*/) { return copy(x); })
      .def("__getstate__", pickled_state)
      .def("__setstate__",
           [](Array& x, const nb::tuple& state) { new (&x) Array(from_pickled_state(state)); })
      .def("__array__", export_to_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none(),
           nb::sig("def __array__(self, dtype: typing.Any = None, copy: bool | None = None) -> "
                   "typing.Any"),
           "A NumPy array that shares the memory of an array on the CPU, unless `copy` is true.\n\n"
           "For as long as it lives, operations on that memory run at the call.")
      .def(
          "__array_namespace__", array_namespace, nb::kw_only(), "api_version"_a = nb::none(),
          nb::sig("def __array_namespace__(self, *, api_version: str | None = None) -> typing.Any"),
          "The `strida` module.");
  type.def(
      "__array_ufunc__",
      [](nb::handle self, const nb::args& arguments, const nb::kwargs& keywords) {
        return nb::module_::import_("strida._ufuncs")
            .attr("dispatch")(self, *arguments, **keywords);
      },
      nb::sig("def __array_ufunc__(self, ufunc: typing.Any, method: str, /, *inputs: typing.Any, "
              "**keywords: typing.Any) -> typing.Any"));
  type.attr("__array_priority__") = numpy_priority;
}

/// nanobind calls the constructor when a function that takes an array is given something else.
void bind_conversion(nb::class_<Array>& type) {
  type.def(
      "__init__", [](Array* self, Data data) { new (self) Array(to_array(data.object, {})); },
      "obj"_a, "As `asarray`, which any function applies to an argument that is not an array.");
  nb::implicitly_convertible<Data, Array>();
  nb::set_implicit_cast_warnings(false);
}

}  // namespace

void bind_array(nb::module_& module) {
  nb::class_<Array> type(
      module, "Array", nb::type_slots(array_slots()), nb::is_final(),
      "An n-dimensional array. Slices are views, which write through.\n\n"
      "Calls only record work. It runs, fused, when a value is read or `eval` is called.");
  array_type = type;
  bind_conversion(type);
  bind_attributes(type);
  bind_reads(type);
  bind_rounding(type);
  bind_protocols(type);
  bind_dlpack(module, type);
}

}  // namespace strida::python
