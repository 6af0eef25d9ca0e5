#pragma once

#include <nanobind/nanobind.h>

#include <exception>

#include "strida/array.hpp"

namespace strida::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_errors(nb::module_& module);
void bind_dtypes(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_array(nb::module_& module);
void bind_creation(nb::module_& module);
void bind_elementwise(nb::module_& module);
void bind_complex(nb::module_& module);
void bind_numeric(nb::module_& module);
void bind_manipulation(nb::module_& module);
void bind_views(nb::module_& module);
void bind_assembly(nb::module_& module);
void bind_products(nb::module_& module);
void bind_reduction(nb::module_& module);
void bind_statistics(nb::module_& module);
void bind_indexing(nb::module_& module);
void bind_searching(nb::module_& module);
void bind_sorting(nb::module_& module);
void bind_counting(nb::module_& module);
void bind_linalg(nb::module_& module);
void bind_evaluation(nb::module_& module);
void bind_io(nb::module_& module);
void bind_random(nb::module_ module);
void bind_special(nb::module_ module);

/// Makes methods of functions, so it comes after them all.
void bind_methods(nb::module_& module);

/// The operators, indexing and length of `Array`. Slots spare the cost of a method lookup.
const PyType_Slot* array_slots();

/// Sets the Python exception that stands for the C++ one being handled.
void set_python_error() noexcept;

/// From now on the library releases the GIL when it computes, and Ctrl-C stops it.
void supervise_computations();

/// Releases the GIL for a scope, if this thread holds it.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_;
};

/// Lets other Python threads run during a call that computes or waits.
template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

/// Takes over the result of a Python C function, which is null after an error.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) nb::raise_python_error();
  return nb::steal(result);
}

}  // namespace strida::python
