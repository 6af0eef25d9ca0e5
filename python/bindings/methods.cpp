// NumPy's methods of `Array`. Most are the module's function of the same name.

#include <string>

#include "array/read_only.hpp"
#include "exchange.hpp"
#include "scalars.hpp"
#include "strida/complex.hpp"
#include "strida/manipulation.hpp"
#include "strida/views.hpp"

namespace strida::python {
namespace {

constexpr const char* functions_as_methods[] = {
    "all",  "any",     "argmax",   "argmin",   "argsort", "astype",  "clip",         "conj",
    "copy", "cumprod", "cumsum",   "diagonal", "dot",     "flatten", "max",          "mean",
    "min",  "nonzero", "prod",     "ravel",    "repeat",  "round",   "searchsorted", "squeeze",
    "std",  "sum",     "swapaxes", "take",     "trace",   "var"};

/// `numpy.sum(x)` calls `x.sum`, and passes these on even when its own caller left them out.
void drop_numpy_defaults(const nb::kwargs& keywords) {
  if (keywords.empty()) return;
  for (const char* name : {"dtype", "out"}) {
    if (keywords.contains(name) && keywords[name].is_none()) nb::del(keywords[name]);
  }
}

/// A function's docstring starts with its signature, from which the method's is made.
void bind_method(nb::class_<Array>& type, const std::string& name, const nb::object& function) {
  const std::string documented = nb::str(function.attr("__doc__")).c_str();
  const size_t after_first_parameter = documented.find_first_of(",)");
  const size_t line_end = documented.find('\n');
  const std::string signature =
      "def " + name + "(self" +
      documented.substr(after_first_parameter, line_end - after_first_parameter);
  type.def(
      name.c_str(),
      [function](nb::handle self, const nb::args& arguments, const nb::kwargs& keywords) {
        drop_numpy_defaults(keywords);
        return function(self, *arguments, **keywords);
      },
      nb::sig(signature.c_str()), &documented[documented.find_first_not_of('\n', line_end)]);
}

/// `x.reshape(2, 3)` means `x.reshape((2, 3))`.
nb::object as_one_argument(const nb::args& arguments) {
  return arguments.size() == 1 ? nb::borrow(arguments[0]) : nb::borrow(arguments);
}

void assign_all(const Array& target, Data value) {
  target[ellipsis] = Operand(value.object, &target);
}

void bind_shape_methods(nb::class_<Array>& type) {
  type.def(
          "reshape",
          [](const Array& x, const nb::args& shape, std::optional<bool> copy) {
            return to_mutable_object(
                reshape(x, Convert<Shape>::from(as_one_argument(shape)), {copy}));
          },
          "shape"_a, "copy"_a = nb::none(),
          nb::sig("def reshape(self, *shape: int | collections.abc.Sequence[int], "
                  "copy: bool | None = None) -> Array"),
          "The same elements in C order under a new shape, in which one extent may be -1.")
      .def(
          "transpose",
          [](const Array& x, const nb::args& axes) {
            return transpose(x, axes.empty() ? Axes() : Convert<Axes>::from(as_one_argument(axes)));
          },
          nb::sig(
              "def transpose(self, *axes: int | collections.abc.Sequence[int] | None) -> Array"),
          "A view with the axes in the given order, or else reversed.");
}

void bind_writes(nb::class_<Array>& type, const nb::object& sort) {
  type.def("fill", assign_all, "value"_a, "Writes `value` to every element.")
      .def(
          "sort",
          [sort](const Array& x, const nb::args& arguments, const nb::kwargs& keywords) {
            assign_all(x, {sort(x, *arguments, **keywords)});
          },
          nb::sig("def sort(self, axis: int = -1, kind: str | None = None, *, "
                  "descending: bool = False, stable: bool = True) -> None"),
          "Sorts along `axis`, in place.")
      .def_prop_rw(
          "real", real, [](const Array& x, Data value) { assign_all(real(x), value); },
          "A view of the real parts.")
      .def_prop_rw(
          "imag", imag,
          [](const Array& x, Data value) {
            if (!is_complex(x.dtype())) throw TypeError("imag: a real array has none to assign to");
            assign_all(imag(x), value);
          },
          "A view of the imaginary parts, or zeros for a real array.");
}

nb::bytes to_bytes(const Array& x) {
  const nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, x.nbytes()));
  char* destination = PyBytes_AsString(bytes.ptr());
  without_gil([&] { x.copy_to(destination); });
  return nb::borrow<nb::bytes>(bytes);
}

Dims strides_in_bytes(const Array& x) {
  Dims bytes = strides(x);
  for (int64_t& stride : bytes) stride *= itemsize(x.dtype());
  return bytes;
}

/// A buffer has one dtype, so another takes a copy. It is read-only, or writes to it would be lost.
ArrayObject view_as(const Array& x, std::optional<DType> dtype) {
  if (!dtype || *dtype == x.dtype()) return to_mutable_object(x);
  return to_mutable_object(read_only_copy(bitcast(x, *dtype)));
}

void bind_memory(nb::class_<Array>& type) {
  type.def("tobytes", to_bytes, "The bytes of the elements in C order.")
      .def("view", view_as, "dtype"_a = nb::none(),
           "A view of the whole array; or, with another dtype, a read-only `bitcast` of it.")
      .def_prop_ro(
          "itemsize", [](const Array& x) { return itemsize(x.dtype()); }, "Bytes in one element.")
      .def_prop_ro("strides", strides_in_bytes,
                   "How many bytes apart the neighbours along each axis lie.");
}

}  // namespace

void bind_methods(nb::module_& module) {
  auto type = nb::borrow<nb::class_<Array>>(array_type);
  for (const char* name : functions_as_methods) bind_method(type, name, module.attr(name));
  bind_method(type, "conjugate", module.attr("conj"));
  bind_shape_methods(type);
  bind_writes(type, module.attr("sort"));
  bind_memory(type);
}

}  // namespace strida::python
